#include <fmt/ranges.h>

#include <cmath>

#include "paddle/function/qr/QrOp.h"

namespace paddle {
namespace {

struct Size {
  std::vector<size_t> batch;
  size_t m, n;

  TensorShape with(std::initializer_list<size_t> last) const {
    std::vector<size_t> dims = batch;
    dims.insert(dims.end(), last);
    return TensorShape(dims);
  }
};

// Factors agree entry by entry only if the matrix is far from singular, which a heavy diagonal of
// either sign ensures. For Ungqr the entries are as small as reflectors'.
Array matricesFor(QrKind kind, ValueType type, const Size& size, Random& random) {
  const double root = std::sqrt(std::max<size_t>(size.m, 1));
  const double bound = kind == QrKind::kUngqr ? 0.5 / root : 1;
  Array a = random.array(type, size.with({size.m, size.n}), -bound, bound);
  visitBlasType(type, [&](auto zero) {
    using T = decltype(zero);
    for (size_t at = 0; at < a.size(); ++at) {
      if (at / size.n % size.m == at % size.n)
        a.data<T>()[at] += narrowValue<T>(random.below(2) == 0 ? 3 * root : -3 * root);
    }
  });
  return a;
}

Case caseOf(QrKind kind, ValueType type, const Size& size, Layout layout, bool variant) {
  const size_t k = std::min(size.m, size.n);
  Case item{fmt::format("{}_{}_{}{}", valueTypeName(type),
                        fmt::join(size.with({size.m, size.n}).dims(), "x"), layoutName(layout),
                        variant ? "_variant" : "")};
  const auto arg = [&](std::initializer_list<size_t> last) {
    return CaseArg::random(type, size.with(last), layout);
  };
  item.inputs = {{[=](Random& random) { return matricesFor(kind, type, size, random); }, layout}};
  if (kind == QrKind::kGeqrf) {
    item.outputs = {arg({size.m, size.n}), arg({k})};
  } else if (kind == QrKind::kUngqr) {
    // The variant has fewer reflectors, and more columns.
    item.inputs.push_back(arg({variant ? k / 2 : k}));
    item.outputs = {arg({size.m, variant ? std::min(size.m, k + 3) : k})};
  } else {
    item.config.set("mode", variant ? "q" : "qr");
    item.outputs = {arg({size.m, k})};
    if (!variant) item.outputs.push_back(arg({k, size.n}));
    item.outputs.push_back(CaseArg::random(partTypeOf(type), size.with({}), layout));
  }
  return item;
}

}  // namespace

std::vector<Case> QrOp::cases(QrKind kind) {
  const std::vector<Size> small = {{{0}, 4, 3},    {{2}, 0, 3},    {{2}, 4, 0},    {{}, 1, 1},
                                   {{40}, 2, 2},   {{3}, 1, 5},    {{70}, 7, 6},   {{9}, 30, 20},
                                   {{3}, 70, 1},   {{5}, 33, 7},   {{4}, 64, 16},  {{2}, 9, 200},
                                   {{2}, 64, 64},  {{2}, 70, 150}, {{2}, 170, 40}, {{2}, 200, 20},
                                   {{2}, 290, 26}, {{2}, 500, 19}};
  // On a GPU these are in shared memory; blocked, with each kind of panel; a tree; and cuSOLVER's.
  const std::vector<Size> large = {
      {{2}, 600, 5},  {{2}, 131, 131}, {{2}, 3, 600},   {{2}, 290, 70}, {{2}, 1000, 21},
      {{2}, 530, 35}, {{3}, 1900, 19}, {{2}, 2051, 17}, {{}, 33001, 9}, {{}, 1030, 67}};
  std::vector<Case> cases;
  for (const ValueType type :
       {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE, VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}) {
    for (const std::vector<Size>* sizes : {&small, &large}) {
      for (const Size& size : *sizes)
        cases.push_back(caseOf(kind, type, size, Layout::kRowMajor, false));
    }
    // On the CPU these are large enough for LAPACK. It works on the first in the output itself.
    cases.push_back(caseOf(kind, type, {{}, 2100, 65}, Layout::kColumnMajor, false));
    cases.push_back(caseOf(kind, type, {{}, 33, 4001}, Layout::kRowMajor, false));
    // On a GPU the first two are in registers, the third in shared memory, and the last blocked.
    for (const Size& size :
         {Size{{2, 3}, 12, 5}, Size{{2, 2}, 100, 66}, Size{{2}, 520, 20}, Size{{2}, 520, 26}}) {
      for (const Layout layout :
           {Layout::kColumnMajor, Layout::kStrided, Layout::kReversed, Layout::kUnaligned})
        cases.push_back(caseOf(kind, type, size, layout, false));
      if (kind != QrKind::kGeqrf) cases.push_back(caseOf(kind, type, size, Layout::kPadded, true));
    }
  }
  return cases;
}

}  // namespace paddle
