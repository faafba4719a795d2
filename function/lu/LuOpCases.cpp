#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "paddle/function/lu/LuOp.h"

namespace paddle {
namespace {

using Dims = std::vector<size_t>;

TensorShape shapeOf(Dims batch, const Dims& last) {
  batch.insert(batch.end(), last.begin(), last.end());
  return TensorShape(batch);
}

// Results agree entry by entry only if no two pivots tie and the matrix is far from singular. One
// heavy entry in each row and column ensures both. Packed factors have it on their diagonal.
Array matricesFor(LuKind kind, ValueType type, const Dims& batch, size_t n, Random& random) {
  const double bound = 0.5 / std::sqrt(std::max<size_t>(n, 1));
  Array a = random.array(type, shapeOf(batch, {n, n}), -bound, bound);
  std::vector<size_t> columns(n);
  std::iota(columns.begin(), columns.end(), 0);
  visitBlasType(type, [&](auto zero) {
    using T = decltype(zero);
    for (size_t row = 0; row * n < a.size(); ++row) {
      const size_t i = row % n;
      if (kind != LuKind::kGetrs) std::swap(columns[i], columns[i + random.below(n - i)]);
      a.data<T>()[row * n + columns[i]] += narrowValue<T>(random.below(2) == 0 ? 3 : -3);
    }
  });
  return a;
}

Array pivotsFor(const Dims& batch, size_t n, Random& random) {
  Array pivots(VALUE_TYPE_INT32, shapeOf(batch, {n}));
  for (size_t at = 0; at < pivots.size(); ++at)
    pivots.data<int32_t>()[at] = static_cast<int32_t>(n - random.below(n - at % n));
  return pivots;
}

struct Size {
  Dims batch;
  size_t n;
  /// B's whole shape.
  Dims b;
  Dims resultBatch;
};

Size sizeOf(const Dims& batch, size_t n, size_t k) {
  return {batch, n, shapeOf(batch, {n, k}).dims(), batch};
}

Case caseOf(LuKind kind, ValueType type, const Size& size, Layout layout, bool withLogdet) {
  const bool takesB = kind == LuKind::kGetrs || kind == LuKind::kSolve;
  const size_t n = size.n;
  Case item{fmt::format(
      "{}_{}{}_{}", valueTypeName(type), fmt::join(shapeOf(size.batch, {n, n}).dims(), "x"),
      takesB ? fmt::format("_by_{}", fmt::join(size.b, "x")) : "", layoutName(layout))};
  const auto addOutput = [&](ValueType own, const Dims& last) {
    item.outputs.push_back(CaseArg::random(own, shapeOf(size.resultBatch, last), layout));
  };
  item.inputs = {
      {[=](Random& random) { return matricesFor(kind, type, size.batch, n, random); }, layout}};
  if (kind == LuKind::kGetrs)
    item.inputs.push_back(
        {[=](Random& random) { return pivotsFor(size.batch, n, random); }, layout});
  if (takesB) {
    item.inputs.push_back(CaseArg::random(type, TensorShape(size.b), layout));
    addOutput(type, size.b.size() == 1 ? Dims{n} : Dims{n, size.b.back()});
  } else if (kind != LuKind::kSlogdet) {
    addOutput(type, {n, n});
  }
  if (kind == LuKind::kGetrf) addOutput(VALUE_TYPE_INT32, {n});
  withLogdet = withLogdet && (kind == LuKind::kSolve || kind == LuKind::kInverse);
  if (withLogdet) item.config.set("logdet", true);
  if (withLogdet || kind == LuKind::kSlogdet) {
    addOutput(type, {});
    addOutput(partTypeOf(type), {});
  }
  return item;
}

}  // namespace

std::vector<Case> LuOp::cases(LuKind kind) {
  // On a GPU, those up to 32 rows are in registers, and the others go by panels.
  std::vector<Size> sizes = {sizeOf({0}, 3, 2),   sizeOf({2}, 0, 3),   sizeOf({}, 1, 1),
                             sizeOf({70}, 2, 5),  sizeOf({300}, 4, 4), sizeOf({37}, 5, 1),
                             sizeOf({3}, 8, 300), sizeOf({11}, 13, 7), sizeOf({9}, 16, 17),
                             sizeOf({5}, 17, 3),  sizeOf({5}, 32, 40), sizeOf({3}, 33, 1),
                             sizeOf({2}, 64, 70), sizeOf({2}, 75, 9)};
  if (kind == LuKind::kGetrs || kind == LuKind::kSolve) {
    for (const size_t n : {6, 35}) {
      sizes.insert(sizes.end(), {sizeOf({2}, n, 0),
                                 {{3}, n, {n}, {3}},
                                 {{}, n, {4, n, 2}, {4}},
                                 {{2, 1}, n, {3, n, 5}, {2, 3}}});
    }
  }
  std::vector<Case> cases;
  for (const ValueType type :
       {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE, VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}) {
    for (size_t i = 0; i < sizes.size(); ++i)
      cases.push_back(caseOf(kind, type, sizes[i], Layout::kRowMajor, i % 3 != 2));
    for (const Size& size : {sizeOf({2, 3}, 7, 3), sizeOf({2, 2}, 37, 10)}) {
      for (const Layout layout :
           {Layout::kColumnMajor, Layout::kStrided, Layout::kReversed, Layout::kUnaligned})
        cases.push_back(caseOf(kind, type, size, layout, true));
    }
  }
  // The reference is slow, so the tests judge still larger matrices by their residuals.
  cases.push_back(caseOf(kind, VALUE_TYPE_COMPLEX128, sizeOf({}, 137, 20), Layout::kPadded, true));
  return cases;
}

}  // namespace paddle
