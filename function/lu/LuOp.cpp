#include "paddle/function/lu/LuOp.h"

#include <climits>

#include "paddle/function/Twins.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

// Leaves room for the kernels to round a size up.
constexpr size_t kMostColumns = INT_MAX - 1024;

// All of a problem that its inputs decide.
LuProblem problemOf(LuKind kind, const BufferArgs& inputs) {
  const Array& a = inputs[0].array();
  const std::vector<size_t>& dims = a.shape().dims();
  const char* name = kind == LuKind::kGetrs ? "packed" : "A";
  if (dims.size() < 2 || dims.back() != dims.end()[-2] || dims.back() > kMostColumns) {
    fail("input {} is {}, but must be square: (..., n, n), with n at most {}", name, a.toString(),
         kMostColumns);
  }
  const auto n = static_cast<int>(dims.back());
  LuProblem problem{
      kind,   a.valueType(), n, kind == LuKind::kInverse ? n : 0, {dims.begin(), dims.end() - 2},
      {&a, 2}};
  if (kind == LuKind::kGetrs) {
    problem.pivots = {&inputs[1].array(), 1};
    const TensorShape shape(std::vector<size_t>(dims.begin(), dims.end() - 1));
    if (inputs[1].shape() != shape) {
      fail("input pivots is {}, but must be {} to fit input packed, which is {}",
           inputs[1].toString(), shape.toString(), a.toString());
    }
  } else if (kind != LuKind::kSolve) {
    return problem;
  }

  const Array& b = inputs[inputs.size() - 1].array();
  const size_t rank = std::min<size_t>(b.ndims(), 2);
  const size_t outer = b.ndims() - rank;
  if (b.valueType() != a.valueType() || rank == 0 || b.shape()[outer] != dims.back()) {
    fail("input B is {}, but must be {} (..., {}, k) or ({}) to fit input {}, which is {}",
         b.toString(), valueTypeName(a.valueType()), n, n, name, a.toString());
  }
  const size_t k = rank == 2 ? b.shape()[outer + 1] : 1;
  if (k > kMostColumns)
    fail("input B is {}, but may have at most {} columns", b.toString(), kMostColumns);
  problem.b = {&b, rank};
  problem.k = static_cast<int>(k);
  std::vector<size_t>& batch = problem.batch;
  batch.insert(batch.begin(), outer - std::min(outer, batch.size()), 1);
  for (size_t dim = 0; dim < outer; ++dim) {
    size_t& extent = batch[batch.size() - outer + dim];
    if (extent == 1) extent = b.shape()[dim];
    if (b.shape()[dim] != extent && b.shape()[dim] != 1) {
      fail("the batches of input {}, which is {}, and of input B, which is {}, do not broadcast",
           name, a.toString(), b.toString());
    }
  }
  return problem;
}

std::vector<OutputSpec> outputsOf(const LuProblem& problem, bool withLogdet) {
  std::vector<OutputSpec> specs;
  const auto add = [&](ValueType type, std::initializer_list<size_t> last) {
    std::vector<size_t> dims = problem.batch;
    dims.insert(dims.end(), last);
    specs.push_back({type, TensorShape(std::move(dims))});
  };
  const auto n = static_cast<size_t>(problem.n);
  if (problem.kind == LuKind::kGetrf) {
    add(problem.type, {n, n});
    add(VALUE_TYPE_INT32, {n});
  } else if (problem.b.rank == 1) {
    add(problem.type, {n});
  } else if (problem.kind != LuKind::kSlogdet) {
    add(problem.type, {n, static_cast<size_t>(problem.k)});
  }
  if (withLogdet || problem.kind == LuKind::kSlogdet) {
    add(problem.type, {});
    add(partTypeOf(problem.type), {});
  }
  return specs;
}

