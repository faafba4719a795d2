#include "paddle/function/mul/MulOp.h"

#include <algorithm>

#include "paddle/function/Twins.h"
#include "paddle/function/product/blas/LongSums.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

size_t batchRank(const BufferArg& arg) { return std::max(arg.shape().ndims(), size_t{2}) - 2; }

// Dimension `dim` of a batch of rank `rank`, to which the argument's own is aligned on the right.
struct BatchDim {
  BatchDim(const BufferArg& arg, size_t dim, size_t rank) {
    if (dim + batchRank(arg) < rank) return;
    const size_t own = dim + batchRank(arg) - rank;
    extent = arg.shape()[own];
    stride = extent == 1 ? 0 : arg.array().strides()[own];
  }

  size_t extent = 1;
  int64_t stride = 0;
};

// An argument's last dimensions as a matrix. A vector's missing side has the extent 1.
MulOperand asMatrix(const BufferArg& arg, bool hasRows, bool hasCols) {
  MulOperand operand{arg.data(), 1, 1};
  const TensorShape& shape = arg.shape();
  const size_t colDim = shape.ndims() - 1;
  const size_t rowDim = hasCols ? colDim - 1 : colDim;
  if (hasRows) operand.rows = shape[rowDim];
  if (hasCols) operand.cols = shape[colDim];
  if (arg.isSparseArg()) {
    operand.sparse = &arg.sparse().sparseArray();
    if (operand.sparse->valueKind() == NO_VALUE) operand.data = nullptr;
  } else {
    if (hasRows) operand.rowStride = arg.array().strides()[rowDim];
    if (hasCols) operand.colStride = arg.array().strides()[colDim];
  }
  return operand;
}

// Refuses factors that do not fit each other. `left` and `right` are op(A) and op(B).
template <class Visit>
void forEachExtentOfC(const BufferArg& a, const BufferArg& b, const MulOperand& left,
                      const MulOperand& right, const Visit& visit) {
  if (left.cols != right.rows) {
    fail("op(A) is {} x {} and op(B) is {} x {}, so the inner extents differ; A is {} and B is {}",
         left.rows, left.cols, right.rows, right.cols, a.toString(), b.toString());
  }
  const size_t rank = std::max(batchRank(a), batchRank(b));
  for (size_t dim = 0; dim < rank; ++dim) {
    const size_t inA = BatchDim(a, dim, rank).extent;
    const size_t inB = BatchDim(b, dim, rank).extent;
    if (inA != inB && inA != 1 && inB != 1) {
      fail("the batch dimensions of A ({}) and B ({}) do not broadcast", a.toString(),
           b.toString());
    }
    visit(inA == 1 ? inB : inA);
  }
  if (a.shape().ndims() > 1) visit(left.rows);
  if (b.shape().ndims() > 1) visit(right.cols);
}

bool hasValues(const BufferArg& arg) {
  return !arg.isSparseArg() || arg.sparse().dataType() == T_FLOAT_VALUE;
}

void checkKinds(const BufferArg& a, const BufferArg& b, const BufferArg& c) {
  const auto refuse = [&](const char* rule) {
    fail("{}, but A is {}, B is {} and C is {}", rule, a.toString(), b.toString(), c.toString());
  };
  if (a.isSparseArg() ? b.isSparseArg() || c.isSparseArg() : b.isSparseArg() && c.isSparseArg()) {
    refuse("at most one argument may be sparse");
  }
  if (!hasValues(c)) refuse("a sparse C needs values");
  if ((hasValues(a) && a.valueType() != c.valueType()) ||
      (hasValues(b) && b.valueType() != c.valueType())) {
    refuse("the value types must be equal");
  }
  if (isHalfType(c.valueType()) && (a.isSparseArg() || b.isSparseArg() || c.isSparseArg()))
    refuse("a product in float16 or bfloat16 must be dense");
  if (c.isSparseArg() && (a.shape().ndims() != 2 || b.shape().ndims() != 2)) {
    refuse("a sparse C needs A and B of rank 2");
  }
  if (c.isTransposed()) {
    fail("output C ({}) has the transposed flag; pass Array::transposed() instead", c.toString());
  }
}

void checkScale(const char* key, complex128 scale, const BufferArg& c) {
  if (scale.imag() != 0 && !isComplexType(c.valueType())) {
    fail("the key {} is {}, which is complex, but C is {}", key, ConfigValue(scale).toString(),
         c.toString());
  }
}

