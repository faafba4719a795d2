#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "paddle/function/mul/MulOp.h"
#include "paddle/function/product/blas/LongSums.h"

namespace paddle {
namespace {

enum class Pattern {
  kEven,
  /// Lines in any order, with repeats unless the matrix is C, and every third line empty.
  kJumbled,
  /// Sorted, with one full line among lines of up to two entries.
  kSkewed,
  /// Sorted, with three full lines, and two indices that every line has.
  kCrossed,
  kEmpty,
};

// What varies between cases. Every other field keeps the value that it has here.
struct Product {
  ValueType type = VALUE_TYPE_FLOAT;
  size_t m = 37;
  size_t n = 21;
  size_t k = 43;
  std::array<bool, 2> trans{};
  std::array<bool, 2> conj{};
  std::array<Layout, 3> layouts{};
  std::optional<MulSlot> sparse;
  SparseFormat format = SPARSE_CSR;
  SparseValueType valueKind = FLOAT_VALUE;
  Pattern pattern = Pattern::kEven;
  double scaleAB = 1.5;
  /// With 0 the sweep poisons C.
  double scaleT = 0;
  bool realScales = false;
};

std::vector<int> lineOf(Pattern pattern, size_t line, size_t lines, size_t length, Random& random) {
  std::vector<int> indices;
  if (pattern == Pattern::kEmpty || length == 0) return indices;
  if (pattern == Pattern::kJumbled) {
    indices.resize(line % 3 == 1 ? 0 : 1 + random.below(12));
    for (int& index : indices) index = static_cast<int>(random.below(length));
    if (!indices.empty()) indices.push_back(indices[0]);
    return indices;
  }
  if (pattern == Pattern::kCrossed) {
    for (size_t index = 0; index < length; index += line % (lines / 2 - 1) == 0 ? 1 : length / 2)
      indices.push_back(static_cast<int>(index));
    return indices;
  }
  const size_t gap = pattern == Pattern::kEven ? 8 : line == lines / 2 ? 1 : 2 * length;
  for (size_t index = random.below(gap); index < length; index += 1 + random.below(gap)) {
    indices.push_back(static_cast<int>(index));
  }
  return indices;
}

SparseArray randomSparse(const Product& product, size_t height, size_t width, Random& random) {
  const bool byRow = product.format == SPARSE_CSR;
  const size_t lines = byRow ? height : width;
  std::vector<int> offsets = {0};
  std::vector<int> indices;
  for (size_t line = 0; line < lines; ++line) {
    std::vector<bool> taken(byRow ? width : height);
    for (const int index : lineOf(product.pattern, line, lines, taken.size(), random)) {
      if (!taken[index] || product.sparse != kSlotC) indices.push_back(index);
      taken[index] = true;
    }
    offsets.push_back(static_cast<int>(indices.size()));
  }
  std::optional<Array> values;
  if (product.valueKind == FLOAT_VALUE) values = random.array(product.type, {indices.size()});
  return {product.type,
          height,
          width,
          product.format,
          Array::of({offsets.size()}, offsets),
          Array::of({indices.size()}, indices),
          values};
}

CaseArg argument(const Product& product, MulSlot slot, size_t rows, size_t cols) {
  if (slot != kSlotC && product.trans[slot]) std::swap(rows, cols);
  if (product.sparse != slot)
    return CaseArg::random(product.type, {rows, cols}, product.layouts[slot]);
  return {[=](Random& random) { return randomSparse(product, rows, cols, random); },
          product.layouts[slot]};
}

class CaseList {
 public:
  std::vector<Case> take() { return std::move(cases_); }

