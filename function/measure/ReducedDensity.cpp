// A state is a matrix A, whose rows are the values of the kept qubits, and the result is A times
// its conjugate transpose. Both devices gather A in panels of complex128, and have MulOp multiply
// them.
#include "paddle/function/measure/ReducedDensity.h"

#include <fmt/format.h>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/Twins.h"
#include "paddle/function/mul/MulOp.h"
#include "paddle/math/Copy.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

// The result then takes 64 GiB.
constexpr size_t kMaxKept = 16;

OutputSpec densityOf(const BufferArg& state, const std::vector<int>& kept) {
  statesWith(state, "input", maskOf(kept));
  if (kept.size() > kMaxKept)
    fail("the key qubits has {} qubits, but may have {}", kept.size(), kMaxKept);
  std::vector<size_t> dims = state.shape().dims();
  dims.back() = size_t{1} << kept.size();
  dims.push_back(dims.back());
  return {VALUE_TYPE_COMPLEX128, TensorShape(dims)};
}

void multiplyPanels(const DensityProblem& problem, void (*multiply)(const MulProblem&, Workspace&),
                    Workspace& workspace) {
  // A panel has 2^21 amplitudes, or more where that would leave it too few columns.
  constexpr int kPanelBits = 21;
  constexpr int kLeastColumnBits = 8;
  const int rowBits = static_cast<int>(problem.kept.size());
  const std::vector<int> others = listBits(lowBits(problem.qubits) & ~maskOf(problem.kept));
  const int columnBits =
      std::min(static_cast<int>(others.size()), std::max(kPanelBits - rowBits, kLeastColumnBits));
  const std::vector<int> outer(others.begin() + columnBits, others.end());
  const auto columns = static_cast<int64_t>(bit(columnBits));
  const int64_t size = columns << rowBits;
  const Strides& strides = problem.out->strides();
  const size_t bytes = sizeOfValuType(problem.type);
  const size_t most = std::max<size_t>(bit(kPanelBits) / size, 1);

  forEachRun(problem.batch, most, [&](const Loop& run, const LoopOffsets& offsets) {
    const Workspace::Reuse reuse(workspace);
    void* panel = workspace.take<complex128>(run.extent * size);
    void* gathered =
        bytes == sizeof(complex128) ? panel : workspace.take(run.extent * size * bytes);
    Loops gather;
    appendLoop(gather, {run.extent, {size, run.strides[0]}});
    for (int j = rowBits + columnBits; j-- > 0;) {
      const int qubit = j < columnBits ? others[j] : problem.kept[j - columnBits];
      appendLoop(gather, {2, {int64_t{1} << j, problem.stride * (int64_t{1} << qubit)}});
    }
    const size_t rows = bit(rowBits);
    MulProblem product{VALUE_TYPE_COMPLEX128,
                       {MulOperand{panel, rows, bit(columnBits), columns, 1},
                        MulOperand{panel, bit(columnBits), rows, 1, columns, true},
                        MulOperand{problem.out->data<complex128>() + offsets[1], rows, rows,
                                   strides.end()[-2], strides.back()}},
                       {},
                       1};
    // The diagonal's terms all have one sign, so their roundings add up.
    product.longestSum = 2048;
    appendLoop(product.batch, {run.extent, {size, size, run.strides[1]}});
    for (uint64_t part = 0; part < bit(static_cast<int>(outer.size())); ++part) {
      if (part % 64 == 63) ProgressScope::repeatReport(workspace.device());
      const int64_t first =
          offsets[0] + static_cast<int64_t>(scatterBits(part, outer)) * problem.stride;
      copyElements(workspace.device(), gathered,
                   static_cast<const char*>(problem.state) + first * static_cast<int64_t>(bytes),
                   bytes, gather);
      if (gathered != panel)
        convertFloats(workspace.device(), panel, gathered, 2 * run.extent * size, true);
      product.scaleT = part == 0 ? 0 : 1;
      const Workspace::Reuse inner(workspace);
      multiply(product, workspace);
    }
  });
}

}  // namespace

const FunctionSchema& ReducedDensityOp::schema() {
  return lasting([] {
    FunctionSchema schema{
        "The density matrix of some qubits, with the others traced out. The state is not "
        "normalised first.",
        {{"qubits", KeyType::kIntegerList, "",
          "k qubits, at most 16, of which the first is the low bit of a row's number"}},
        {{"state", {VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}, "(..., 2^n)"}},
        {{"density", {VALUE_TYPE_COMPLEX128}, "(..., 2^k, 2^k)"}},
        [](const FuncConfig& config, const BufferArgs& inputs) {
          return std::vector{densityOf(inputs[0], qubitsIn(config))};
        },
        cases};
    return schema;
  });
}

DensityProblem ReducedDensityOp::validate(const BufferArgs& inputs,
                                          const BufferArgs& outputs) const {
  schema().checkAssigned(outputs, {densityOf(inputs[0], qubits_)});
  DensityProblem problem{statesOf(inputs[0], "input"), qubits_, &outputs[0].array()};
  problem.batch = batchLoops(inputs[0], problem.out->strides());
  return problem;
}

size_t ReducedDensityOp::ops(const DensityProblem& problem) {
  return 8 * loopCount(problem.batch) << (problem.qubits + problem.kept.size());
}

void ReducedDensityOp::cpu(const DensityProblem& problem, Workspace& workspace) {
  if (loopCount(problem.batch) > 0) multiplyPanels(problem, MulOp::cpu, workspace);
}

void ReducedDensityOp::gpu(const DensityProblem& problem, Workspace& workspace) {
  if constexpr (PADDLE_LIKE_HAS_CUDA) {
    if (loopCount(problem.batch) > 0) multiplyPanels(problem, MulOp::gpu, workspace);
  }
}

void addReducedDensityOp(FunctionTable& table) {
  addTwins(table, "ReducedDensity", ReducedDensityOp());
}

}  // namespace paddle
