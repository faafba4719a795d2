// The definition: one loop over every index of a statement, in double precision.
#include "paddle/function/contract/ContractOp.h"
#include "paddle/math/base/Arithmetic.h"

namespace paddle {
namespace {

// Calls `visit(point)` for each combination of values below the extents.
template <class Visit>
void forEachPoint(const std::vector<size_t>& extents, const Visit& visit) {
  if (std::count(extents.begin(), extents.end(), 0) > 0) return;
  std::vector<size_t> point(extents.size());
  for (size_t dim = 0;; dim = 0) {
    visit(point);
    while (dim < point.size() && ++point[dim] == extents[dim]) point[dim++] = 0;
    if (dim == point.size()) return;
  }
}

int64_t offsetOf(const std::vector<int>& indices, const Strides& strides,
                 const std::vector<size_t>& point) {
  int64_t offset = 0;
  for (size_t dim = 0; dim < indices.size(); ++dim) {
    if (indices[dim] >= 0) offset += static_cast<int64_t>(point[indices[dim]]) * strides[dim];
  }
  return offset;
}

template <class T>
void runStatement(const contract::Step& step, const ContractProblem& problem) {
  using Wide = std::conditional_t<kIsComplex<T>, complex128, double>;
  const std::vector<contract::Buffer>& buffers = problem.planned->statements.buffers;
  const auto element = [&](const contract::Access& access, const std::vector<size_t>& point) -> T& {
    return static_cast<T*>(problem.addresses[access.buffer])[offsetOf(
        access.indices, buffers[access.buffer].strides, point)];
  };
  const contract::Buffer& output = buffers[step.output.buffer];
  const Strides compact = rowMajorStrides(TensorShape(output.dims));
  std::vector<Wide> sums(output.size());
  forEachPoint(step.extents, [&](const std::vector<size_t>& point) {
    Wide product = element(step.inputs[0], point);
    for (size_t i = 1; i < step.inputs.size(); ++i)
      product = times(product, Wide(element(step.inputs[i], point)));
    sums[offsetOf(step.output.indices, compact, point)] += product;
  });
  const contract::Step all = contract::stepOverAll(step.output.buffer, output.dims);
  forEachPoint(all.extents, [&](const std::vector<size_t>& point) {
    T& result = element(all.output, point);
    const Wide value = step.scale * sums[offsetOf(all.output.indices, compact, point)];
    result = static_cast<T>(step.accumulate ? Wide(result) + value : value);
  });
}

}  // namespace

void ContractOp::reference(const ContractProblem& problem) {
  visitBlasType(problem.planned->statements.type, [&](auto zero) {
    for (const contract::Step& step : problem.planned->statements.steps)
      runStatement<decltype(zero)>(step, problem);
  });
}

}  // namespace paddle