  Case& add(const std::string& topic, const Product& p) {
    const std::string sparse =
        p.sparse ? fmt::format("{}{}", sparseFormatName(p.format), "ABC"[*p.sparse]) : "dense";
    const auto letter = [&](MulSlot slot) { return "NTRC"[p.trans[slot] + 2 * p.conj[slot]]; };
    // A complex scale has an imaginary part wherever the case allows one.
    const complex128 phase = isComplexType(p.type) && !p.realScales ? complex128(0.6, -0.8) : 1;
    Case item{
        fmt::format("{}_{}_{}_{}{}_{}x{}x{}{}", topic, sparse, valueTypeName(p.type),
                    letter(kSlotA), letter(kSlotB), p.m, p.n, p.k, p.scaleT != 0 ? "_add" : ""),
        FuncConfig()
            .set("scaleAB", p.scaleAB * phase)
            .set("scaleT", p.scaleT * std::conj(phase))
            .set("aTrans", p.trans[0])
            .set("bTrans", p.trans[1])
            .set("aConj", p.conj[0])
            .set("bConj", p.conj[1]),
        {argument(p, kSlotA, p.m, p.k), argument(p, kSlotB, p.k, p.n)},
        {argument(p, kSlotC, p.m, p.n)}};
    item.outputs[0].isRead = p.scaleT != 0;
    // The rounding of a sum in order grows as the root of its length, and so does the sum.
    // Sums of 16-bit numbers are taken in float32, and rounded once.
    item.tolerance = Tolerance::of(p.type, isHalfType(p.type) ? 1.5 : 16 + 2 * std::sqrt(p.k));
    item.tolerance->absolute *= std::max(1.0, static_cast<double>(p.k) / 1000);
    cases_.push_back(std::move(item));
    return cases_.back();
  }

