#include "paddle/function/qr/QrOp.h"

#include <climits>

#include "paddle/function/Twins.h"
#include "paddle/math/Copy.h"
#include "paddle/math/Overlap.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

bool wantsR(const FuncConfig& config) {
  const std::string mode = config.find<std::string>("mode").value_or("qr");
  if (mode != "qr" && mode != "q") fail("the key mode is {:?}, but must be qr or q", mode);
  return mode == "qr";
}

void deriveSizes(QrKind kind, NamedSizes& sizes) {
  const size_t k = std::min(sizes["m"], sizes["n"]);
  if (std::max(sizes["m"], sizes["n"]) >= INT_MAX)
    fail("the matrices are {} x {}, but m and n must be below 2^31 - 1", sizes["m"], sizes["n"]);
  if (kind == QrKind::kUngqr) {
    sizes.set("t", std::min(sizes["t"], k));
  } else {
    sizes.set("k", k);
  }
}

FunctionSchema makeSchema(QrKind kind, bool withR) {
  const auto stated = [kind](const char* help, const std::string& statement) {
    return schemaOf<float, double, complex64, complex128>(
        help, statement,
        [kind](const FuncConfig&, NamedSizes& sizes) { deriveSizes(kind, sizes); });
  };
  const char* packed = ": R on and above the diagonal, and the reflectors below";
  FunctionSchema schema;
  if (kind == QrKind::kQr) {
    schema = stated("The thin QR factors of each matrix, and the logarithm of det R.",
                    fmt::format("A: (..., m, n) -> Q: (..., m, k), {}logdet: real (...)",
                                withR ? "R: (..., k, n), " : ""));
    schema.keys = {{"mode", KeyType::kText, "qr", "qr, or q to leave out the output R"}};
    schema.outputs[0].help += ", with k = min(m, n)";
    if (withR) schema.outputs[1].help += ", whose diagonal is real and not negative";
    schema.outputs.back().help += ", the sum of log R_ii, in A's real type";
    schema.outputs.back().traits = ArgSchema::kMayBeInfinite;
  } else if (kind == QrKind::kGeqrf) {
    schema = stated("The QR factors of each matrix in LAPACK's packed form.",
                    "A: (..., m, n) -> packed: (..., m, n), tau: (..., k)");
    schema.outputs[0].help += packed;
    schema.outputs[1].help += ", the reflectors' factors, with k = min(m, n)";
  } else {
    schema = stated("Q from LAPACK's packed form.",
                    "packed: (..., m, n), tau: (..., t) -> Q: (..., m, q)");
    schema.inputs[0].help += packed;
    schema.inputs[1].help += ", the reflectors' factors, with t at most min(m, n)";
    schema.outputs[0].help += ", with q from t to m; a new one has min(m, n) columns";
    schema.outputSpecs = [](const FuncConfig& /*config*/, const BufferArgs& inputs) {
      std::vector<size_t> dims = inputs[0].shape().dims();
      if (dims.size() >= 2) dims.back() = std::min(dims.back(), dims.end()[-2]);
      return std::vector<OutputSpec>{{inputs[0].valueType(), TensorShape(dims)}};
    };
  }
  schema.outputs[0].traits = ArgSchema::kMayOverlap;
  // The factors of just any matrix are too sensitive to compare.
  schema.sweepConfigs = {};
  schema.cases = [kind] { return QrOp::cases(kind); };
  schema.crossCheck.mixesRows = kind == QrKind::kUngqr;
  if (kind != QrKind::kUngqr) {
    schema.crossCheck.fault = [kind](const FuncConfig&, const BufferArgs& inputs,
                                     const BufferArgs& outputs) {
      return faultInFactors(kind, inputs, outputs);
    };
  }
  return schema;
}

// `rank` of its dimensions belong to one item.
QrOperand operandOf(const BufferArg& arg, size_t rank) {
  const Array& array = arg.array();
  const size_t outer = array.ndims() - rank;
  const auto extent = [&](size_t dim) {
    return dim < rank ? static_cast<int64_t>(array.shape()[outer + dim]) : 1;
  };
  const auto stride = [&](size_t dim) { return dim < rank ? array.strides()[outer + dim] : 0; };
  QrOperand operand{array.data(), extent(0), extent(1), stride(0), stride(1)};
  for (size_t dim = 0; dim < outer; ++dim)
    appendLoop(operand.batch, {array.shape()[dim], {array.strides()[dim]}});
  return operand;
}

}  // namespace

