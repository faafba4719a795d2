#pragma once

#include "paddle/function/contract/Notation.h"
#include "paddle/math/AnyArray.h"
#include "paddle/testing/CaseFiles.h"

namespace paddle {

/// The operands of one benchmark case. `make(shape, number)` gives each different one.
struct ContractOperands {
  template <class Make>
  ContractOperands(const nlohmann::json& item, const nlohmann::json& extents, const Make& make) {
    const contract::Statement statement = contract::parseNotation(item.at("expr")).statements[0];
    const auto shapeOf = [&](const contract::Term& term) {
      std::vector<size_t> dims;
      dims.reserve(term.labels.size());
      for (const std::string& label : term.labels) dims.push_back(extents.at(label));
      return TensorShape(dims);
    };
    std::map<std::string, Array> made;
    for (const contract::Term& term : statement.inputs) {
      const std::string name = item.at("operands").at(inputs.size());
      if (made.count(name) == 0) made.emplace(name, make(shapeOf(term), made.size()));
      inputs.emplace_back(made.at(name));
    }
    outputShape = shapeOf(statement.output);
  }

  std::vector<AnyArray> inputs;
  TensorShape outputShape;
};

}  // namespace paddle