 private:
  std::vector<Case> cases_;
};

constexpr std::array<ValueType, 4> kTypes = {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE,
                                             VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128};

// The dense product, and each sparse format in each position.
std::vector<Product> everyKind(ValueType type) {
  Product product;
  product.type = type;
  std::vector<Product> kinds = {product};
  for (const MulSlot slot : {kSlotA, kSlotB, kSlotC}) {
    for (const SparseFormat format : {SPARSE_CSR, SPARSE_CSC}) {
      product.sparse = slot;
      product.format = format;
      kinds.push_back(product);
    }
  }
  return kinds;
}

Product sized(Product product, size_t m, size_t n, size_t k) {
  product.m = m;
  product.n = n;
  product.k = k;
  return product;
}

Product accumulating(Product product) {
  product.scaleT = -0.75;
  return product;
}

void addOperations(CaseList& list, Product p) {
  for (unsigned bits = 0; bits < (isComplexType(p.type) ? 16U : 4U); ++bits) {
    p.trans = {(bits & 1) != 0, (bits & 2) != 0};
    p.conj = {(bits & 4) != 0, (bits & 8) != 0};
    list.add("ops", bits % 3 == 0 ? accumulating(p) : p);
    if (p.sparse == kSlotC) continue;
    if (p.sparse != kSlotB)
      list.add("ops", sized(bits % 3 == 1 ? accumulating(p) : p, p.m, 1, p.k));
    if (p.sparse != kSlotA)
      list.add("ops", sized(bits % 3 == 1 ? accumulating(p) : p, 1, p.n, p.k));
  }
}

void addTraps(CaseList& list, const Product& kind) {
  for (const Product& p : {kind, accumulating(kind)}) {
    list.add("short", sized(p, p.m, p.n, 5));
    list.add("noTerms", sized(p, p.m, p.n, 0));
    Product other = p;
    other.scaleAB = 0;
    list.add("zeroScale", other);
    if (!p.sparse) continue;
    other = p;
    other.pattern = Pattern::kEmpty;
    list.add("noEntries", other);
    other.pattern = Pattern::kJumbled;
    list.add("jumbled", other);
    list.add("jumbled", sized(other, p.sparse == kSlotB ? 1 : p.m, p.sparse == kSlotA ? 1 : 70, 9));
  }
  list.add("noRows", sized(kind, 0, kind.n, kind.k));
  list.add("noColumns", sized(kind, kind.m, 0, kind.k));
  if (kind.sparse && kind.sparse != kSlotC) {
    Product ones = kind;
    ones.valueKind = NO_VALUE;
    list.add("noValues", ones);
    list.add("noValues",
             sized(ones, kind.sparse == kSlotB ? 1 : 37, kind.sparse == kSlotA ? 1 : 21, 43));
  }
}

void addLayouts(CaseList& list, const Product& kind) {
  for (const Layout layout : {Layout::kColumnMajor, Layout::kPadded, Layout::kStrided,
                              Layout::kReversed, Layout::kUnaligned}) {
    Product p = kind;
    for (const MulSlot slot : {kSlotA, kSlotB, kSlotC}) {
      if (slot != p.sparse || layout == Layout::kUnaligned) p.layouts[slot] = layout;
    }
    list.add(layoutName(layout), p);
    list.add(layoutName(layout), accumulating(sized(p, 19, 33, 64)));
    if (p.sparse == kSlotC) continue;
    if (p.sparse != kSlotB) list.add(layoutName(layout), sized(p, 19, 1, 64));
    if (p.sparse != kSlotA) list.add(layoutName(layout), sized(p, 1, 33, 64));
  }
}

// Large enough for threads, for many blocks, and for the kernel for long rows.
void addLarge(CaseList& list, Product p) {
  if (!p.sparse) {
    list.add("large", accumulating(sized(p, 130, 67, 257)));
    return;
  }
  p.pattern = Pattern::kSkewed;
  const bool first = p.sparse == kSlotA;
  for (const size_t width : {1, 7, 95}) {
    list.add("skewed", p.sparse == kSlotC
                           ? sized(p, 1300, 1100, width)
                           : sized(p, first ? 1300 : width, first ? width : 1300, 1100));
  }
  // More than 32 pieces in a line, and dense rows that are read 16 bytes at a time.
  p.pattern = Pattern::kCrossed;
  for (const size_t width : {1, 128, 260}) {
    const Product crossed = p.sparse == kSlotC
                                ? sized(p, 150, 4200, width)
                                : sized(p, first ? 150 : width, first ? width : 150, 4200);
    list.add("crossed", width == 128 ? crossed : accumulating(crossed));
  }
  if (first) {
    p.pattern = Pattern::kEven;
    list.add("manyLongRows", accumulating(sized(p, 1100, 1, 700)));
  }
  if (p.sparse == kSlotC) list.add("longSums", accumulating(sized(p, 9, 11, 1028)));
}

// Whole blocks of a long sum, and a rest.
void addBlocks(CaseList& list, Product p) {
  // These would be slow, and take the same code as in single precision.
  if (p.type == doubleTypeOf(p.type) && p.sparse && p.sparse != kSlotC) return;
  const size_t k = 3 * longestSerialSum(p.type) / 2 + 37;
  p.pattern = p.sparse == kSlotC ? Pattern::kEven : Pattern::kSkewed;
  p.conj[0] = true;
  list.add("blocks", sized(p, 3, p.sparse ? 9 : 2, k));
  if (p.sparse) return;
  p.trans[1] = true;
  p.layouts[kSlotC] = Layout::kStrided;
  list.add("blocks", accumulating(sized(p, 2, 3, k)));
}

void addShapes(CaseList& list, ValueType type) {
  struct Shapes {
    const char* name;
    TensorShape a, b, c;
  };
  const std::vector<Shapes> all = {{"batch", {5, 9, 7}, {5, 7, 6}, {5, 9, 6}},
                                   {"batch2", {2, 3, 9, 7}, {2, 3, 7, 6}, {2, 3, 9, 6}},
                                   {"sharedA", {9, 7}, {5, 7, 6}, {5, 9, 6}},
                                   {"sharedB", {5, 9, 7}, {7, 6}, {5, 9, 6}},
                                   {"sharedBRows", {5, 1, 7}, {7, 6}, {5, 1, 6}},
                                   {"broadcast", {4, 1, 9, 7}, {3, 7, 6}, {4, 3, 9, 6}},
                                   {"manySmall", {3000, 3, 3}, {3000, 3, 3}, {3000, 3, 3}},
                                   {"emptyBatch", {0, 9, 7}, {7, 6}, {0, 9, 6}},
                                   {"batchNoTerms", {2, 3, 9, 0}, {0, 6}, {2, 3, 9, 6}},
                                   {"matrixVector", {5, 9, 7}, {7}, {5, 9}},
                                   {"vectorMatrix", {7}, {5, 7, 6}, {5, 6}}};
  for (const Shapes& shapes : all) {
    for (const Layout layout : {Layout::kRowMajor, Layout::kColumnMajor, Layout::kPadded,
                                Layout::kStrided, Layout::kReversed}) {
      Product p = sized(Product(), 9, 6, 7);
      p.type = type;
      p.conj[1] = layout == Layout::kPadded;
      Case& item = list.add(fmt::format("{}_{}", shapes.name, layoutName(layout)), accumulating(p));
      item.inputs = {CaseArg::random(type, shapes.a, layout),
                     CaseArg::random(type, shapes.b, layout)};
      item.outputs = {CaseArg::random(type, shapes.c, layout)};
      item.outputs[0].isRead = true;
    }
  }
}

// Shapes that run as contractions: batches of tiny and of small products, and few long sums.
void addContractions(CaseList& list, ValueType type) {
  struct Shape {
    size_t batch, m, n, k;
  };
  constexpr std::array<Layout, 4> kLayouts = {Layout::kRowMajor, Layout::kUnaligned,
                                              Layout::kReversed, Layout::kPadded};
  for (const Shape& shape :
       {Shape{2051, 4, 3, 5}, Shape{2049, 16, 16, 35}, Shape{3, 9, 4, 44001}}) {
    for (size_t variant = 0; variant < kLayouts.size(); ++variant) {
      Product p = sized(Product(), shape.m, shape.n, shape.k);
      p.type = type;
      p.trans = {variant == 1, variant == 2};
      p.conj = {variant == 1, variant == 3};
      p.scaleAB = variant == 2 ? 1.5 : variant == 1 ? -1 : 1;
      p.scaleT = variant == 2 ? -0.75 : variant == 1 ? 1 : 0;
      p.realScales = variant != 2;
      Case& item =
          list.add(fmt::format("batchOf{}_{}", shape.batch, layoutName(kLayouts[variant])), p);
      const auto matrices = [&](size_t batch, size_t rows, size_t cols, bool trans) {
        return CaseArg::random(type, {batch, trans ? cols : rows, trans ? rows : cols},
                               kLayouts[variant]);
      };
      item.inputs = {matrices(variant == 3 ? 1 : shape.batch, p.m, p.k, p.trans[0]),
                     matrices(shape.batch, p.k, p.n, p.trans[1])};
      item.outputs = {matrices(shape.batch, p.m, p.n, false)};
      item.outputs[0].isRead = p.scaleT != 0;
    }
  }
}

void addSparseShapes(CaseList& list, const Product& p) {
  if (!p.sparse || p.sparse == kSlotC) return;
  const bool first = p.sparse == kSlotA;
  Case& batch = list.add("batch", p);
  batch.inputs[first ? 1 : 0] =
      CaseArg::random(p.type, first ? TensorShape{3, p.k, p.n} : TensorShape{3, p.m, p.k});
  batch.outputs[0] = CaseArg::random(p.type, {3, p.m, p.n});
  Case& vector = list.add("vector", p);
  vector.inputs[first ? 1 : 0] = CaseArg::random(p.type, {p.k});
  vector.outputs[0] = CaseArg::random(p.type, {first ? p.m : p.n});
}

// Past 1,048,560 dense columns, some of cuSPARSE's kernels silently write zeros.
void addWide(CaseList& list) {
  constexpr size_t kWide = 1048600;
  Product p;
  p.pattern = Pattern::kSkewed;
  p.sparse = kSlotA;
  list.add("wide", sized(p, 2, kWide, 2));
  p.sparse = kSlotC;
  list.add("wide", sized(p, 4, 4, kWide));
}

}  // namespace

std::vector<Case> MulOp::cases() {
  CaseList list;
  for (const ValueType type : kTypes) {
    for (const Product& kind : everyKind(type)) {
      addOperations(list, kind);
      addTraps(list, kind);
      addLayouts(list, kind);
      addLarge(list, kind);
      addBlocks(list, kind);
      addSparseShapes(list, kind);
    }
    addShapes(list, type);
    addContractions(list, type);
  }
  Product half;
  for (const ValueType type : {VALUE_TYPE_BFLOAT16, VALUE_TYPE_FLOAT16}) {
    half.type = type;
    addOperations(list, half);
    addTraps(list, half);
    addLayouts(list, half);
    addLarge(list, half);
    addBlocks(list, half);
    addShapes(list, type);
  }
  // Threads convert parts of one contiguous run.
  list.add("threads", accumulating(sized(half, 1501, 1499, 3)));
  addWide(list);
  return list.take();
}

}  // namespace paddle
