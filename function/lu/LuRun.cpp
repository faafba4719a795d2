// From a call's arrays, with any strides and broadcasting, to runs.
#include <algorithm>
#include <list>

#include "paddle/function/lu/LuOp.h"
#include "paddle/math/Overlap.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

constexpr size_t kRoles = 7;
constexpr std::array<LuProblem::Argument LuProblem::*, kRoles> kArguments = {
    &LuProblem::a, &LuProblem::pivots, &LuProblem::b,     &LuProblem::packed,
    &LuProblem::x, &LuProblem::sign,   &LuProblem::logAbs};
constexpr std::array<LuOperand LuRun::*, kRoles> kOperands = {
    &LuRun::a, &LuRun::pivots, &LuRun::b, &LuRun::packed, &LuRun::x, &LuRun::sign, &LuRun::logAbs};

struct BatchLoop {
  int64_t extent = 1;
  std::array<int64_t, kRoles> strides{};
};

void advance(LuRun& run, size_t role, int64_t elements) {
  LuOperand& operand = run.*kOperands[role];
  if (operand.data == nullptr) return;
  const ValueType type = kOperands[role] == &LuRun::pivots   ? VALUE_TYPE_INT32
                         : kOperands[role] == &LuRun::logAbs ? partTypeOf(run.type)
                                                             : run.type;
  operand.data = static_cast<char*>(operand.data) + elements * sizeOfValuType(type);
}

// One for each dimension of the batch, merged where every argument continues evenly.
std::vector<BatchLoop> loopsOf(const LuProblem& problem) {
  std::vector<BatchLoop> loops;
  for (size_t dim = 0; dim < problem.batch.size(); ++dim) {
    BatchLoop loop{static_cast<int64_t>(problem.batch[dim])};
    if (loop.extent == 1) continue;
    bool continues = !loops.empty();
    for (size_t role = 0; role < kRoles; ++role) {
      const auto& [array, rank] = problem.*kArguments[role];
      const size_t fromEnd = problem.batch.size() - dim + rank;
      if (array != nullptr && fromEnd <= array->ndims() &&
          array->shape()[array->ndims() - fromEnd] != 1)
        loop.strides[role] = array->strides()[array->ndims() - fromEnd];
      continues = continues && loops.back().strides[role] == loop.strides[role] * loop.extent;
    }
    if (continues) {
      loops.back() = {loops.back().extent * loop.extent, loop.strides};
    } else {
      loops.push_back(loop);
    }
  }
  return loops;
}

// The longest loop makes the runs.
void visitRuns(const LuProblem& problem, const std::function<void(const LuRun&)>& visit) {
  std::vector<BatchLoop> loops = loopsOf(problem);
  if (loops.empty()) loops.emplace_back();
  std::sort(loops.begin(), loops.end(), [](auto& a, auto& b) { return a.extent > b.extent; });
  LuRun first{problem.kind, problem.type, loops[0].extent, problem.n, problem.k};
  for (size_t role = 0; role < kRoles; ++role) {
    const auto& [array, rank] = problem.*kArguments[role];
    if (array == nullptr) continue;
    const int64_t* own = array->strides().data() + array->ndims() - rank;
    first.*kOperands[role] = {array->data(), loops[0].strides[role], rank > 0 ? own[0] : 0,
                              rank > 1 ? own[1] : 0};
  }
  int64_t runs = 1;
  for (size_t i = 1; i < loops.size(); ++i) runs *= loops[i].extent;
  for (int64_t number = 0; number < runs; ++number) {
    LuRun run = first;
    int64_t rest = number;
    for (size_t i = 1; i < loops.size(); rest /= loops[i++].extent) {
      for (size_t role = 0; role < kRoles; ++role)
        advance(run, role, rest % loops[i].extent * loops[i].strides[role]);
    }
    visit(run);
  }
}

// Every back end reads all of a matrix before it writes to that matrix's place.
bool destroysAnInput(const LuProblem& problem, const Array& output) {
  const Array& a = *problem.a.array;
  const bool inPlace = (problem.kind == LuKind::kGetrf || problem.kind == LuKind::kInverse) &&
                       a.data() == output.data() && a.strides() == output.strides();
  return (!inPlace && overlaps(a, output)) ||
         (problem.b.array != nullptr && overlaps(*problem.b.array, output)) ||
         (problem.kind == LuKind::kGetrs && overlaps(*problem.pivots.array, output));
}

}  // namespace

LuRun LuRun::part(int64_t first, int64_t most) const {
  LuRun run = *this;
  run.count = std::min(most, count - first);
  for (size_t role = 0; role < kRoles; ++role)
    advance(run, role, first * (run.*kOperands[role]).itemStride);
  return run;
}

double LuRun::operations() const {
  const double side = n;
  return (isComplexType(type) ? 8 : 2) * side * side * (kind == LuKind::kGetrs ? k : side / 3 + k);
}

void LuProblem::forEachRun(Workspace& workspace,
                           const std::function<void(const LuRun&)>& visit) const {
  const bool isEmpty = std::count(batch.begin(), batch.end(), 0) > 0;
  if (isEmpty || (sign.array == nullptr && (n == 0 || (x.array != nullptr && k == 0)))) return;
  LuProblem safe = *this;
  std::list<Array> inputCopies;
  std::list<std::pair<const Array*, Array>> outputCopies;
  for (Argument* argument : {&safe.a, &safe.b, &safe.packed, &safe.x, &safe.sign}) {
    const Array* array = argument->array;
    if (array == nullptr || array->size() == 0) continue;
    const bool isInput = argument == &safe.a || argument == &safe.b;
    const bool isLoose = workspace.device() == DEVICE_TYPE_GPU &&
                         reinterpret_cast<uintptr_t>(array->data()) % sizeOfValuType(type) != 0;
    if (!isLoose && (isInput || !destroysAnInput(safe, *array))) continue;
    const Array copy = Array::view(workspace.take(array->bytes()), type, array->shape());
    if (isInput) copy.copyFrom(*array, Stream());
    argument->array =
        isInput ? &inputCopies.emplace_back(copy) : &outputCopies.emplace_back(array, copy).second;
  }
  visitRuns(safe, [&](const LuRun& run) {
    const Workspace::Reuse reuse(workspace);
    visit(run);
  });
  for (const auto& [output, copy] : outputCopies) output->copyFrom(copy, Stream());
}

void LuProblem::checkPivots() const {
  if (kind != LuKind::kGetrs) return;
  const Array all = pivots.array->hostContiguous();
  const int32_t* first = all.data<int32_t>();
  const size_t at =
      std::find_if(first, first + all.size(), [&](int32_t row) { return row < 1 || row > n; }) -
      first;
  if (at == all.size()) return;
  fail("input pivots has {} at {}, but pivots count from 1 to {}, as LAPACK's do", first[at],
       indexText(all.shape(), at), n);
}

}  // namespace paddle
