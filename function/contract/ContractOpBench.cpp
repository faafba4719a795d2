// The cases of contractions.json and others.json in float64, and a few in complex128. On the CPU, a
// batch is cut to a tenth.
#include <chrono>

#include "paddle/testing/ContractCases.h"
#include "paddle/testing/bench/BenchFloor.h"
#include "paddle/testing/bench/BenchRunner.h"

namespace paddle {
namespace {

Array randomOn(Place place, ValueType type, const TensorShape& shape, size_t seed) {
  Array array(type, shape, place);
  fillRepeating(array, seed);
  return array;
}

// Checks a few elements against a call on the CPU for each alone: the first, the last, and a random
// one.
void checkSamples(const nlohmann::json& item, const ContractOperands& operands,
                  const Array& output) {
  const contract::Statement statement = contract::parseNotation(item.at("expr")).statements[0];
  Random random(1);
  for (size_t sample = 0; sample < (output.size() > 1 ? 3 : 1); ++sample) {
    std::map<std::string, size_t> point;
    for (size_t dim = 0; dim < output.ndims(); ++dim) {
      const size_t extent = output.shape()[dim];
      point[statement.output.labels[dim]] =
          sample < 2 ? sample * (extent - 1) : random.below(extent);
    }
    const auto part = [&](Array array, const contract::Term& term) {
      for (size_t dim = 0; dim < term.labels.size(); ++dim) {
        const auto found = point.find(term.labels[dim]);
        if (found != point.end()) array = array.slice(dim, found->second, found->second + 1);
      }
      return array.to(Place::cpu());
    };
    std::vector<AnyArray> inputs;
    inputs.reserve(statement.inputs.size());
    for (const contract::Term& term : statement.inputs)
      inputs.emplace_back(part(valuesOf(operands.inputs[inputs.size()]), term));
    const Array actual = part(output, statement.output);
    const Array expected(actual.valueType(), actual.shape());
    BoundCall("Contract-CPU", FuncConfig().set("expr", item.at("expr").get<std::string>()), inputs,
              expected)();
    requireAgreement(expected, actual, {1e-9, 1e-9, 1e-9});
  }
}

Measurement timeCase(const nlohmann::json& item, Place place, ValueType type) {
  nlohmann::json extents = item.at("extents");
  for (nlohmann::json& extent : extents) {
    if (!place.isGpu() && extent >= 50000) extent = extent.get<size_t>() / 10;
  }
  const ContractOperands operands(item, extents, [&](const TensorShape& shape, size_t number) {
    return randomOn(place, type, shape, number);
  });
  const Array output(type, operands.outputShape, place);
  const BoundCall call(place.isGpu() ? "Contract-GPU" : "Contract-CPU",
                       FuncConfig().set("expr", item.at("expr").get<std::string>()),
                       operands.inputs, output);
  const auto start = std::chrono::steady_clock::now();
  call();
  const std::chrono::duration<double, std::milli> first = std::chrono::steady_clock::now() - start;
  const double seconds = medianSeconds(place.type,
                                       place.isGpu()          ? 21
                                       : first.count() > 2000 ? 3
                                                              : 7,
                                       {call})[0];
  checkSamples(item, operands, output);
  std::map<void*, size_t> bytes = {{output.data(), output.bytes()}};
  for (const AnyArray& input : operands.inputs)
    bytes[valuesOf(input).data()] = valuesOf(input).bytes();
  size_t moved = 0;
  for (const auto& [address, count] : bytes) moved += count;
  return {seconds,
          {{"first_call_ms", first.count()}, roofline(place.type, moved, call.ops(), type)}};
}

bool addCases(const std::string& file, const std::string& prefix) {
  for (const nlohmann::json& item : casesIn(file)) {
    const std::string name = prefix + item.at("name").get<std::string>();
    addBenchmark(name, [item] { return timeCase(item, Place::gpu(), VALUE_TYPE_DOUBLE); });
    addBenchmark("cpu/" + name, [item] { return timeCase(item, Place::cpu(), VALUE_TYPE_DOUBLE); });
  }
  return true;
}

bool addComplexCases() {
  const auto add = [](const nlohmann::json& item) {
    addBenchmark("contract128/" + item.at("name").get<std::string>(),
                 [item] { return timeCase(item, Place::gpu(), VALUE_TYPE_COMPLEX128); });
  };
  for (const nlohmann::json& item : casesIn("contractions")) {
    if (item.at("family") == "ao2mo" || item.at("name") == "ccsd_abc_adec_ebd") add(item);
  }
  add(R"({"name": "gram_8", "expr": "ik,kj->ij", "operands": ["A", "B"],
          "extents": {"i": 8, "j": 8, "k": 10000000}})"_json);
  return true;
}

[[maybe_unused]] const bool kRegistered = addCases("contractions", "contract/") &&
                                          addCases("others", "contract_other/") &&
                                          addComplexCases();

}  // namespace
}  // namespace paddle
