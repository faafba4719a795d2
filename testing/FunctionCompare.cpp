#include "paddle/testing/FunctionCompare.h"

namespace paddle {
namespace {

AnyArray allocateLike(const BufferArg& arg) {
  if (!arg.isSparseArg()) return Array(arg.valueType(), arg.shape());
  const SparseArray& like = arg.sparse().sparseArray();
  SparseArray matrix(like.valueType(), like.shape()[0], like.shape()[1], like.nnz(),
                     like.valueKind(), like.format());
  Random::ofThread().fill(matrix, 0, 1);
  return matrix;
}

}  // namespace

FunctionPair::FunctionPair(const std::string& name1, DeviceType device1, const std::string& name2,
                           DeviceType device2, const FuncConfig& config)
    : first_{FunctionBase::funcRegistrar_.createByType(name1), device1},
      second_{FunctionBase::funcRegistrar_.createByType(name2), device2} {
  first_.function->init(config);
  second_.function->init(config);
}

void FunctionPair::addInputs(const BufferArg& input) { add(&Side::inputs, input, UNSPECIFIED); }

void FunctionPair::addOutputs(const BufferArg& output, ArgType argType) {
  add(&Side::outputs, output, argType);
}

void FunctionPair::add(BufferArgs Side::*list, const BufferArg& arg, ArgType argType) {
  const AnyArray contents = allocateLike(arg);
  for (Side* side : {&first_, &second_}) {
    (side->*list).addArg(copyTo(contents, Place::current(side->device)), argType);
  }
}

void FunctionPair::fillDense(BufferArgs Side::*list, bool callBack) {
  for (size_t i = 0; i < (first_.*list).size(); ++i) {
    if ((first_.*list)[i].isSparseArg()) continue;
    BufferArg arg = (first_.*list)[i];
    Random::ofThread().fill(arg.array(), 0.001, isIntegerType(arg.valueType()) ? 100 : 1);
    if (callBack) initCallback_(arg, i);
    (second_.*list)[i].array().copyFrom(arg.array());
  }
}

void FunctionPair::run() {
  fillDense(&Side::inputs, initCallback_ != nullptr);
  fillDense(&Side::outputs, false);
  first_.function->calc(first_.inputs, first_.outputs);
  second_.function->calc(second_.inputs, second_.outputs);
  for (size_t i = 0; i < first_.outputs.size(); ++i) {
    SCOPED_TRACE("output " + std::to_string(i));
    autotest::TensorCheckErr(first_.outputs[i].array(), second_.outputs[i].array());
  }
}

}  // namespace paddle
