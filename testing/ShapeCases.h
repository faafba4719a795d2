// The cases that a schema's statement of shapes gives.
#pragma once

#include "paddle/function/Schema.h"

namespace paddle {

/// All that fixes such a case.
struct CaseRecipe {
  ValueType type;
  FuncConfig config;
  /// What the dots stand for.
  TensorShape batch = TensorShape::scalar();
  /// One for each of the statement's sizes. Its bounds, the keys and the rule have the last word.
  std::vector<size_t> sizes;
  Layout layout = Layout::kRowMajor;
  ArgType argType = ASSIGN_TO;
  /// If it is set, only the argument of this number has the layout, and the others are row-major.
  std::optional<size_t> only;
};

/// Throws if the schema refuses the recipe's sizes.
Case caseOf(const FunctionSchema& schema, const CaseRecipe& recipe);

/// Empty, tiny, odd, large, batched, strided and adding cases, for each type and each of the
/// schema's `sweepConfigs`. Throws if one of those is no valid configuration.
std::vector<Case> casesFromShapes(const FunctionSchema& schema);

}  // namespace paddle
