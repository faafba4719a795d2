#include <fmt/format.h>

#include "paddle/function/measure/MeasureOps.h"
#include "paddle/function/measure/ReducedDensity.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

// A config, and the size of a row of results for it.
using Settings = std::pair<FuncConfig, size_t>;
using MakeSettings = Settings (*)(int qubits, int variant, Random& random);

// In any order: about half of the qubits for variant 2, all for 3, and otherwise that many.
std::vector<int> someQubits(int qubits, int variant, Random& random) {
  std::vector<int> all = random.permutation(qubits);
  all.resize(variant == 3 ? qubits : std::min(qubits, variant == 2 ? qubits / 2 : variant));
  return all;
}

// Makes the first state all zeros, and leaves the others few amplitudes, as after a measurement.
void thinOut(CaseArg& states, size_t length) {
  states.generate = [length, dense = states.generate](Random& source) {
    const Array all = std::get<Array>(dense(source));
    std::vector<complex128> values = all.convert(VALUE_TYPE_COMPLEX128).toVector<complex128>();
    for (size_t i = 0; i < values.size(); ++i) {
      if (i < length || source.below(64) > 0) values[i] = 0;
    }
    return Array::of(all.shape(), values).convert(all.valueType());
  };
}

// Without `resultType` the function changes the state in place.
std::vector<Case> casesWith(MakeSettings make, std::optional<ValueType> resultType) {
  Random random(1);
  std::vector<Case> cases;
  const auto add = [&](const std::string& topic, ValueType type, int qubits, int variant,
                       std::vector<size_t> dims, Layout layout) {
    const auto [config, size] = make(qubits, variant, random);
    Case item{fmt::format("{}_{}_n{}_v{}", topic, valueTypeName(type), qubits, variant), config};
    dims.push_back(bit(qubits));
    CaseArg state = CaseArg::random(type, TensorShape(dims), layout);
    // About normalised, as the absolute bound assumes.
    state.generate = [=](Random& source) {
      const double bound = 1 / std::sqrt(dims.back());
      return source.array(type, TensorShape(dims), -bound, bound);
    };
    state.isRead = true;
    (resultType ? item.inputs : item.outputs) = {state};
    dims.back() = size;
    if (resultType) item.outputs = {CaseArg::random(*resultType, TensorShape(dims), layout)};
    item.tolerance = Tolerance::of(resultType.value_or(type), 64);
    cases.push_back(std::move(item));
  };
  for (const ValueType type : {VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}) {
    for (int variant = 0; variant < 4; ++variant) {
      for (const int qubits : {0, 1, 3, 6, 7, 9, 12, 15, 18})
        add("single", type, qubits, variant, {}, Layout::kRowMajor);
    }
    for (const Layout layout : {Layout::kRowMajor, Layout::kColumnMajor, Layout::kPadded,
                                Layout::kStrided, Layout::kReversed, Layout::kUnaligned}) {
      add(layoutName(layout), type, 9, 2, {3, 2}, layout);
    }
    add("largeBatch", type, 17, 1, {2}, Layout::kPadded);
    add("manySmall", type, 2, 1, {300}, Layout::kRowMajor);
    add("emptyBatch", type, 4, 1, {0}, Layout::kRowMajor);
  }
  // So many that a GPU's thread block takes several tiles in turn. Expectation gets 33 terms, on
  // which its warps drift far enough apart for a missing barrier between tiles to show. The fresh
  // seed keeps those terms when the cases above change.
  random = Random(2);
  add("manyTiles", VALUE_TYPE_COMPLEX64, 13, 10, {1025}, Layout::kRowMajor);
  for (const ValueType type : {VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}) {
    for (int variant = 0; variant < 4; ++variant) {
      add("zeros", type, 9, variant, {4}, Layout::kRowMajor);
      thinOut((resultType ? cases.back().inputs : cases.back().outputs)[0], bit(9));
    }
  }
  return cases;
}

Settings observablesOf(int qubits, int variant, Random& random) {
  // The identity comes first, so that there is a norm for the errors to be relative to.
  std::string text = "1";
  const size_t count = variant == 3 && qubits < 13 ? 150 : 4;
  for (size_t i = 1; i < count; ++i) {
    for (int term = 0; term <= variant; ++term) {
      text += fmt::format("{} {:+.3f}", term == 0 ? "," : "", random.uniform(-1, 1));
      for (const int qubit : someQubits(qubits, 1 + variant % 3, random))
        text += fmt::format(" {}{}", "XYZZ"[random.below(4)], qubit);
    }
  }
  return {FuncConfig().set("observables", text), count};
}

}  // namespace

std::vector<Case> ProbabilitiesOp::cases() {
  return casesWith(
      [](int qubits, int variant, Random& random) {
        const std::vector<int> kept = someQubits(qubits, variant, random);
        return Settings(FuncConfig().set("qubits", kept).set("largest", random.below(3) == 0),
                        size_t{1} << kept.size());
      },
      VALUE_TYPE_DOUBLE);
}

std::vector<Case> CollapseOp::cases() {
  return casesWith(
      [](int qubits, int variant, Random& random) {
        const std::vector<int> measured = someQubits(qubits, variant, random);
        const size_t result = random.below(size_t{1} << measured.size());
        return Settings(FuncConfig()
                            .set("qubits", measured)
                            .set("result", result)
                            .set("normalize", random.below(4) > 0),
                        0);
      },
      std::nullopt);
}

std::vector<Case> SampleOp::cases() {
  return casesWith(
      [](int qubits, int variant, Random& random) {
        const size_t shots = variant == 1 && qubits == 3 ? 0 : 301;
        FuncConfig config = FuncConfig().set("shots", shots).set("seed", random.below(SIZE_MAX));
        if (variant > 0) config.set("qubits", someQubits(qubits, variant, random));
        return Settings(config, shots);
      },
      VALUE_TYPE_INT64);
}

std::vector<Case> ReducedDensityOp::cases() {
  std::vector<Case> cases = casesWith(
      [](int qubits, int variant, Random& random) {
        std::vector<int> kept = someQubits(qubits, variant % 10, random);
        kept.resize(std::min<size_t>(kept.size(), qubits > 12 ? 3 : 7));
        return Settings(FuncConfig().set("qubits", kept), size_t{1} << kept.size());
      },
      VALUE_TYPE_COMPLEX128);
  // More than one panel.
  cases.push_back({"panels",
                   FuncConfig().set("qubits", std::vector{21, 3}),
                   {CaseArg::random(VALUE_TYPE_COMPLEX64, {bit(22)})},
                   {CaseArg::random(VALUE_TYPE_COMPLEX128, {4})}});
  for (Case& item : cases) {
    Random unused(0);
    std::vector<size_t> dims = std::get<Array>(item.outputs[0].generate(unused)).shape().dims();
    dims.push_back(dims.back());
    item.outputs = {
        CaseArg::random(VALUE_TYPE_COMPLEX128, TensorShape(dims), item.outputs[0].layout)};
    item.tolerance = Tolerance::of(VALUE_TYPE_COMPLEX128, 256);
  }
  return cases;
}

std::vector<Case> ExpectationOp::cases() { return casesWith(observablesOf, VALUE_TYPE_DOUBLE); }

}  // namespace paddle