const FunctionSchema& QrOp::schema() const {
  const auto& schemas = lasting([] {
    return std::array<FunctionSchema, 4>{
        makeSchema(QrKind::kQr, true), makeSchema(QrKind::kGeqrf, true),
        makeSchema(QrKind::kUngqr, true), makeSchema(QrKind::kQr, false)};
  });
  return withR_ ? schemas.at(static_cast<size_t>(kind_)) : schemas.back();
}

void QrOp::configure(const FuncConfig& config) { withR_ = wantsR(config); }

QrProblem QrOp::validate(const BufferArgs& inputs, const BufferArgs& outputs) const {
  const Array& in = inputs[0].array();
  const Array& out = outputs[0].array();
  QrProblem problem{kind_, in.valueType(), 0, operandOf(inputs[0], 2), operandOf(outputs[0], 2)};
  problem.count = loopCount(problem.in.batch);
  const bool inPlace =
      in.data() == out.data() && in.strides() == out.strides() && !overlapsItself(in);
  problem.in.endangered = !inPlace && overlaps(in, out);
  if (kind_ == QrKind::kQr) {
    if (withR_) problem.r = operandOf(outputs[1], 2);
    problem.logdet = operandOf(outputs[outputs.size() - 1], 0);
  } else {
    problem.tau = operandOf(kind_ == QrKind::kGeqrf ? outputs[1] : inputs[1], 1);
    problem.tau.endangered = kind_ == QrKind::kUngqr && overlaps(inputs[1].array(), out);
  }
  if (kind_ == QrKind::kUngqr && (problem.n() < problem.tau.rows || problem.n() > problem.m())) {
    fail("output Q is {}, but must have from {} to {} columns", out.toString(), problem.tau.rows,
         problem.m());
  }
  return problem;
}

QrProblem QrProblem::withSafeInputs(Workspace& workspace) const {
  QrProblem safe = *this;
  for (QrOperand* input : {&safe.in, &safe.tau}) {
    if (!input->endangered) continue;
    const int64_t each = input->rows * input->cols;
    Loops loops = {{static_cast<size_t>(input->cols), {input->rows, input->colStride}},
                   {static_cast<size_t>(input->rows), {1, input->rowStride}}};
    for (auto loop = input->batch.rbegin(); loop != input->batch.rend(); ++loop)
      loops.insert(loops.begin(),
                   {loop->extent, {static_cast<int64_t>(loopCount(loops)), loop->strides[0]}});
    void* copy = workspace.take(loopCount(loops) * sizeOfValuType(type));
    copyElements(workspace.device(), copy, input->data, sizeOfValuType(type), loops);
    *input = {copy, input->rows, input->cols, 1, input->rows, {{count, {each}}}};
  }
  return safe;
}

size_t QrOp::ops(const QrProblem& problem) {
  const auto cost = [&](int64_t cols, int64_t reflectors) {
    const auto m = static_cast<double>(problem.m());
    const auto n = static_cast<double>(cols);
    const auto k = static_cast<double>(reflectors);
    return 4 * m * n * k - 2 * (m + n) * k * k + 4 * k * k * k / 3;
  };
  double each = cost(problem.n(), problem.kind == QrKind::kUngqr ? problem.tau.rows : problem.k());
  if (problem.kind == QrKind::kQr) each += cost(problem.k(), problem.k());
  return static_cast<size_t>(each * static_cast<double>(problem.count) *
                             (isComplexType(problem.type) ? 4 : 1));
}

void addQrOps(FunctionTable& table) {
  addTwins(table, "QR", QrOp(QrKind::kQr));
  addTwins(table, "Geqrf", QrOp(QrKind::kGeqrf));
  addTwins(table, "Ungqr", QrOp(QrKind::kUngqr));
}

}  // namespace paddle