// Validation of the data itself. `check` and `ops` may be given a description without any.
std::shared_ptr<const SparsePattern> checkedPattern(const char* name, const SparseArray& matrix) {
  if (matrix.offsets().data() == nullptr) return nullptr;
  try {
    return matrix.checkedPattern();
  } catch (const Exception& error) {
    fail("{} ({}): {}", name, matrix.toString(), error.what());
  }
}

// Repeated entries add up, so writing the result to each would multiply it.
void refuseRepeats(const SparsePattern& pattern, const SparseArray& c) {
  if (pattern.lines(c.format()).canonical) return;
  // The other form is sorted, so its repeats are neighbours.
  const bool byRow = c.format() == SPARSE_CSC;
  const SparseLines& sorted = pattern.lines(byRow ? SPARSE_CSR : SPARSE_CSC);
  if (sorted.canonical) return;
  const std::vector<int> offsets = sorted.offsets.toVector<int>();
  const std::vector<int> indices = sorted.indices.toVector<int>();
  for (int line = 0; line + 1 < static_cast<int>(offsets.size()); ++line) {
    const auto end = indices.begin() + offsets[line + 1];
    const auto found = std::adjacent_find(indices.begin() + offsets[line], end);
    if (found == end) continue;
    fail("output C ({}) stores row {}, column {} more than once; sum its repeated entries first",
         c.toString(), byRow ? line : *found, byRow ? *found : line);
  }
}

double longestSum(const FuncConfig& config, const BufferArgs& inputs, const BufferArgs& outputs) {
  MulOp op;
  op.configure(config);
  const MulProblem problem = op.validate(inputs, outputs);
  if (!problem.pattern || problem.c().sparse != nullptr) return static_cast<double>(problem.k());
  const MulOperand factor = problem.a().sparse != nullptr ? problem.a() : problem.b().transposed();
  const std::vector<int> offsets =
      problem.pattern->lines(factor.rowFormat()).offsets.toVector<int>();
  int longest = 0;
  for (size_t i = 1; i < offsets.size(); ++i)
    longest = std::max(longest, offsets[i] - offsets[i - 1]);
  return longest;
}

FunctionSchema makeSchema() {
  const std::vector<ValueType> types = {VALUE_TYPE_FLOAT16,   VALUE_TYPE_BFLOAT16,
                                        VALUE_TYPE_FLOAT,     VALUE_TYPE_DOUBLE,
                                        VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128};
  FunctionSchema schema;
  schema.help =
      "C = scaleAB op(A) op(B) + scaleT C. At most one of the three is sparse. Batch dimensions "
      "broadcast as in NumPy.";
  schema.keys = {
      {"scaleAB", KeyType::kComplex, "1", "scales the product; with 0, A and B are not read"},
      {"scaleT", KeyType::kComplex, "1 for ADD_TO, else 0", "scales C; with 0, C is not read"},
      {"aTrans", KeyType::kBool, "the matrix's flag", "A is stored K x M"},
      {"bTrans", KeyType::kBool, "the matrix's flag", "B is stored N x K"},
      {"aConj", KeyType::kBool, "false", "conjugates A"},
      {"bConj", KeyType::kBool, "false", "conjugates B"}};
  schema.inputs = {
      {"A", types, "(..., M, K), or a vector (K), which drops M from C", ArgSchema::kMayBeSparse},
      {"B", types, "(..., K, N), or a vector (K), which drops N from C", ArgSchema::kMayBeSparse}};
  schema.outputs = {{"C", types, "(..., M, N); if sparse, only its stored entries are computed",
                     ArgSchema::kMayBeSparse}};
  schema.outputSpecs = [](const FuncConfig& config, const BufferArgs& inputs) {
    MulOp op;
    op.configure(config);
    return std::vector<OutputSpec>{{inputs[hasValues(inputs[0]) ? 0 : 1].valueType(),
                                    op.productShape(inputs[0], inputs[1]),
                                    config.find<complex128>("scaleT").value_or(0) != 0.0}};
  };
  schema.cases = MulOp::cases;
  schema.crossCheck.sumsOfProducts = true;
  schema.crossCheck.longestSum = longestSum;
  return schema;
}

}  // namespace

const FunctionSchema& MulOp::schema() {
  return lasting([] { return makeSchema(); });
}

