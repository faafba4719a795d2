#include "paddle/function/qr/QrOp.h"

#include <climits>

#include "paddle/function/Twins.h"
#include "paddle/math/Copy.h"
#include "paddle/math/Fail.h"
#include "paddle/math/LockFree.h"
#include "paddle/math/Overlap.h"

namespace paddle {
namespace {

bool wantsR(const FuncConfig& config) {
  const std::string mode = config.find<std::string>("mode").value_or("qr");
  if (mode != "qr" && mode != "q") fail("the key mode is {:?}, but must be qr or q", mode);
  return mode == "qr";
}

// The matrices' batch dimensions, followed by `last`.
TensorShape shapeLike(const BufferArg& matrices, const std::vector<size_t>& last) {
  std::vector<size_t> dims(matrices.shape().dims().begin(), matrices.shape().dims().end() - 2);
  dims.insert(dims.end(), last.begin(), last.end());
  return TensorShape(dims);
}

std::vector<OutputSpec> specsFor(QrKind kind, bool withR, const BufferArgs& inputs) {
  const BufferArg& a = inputs[0];
  const ValueType type = a.valueType();
  const std::vector<size_t>& dims = a.shape().dims();
  if (dims.size() < 2 || std::max(dims.back(), dims.end()[-2]) >= INT_MAX) {
    fail("input {} is {}, but must be (..., m, n), with m and n below 2^31 - 1",
         kind == QrKind::kUngqr ? "packed" : "A", a.toString());
  }
  const size_t m = dims.end()[-2];
  const size_t n = dims.back();
  const size_t k = std::min(m, n);
  if (kind == QrKind::kGeqrf) return {{type, a.shape()}, {type, shapeLike(a, {k})}};
  std::vector<OutputSpec> specs = {{type, shapeLike(a, {m, k})}};
  if (kind == QrKind::kUngqr) {
    const TensorShape& tau = inputs[1].shape();
    if (inputs[1].valueType() != type || tau.ndims() == 0 ||
        tau != shapeLike(a, {std::min(k, tau.dims().back())})) {
      fail("input tau is {}, but must be {} {}, or shorter in its last dimension",
           inputs[1].toString(), valueTypeName(type), shapeLike(a, {k}).toString());
    }
    return specs;
  }
  if (withR) specs.push_back({type, shapeLike(a, {k, n})});
  specs.push_back({partTypeOf(type), shapeLike(a, {})});
  return specs;
}

FunctionSchema makeSchema(QrKind kind, bool withR) {
  const std::vector<ValueType> types = {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE, VALUE_TYPE_COMPLEX64,
                                        VALUE_TYPE_COMPLEX128};
  const ArgSchema q{"Q", types, "(..., m, k), with k = min(m, n)", ArgSchema::kMayOverlap};
  const ArgSchema tau{"tau", types, "(..., k), the reflectors' factors"};
  const char* packed = "(..., m, n): R on and above the diagonal, and the reflectors below";
  FunctionSchema schema;
  schema.inputs = {{"A", types, "(..., m, n)"}};
  if (kind == QrKind::kQr) {
    schema.help = "The thin QR factors of each matrix, and the logarithm of det R.";
    schema.keys = {{"mode", KeyType::kText, "qr", "qr, or q to leave out the output R"}};
    schema.outputs = {q};
    if (withR)
      schema.outputs.push_back(
          {"R", types, "(..., k, n), whose diagonal is real and not negative"});
    schema.outputs.push_back({"logdet",
                              {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE},
                              "(...), the sum of log R_ii, in A's real type"});
  } else if (kind == QrKind::kGeqrf) {
    schema.help = "The QR factors of each matrix in LAPACK's packed form.";
    schema.outputs = {{"packed", types, packed, ArgSchema::kMayOverlap}, tau};
  } else {
    schema.help =
        "Q from LAPACK's packed form. It may have from as many columns as tau has elements up to "
        "m.";
    schema.inputs = {{"packed", types, packed}, tau};
    schema.outputs = {q};
  }
  schema.outputSpecs = [kind](const FuncConfig& config, const BufferArgs& inputs) {
    return specsFor(kind, wantsR(config), inputs);
  };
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
  std::vector<OutputSpec> specs = specsFor(kind_, withR_, inputs);
  const Array& in = inputs[0].array();
  const Array& out = outputs[0].array();
  if (kind_ == QrKind::kUngqr && out.ndims() > 0) {
    const size_t cols = std::clamp(out.shape().dims().back(), inputs[1].shape().dims().back(),
                                   in.shape().dims().end()[-2]);
    specs[0].shape.setDim(in.ndims() - 1, cols);
  }
  schema().checkAssigned(outputs, specs);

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