FunctionSchema makeSchema(LuKind kind, bool withLogdet) {
  const std::vector<ValueType> types = {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE, VALUE_TYPE_COMPLEX64,
                                        VALUE_TYPE_COMPLEX128};
  const ArgSchema a{"A", types, "(..., n, n)"};
  const ArgSchema b{"B", types, "(..., n, k) or (n); its batch broadcasts with the matrices'"};
  const ArgSchema x{"X", types, "(..., n, k) or (..., n); NaN for a singular matrix",
                    ArgSchema::kMayOverlap};
  const ArgSchema pivots{
      "pivots",
      {VALUE_TYPE_INT32},
      "(..., n): the row, counted from 1, that each step exchanged with its own"};
  ArgSchema packed{"packed", types, "(..., n, n): U on and above the diagonal, and L below"};
  FunctionSchema schema;
  if (kind == LuKind::kGetrf) {
    packed.traits = ArgSchema::kMayOverlap;
    schema = {"The LU factors of each matrix, with partial pivoting, in LAPACK's packed form.",
              {},
              {a},
              {packed, pivots}};
  } else if (kind == LuKind::kGetrs) {
    schema = {"Solves A X = B, given Getrf's factors of A.", {}, {packed, pivots, b}, {x}};
  } else if (kind == LuKind::kSolve) {
    schema = {"Solves A X = B for each matrix.", {}, {a, b}, {x}};
  } else if (kind == LuKind::kInverse) {
    schema = {"The inverse of each matrix.",
              {},
              {a},
              {{"inverse", types, "(..., n, n); NaN for a singular matrix", x.traits}}};
  } else {
    schema = {"The sign and the logarithm of each matrix's determinant.", {}, {a}};
  }
  if (kind == LuKind::kSolve || kind == LuKind::kInverse) {
    schema.keys = {
        {"logdet", KeyType::kBool, "false", "whether Slogdet's two outputs follow the first"}};
  }
  if (withLogdet || kind == LuKind::kSlogdet) {
    schema.outputs.push_back({"sign", types, "(...): det / |det|, or 0 for a singular matrix"});
    schema.outputs.push_back({"logabsdet",
                              {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE},
                              "(...): log |det|, in A's real type",
                              ArgSchema::kMayBeInfinite});
  }
  schema.outputSpecs = [kind](const FuncConfig& config, const BufferArgs& inputs) {
    return outputsOf(problemOf(kind, inputs), config.find<bool>("logdet").value_or(false));
  };
  schema.cases = [kind] { return LuOp::cases(kind); };
  schema.crossCheck.fault = [kind](const FuncConfig& config, const BufferArgs& inputs,
                                   const BufferArgs& outputs) {
    LuOp op(kind);
    op.configure(config);
    return faultInLu(op.validate(inputs, outputs));
  };
  return schema;
}

}  // namespace

const FunctionSchema& LuOp::schema() const {
  const auto& schemas = lasting([] {
    std::vector<FunctionSchema> all;
    for (int kind = 0; kind <= static_cast<int>(LuKind::kSlogdet); ++kind) {
      for (const bool withLogdet : {false, true})
        all.push_back(makeSchema(static_cast<LuKind>(kind), withLogdet));
    }
    return all;
  });
  return schemas[2 * static_cast<size_t>(kind_) + (withLogdet_ ? 1 : 0)];
}

void LuOp::configure(const FuncConfig& config) {
  withLogdet_ = config.find<bool>("logdet").value_or(false);
}

LuProblem LuOp::validate(const BufferArgs& inputs, const BufferArgs& outputs) const {
  LuProblem problem = problemOf(kind_, inputs);
  schema().checkAssigned(outputs, outputsOf(problem, withLogdet_));
  if (kind_ == LuKind::kGetrf) {
    problem.packed = {&outputs[0].array(), 2};
    problem.pivots = {&outputs[1].array(), 1};
  } else if (kind_ != LuKind::kSlogdet) {
    problem.x = {&outputs[0].array(), kind_ == LuKind::kInverse ? 2 : problem.b.rank};
  }
  if (withLogdet_ || kind_ == LuKind::kSlogdet) {
    problem.sign = {&outputs[outputs.size() - 2].array()};
    problem.logAbs = {&outputs[outputs.size() - 1].array()};
  }
  return problem;
}

size_t LuOp::ops(const LuProblem& problem) {
  double total = LuRun{problem.kind, problem.type, 1, problem.n, problem.k}.operations();
  for (const size_t extent : problem.batch) total *= static_cast<double>(extent);
  return static_cast<size_t>(std::min(total, 0x1p63));
}

void addLuOps(FunctionTable& table) {
  addTwins(table, "Getrf", LuOp(LuKind::kGetrf));
  addTwins(table, "Getrs", LuOp(LuKind::kGetrs));
  addTwins(table, "Solve", LuOp(LuKind::kSolve));
  addTwins(table, "Inverse", LuOp(LuKind::kInverse));
  addTwins(table, "Slogdet", LuOp(LuKind::kSlogdet));
}

}  // namespace paddle