void MulOp::configure(const FuncConfig& config) {
  scaleAB_ = config.find<complex128>("scaleAB").value_or(1);
  scaleT_ = config.find<complex128>("scaleT");
  trans_ = {config.find<bool>("aTrans"), config.find<bool>("bTrans")};
  conj_ = {config.find<bool>("aConj").value_or(false), config.find<bool>("bConj").value_or(false)};
}

MulOperand MulOp::factor(const BufferArg& arg, MulSlot slot) const {
  const size_t rank = arg.shape().ndims();
  if (rank == 0) {
    fail("input {} is {}, but must be a vector or a matrix", "AB"[slot], arg.toString());
  }
  MulOperand operand = asMatrix(arg, rank > 1 || slot == kSlotB, rank > 1 || slot == kSlotA);
  operand.conj = conj_[slot] && isComplexType(arg.valueType());
  return rank > 1 && trans_[slot].value_or(arg.isTransposed()) ? operand.transposed() : operand;
}

TensorShape MulOp::productShape(const BufferArg& a, const BufferArg& b) const {
  const MulOperand left = factor(a, kSlotA);
  std::vector<size_t> dims;
  forEachExtentOfC(a, b, left, factor(b, kSlotB), [&](size_t extent) { dims.push_back(extent); });
  return TensorShape(std::move(dims));
}

MulProblem MulOp::validate(const BufferArgs& inputs, const BufferArgs& outputs) const {
  checkKinds(inputs[0], inputs[1], outputs[0]);
  MulProblem problem = describe(inputs[0], inputs[1], outputs[0]);
  problem.plans = &plans_;
  return problem;
}

MulProblem MulOp::describe(const BufferArg& a, const BufferArg& b, const BufferArg& c) const {
  const MulOperand left = factor(a, kSlotA);
  const MulOperand right = factor(b, kSlotB);
  // Building the shape would allocate, which shows in a tiny product.
  size_t dims = 0;
  bool fits = true;
  forEachExtentOfC(a, b, left, right, [&](size_t extent) {
    fits = fits && dims < c.shape().ndims() && c.shape()[dims] == extent;
    ++dims;
  });
  if (!fits || dims != c.shape().ndims() || (dims == 0 && c.numElements() == 0)) {
    const TensorShape shape = productShape(a, b);
    fail("output C is {}, but the product of A ({}) and B ({}) has the shape {}{}", c.toString(),
         a.toString(), b.toString(), shape.toString(),
         shape.ndims() == 0 ? ", which is TensorShape::scalar()" : "");
  }

  MulProblem problem;
  problem.type = c.valueType();
  problem.scaleAB = scaleAB_;
  problem.scaleT = scaleT_.value_or(c.getArgType() == ADD_TO ? 1 : 0);
  checkScale("scaleAB", problem.scaleAB, c);
  checkScale("scaleT", problem.scaleT, c);
  problem.operands = {left, right, asMatrix(c, a.shape().ndims() > 1, b.shape().ndims() > 1)};
  const size_t rank = std::max(batchRank(a), batchRank(b));
  for (size_t dim = 0; dim < rank; ++dim) {
    appendLoop(problem.batch, {c.shape()[dim],
                               {BatchDim(a, dim, rank).stride, BatchDim(b, dim, rank).stride,
                                c.array().strides()[dim]}});
  }
  constexpr std::array<const char*, 3> kNames = {"input A", "input B", "output C"};
  for (const MulSlot slot : {kSlotA, kSlotB, kSlotC}) {
    const SparseArray* sparse = problem.operands[slot].sparse;
    if (sparse != nullptr) problem.pattern = checkedPattern(kNames[slot], *sparse);
  }
  if (problem.pattern && problem.c().sparse != nullptr)
    refuseRepeats(*problem.pattern, *problem.c().sparse);
  return problem;
}

size_t MulOp::ops(const MulProblem& problem) {
  const size_t terms = problem.a().sparse != nullptr   ? problem.a().sparse->nnz() * problem.n()
                       : problem.b().sparse != nullptr ? problem.b().sparse->nnz() * problem.m()
                       : problem.c().sparse != nullptr ? problem.c().sparse->nnz() * problem.k()
                                                       : problem.m() * problem.n() * problem.k();
  return loopCount(problem.batch) * terms * (isComplexType(problem.type) ? 8 : 2);
}

void addMulOp(FunctionTable& table) { addTwins(table, "MulOp", MulOp()); }

}  // namespace paddle
