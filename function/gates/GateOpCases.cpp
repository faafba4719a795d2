#include <fmt/ranges.h>

#include <numeric>

#include "paddle/function/gates/GateOp.h"

namespace paddle {
namespace {

using Qubits = std::vector<int64_t>;

class CaseList {
 public:
  CaseList(const GateType& gate, ValueType type, std::vector<Case>& cases)
      : gate_(gate), type_(type), cases_(cases) {}

  // The numbers are random, so no matrix has a symmetry that could hide a wrong order. Cases
  // alternate between numbers on the host and on the device, and between their layouts.
  void add(const std::string& topic, std::vector<size_t> dims, int qubits, const Qubits& targets,
           const Qubits& controls = {}, Layout layout = Layout::kRowMajor) {
    dims.push_back(size_t{1} << qubits);
    Case item{fmt::format("{}_{}_n{}_t{}{}{}", topic, valueTypeName(type_), qubits,
                          fmt::join(targets, "_"), controls.empty() ? "" : "_c",
                          fmt::join(controls, "_")),
              FuncConfig()
                  .set("targets", targets)
                  .set("controls", controls)
                  .set("bigEndian", topic == "bigEndian"),
              {},
              {CaseArg::random(type_, TensorShape(dims), layout)}};
    item.outputs[0].isRead = true;
    item.tolerance = Tolerance::exact();
    const size_t count = gate_.numberCount(static_cast<int>(targets.size()));
    if (count > 0) {
      const size_t side = size_t{1} << targets.size();
      const bool square = gate_.kind == GateKind::kMatrix && cases_.size() % 5 != 0;
      const Layout numbersLayout = cases_.size() % 3 == 0 ? Layout::kColumnMajor : layout;
      item.inputs = {CaseArg::random(type_, square ? TensorShape{side, side} : TensorShape{count},
                                     numbersLayout)};
      item.inputs[0].onHost = cases_.size() % 2 == 0;
      item.tolerance = Tolerance::of(type_, 16);
    }
    cases_.push_back(std::move(item));
  }

 private:
  GateType gate_;
  ValueType type_;
  std::vector<Case>& cases_;
};

// Every mix of bits within and above a vector's lanes, in both orders, with and without controls.
void addLowQubits(CaseList& list, int width) {
  const Qubits candidates = {0, 1, 2, 3, 8};
  for (const int64_t first : candidates) {
    for (const int64_t second : candidates) {
      if (first == second) continue;
      const int64_t third = first != 0 && second != 0 ? 0 : first != 1 && second != 1 ? 1 : 2;
      list.add("low", {}, 9, width == 1 ? Qubits{first} : Qubits{first, second},
               width == 1 ? Qubits{second} : Qubits{});
      if (width == 2) list.add("low", {}, 9, {first, second}, {third});
    }
    if (width == 1) list.add("low", {}, 9, {first});
  }
}

void addWidth(CaseList& list, int width) {
  // The choice of qubits is part of a case's name, so it does not depend on the sweep's seed.
  Random random(width);
  const auto add = [&](const std::string& topic, const std::vector<size_t>& dims, int qubits,
                       int controls, Layout layout = Layout::kRowMajor) {
    const std::vector<int> all = random.permutation(qubits);
    list.add(topic, dims, qubits, {all.begin(), all.begin() + width},
             {all.begin() + width, all.begin() + width + controls}, layout);
  };
  if (width <= 2) addLowQubits(list, width);
  Qubits lowest(width);
  std::iota(lowest.begin(), lowest.end(), 0);
  list.add("lowest", {}, 13, lowest);
  list.add("lowest", {}, 13, lowest, {width});
  Qubits highest(width);
  std::iota(highest.rbegin(), highest.rend(), 13 - width);
  list.add("highest", {}, 13, highest);
  list.add("highest", {}, 13, highest, {0, 2});

  add("smallest", {}, width, 0);
  add("smallestBatch", {301}, width, 0);
  add("allControls", {}, 11, 11 - width);
  add("emptyBatch", {0}, 7, 1);
  add("large", {}, 17, 0);
  for (int controls = 0; controls < 4; ++controls) {
    add("random", {}, 12, controls);
    add("bigEndian", {}, 11, controls);
  }
  for (const Layout layout : {Layout::kRowMajor, Layout::kColumnMajor, Layout::kPadded,
                              Layout::kStrided, Layout::kReversed, Layout::kUnaligned}) {
    add(layoutName(layout), {3, 5}, 8, 1, layout);
  }
  list.add("unalignedLowest", {}, 11, lowest, {}, Layout::kUnaligned);
}

}  // namespace

std::vector<Case> GateOp::cases(const GateType& type) {
  std::vector<Case> cases;
  for (const ValueType valueType : {VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}) {
    CaseList list(type, valueType, cases);
    for (int width = type.minTargets; width <= type.maxTargets; ++width) addWidth(list, width);
  }
  return cases;
}

}  // namespace paddle
