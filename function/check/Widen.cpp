#include "paddle/function/check/Widen.h"

#include <algorithm>

namespace paddle {
namespace {

ValueType wideTypeOf(ValueType type) {
  if (!isNarrowType(type)) return type;
  return isComplexType(type) ? VALUE_TYPE_COMPLEX128 : VALUE_TYPE_DOUBLE;
}

bool takesWide(const ArgSchema& arg, ValueType type) {
  return std::count(arg.types.begin(), arg.types.end(), wideTypeOf(type)) > 0;
}

// For each block, the type of the real numbers or integers in it.
using BlockTypes = std::vector<std::optional<ValueType>>;

bool widen(std::vector<CallRecord::Argument>& arguments, const std::vector<ArgSchema>& schemas,
           BlockTypes& blockTypes) {
  if (!takesCount(schemas, arguments.size())) return false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    CallRecord::Argument& argument = arguments[i];
    if (!takesWide(schemas[std::min(i, schemas.size() - 1)], argument.type)) return false;
    argument.type = wideTypeOf(argument.type);
    for (CallRecord::Part& part : argument.parts) {
      const ValueType own = partTypeOf(part.type);
      part.type = wideTypeOf(part.type);
      if (!part.block) continue;
      const ValueType other = blockTypes[*part.block].value_or(own);
      if (own != other && (isNarrowType(own) || isNarrowType(other))) return false;
      blockTypes[*part.block] = own;
      if (!isNarrowType(own)) continue;
      if (part.offset % sizeOfValuType(own) != 0) return false;
      part.offset *= sizeof(double) / sizeOfValuType(own);
    }
  }
  return true;
}

}  // namespace

bool isNarrowType(ValueType type) {
  return !isIntegerType(type) && alignOfValueType(type) < sizeof(double);
}

bool takesBothPrecisions(const FunctionSchema& schema) {
  return std::any_of(schema.outputs.begin(), schema.outputs.end(), [](const ArgSchema& arg) {
    return std::any_of(arg.types.begin(), arg.types.end(),
                       [&](ValueType type) { return isNarrowType(type) && takesWide(arg, type); });
  });
}

std::optional<CallRecord> widened(const CallRecord& call, const FunctionSchema& schema) {
  CallRecord wide = call;
  BlockTypes types(call.blocks.size());
  if (!widen(wide.inputs, schema.inputs, types) || !widen(wide.outputs, schema.outputs, types))
    return std::nullopt;
  for (size_t i = 0; i < types.size(); ++i) {
    const ValueType type = types[i].value_or(VALUE_TYPE_BYTE);
    if (!isNarrowType(type)) continue;
    CallRecord::Block& block = wide.blocks[i];
    const size_t count = block.bytes.size() / sizeOfValuType(type);
    const Array bytes(VALUE_TYPE_BYTE, {count * sizeof(double)});
    visitTypeAmong<float16, bfloat16, float>(type, [&](auto zero) {
      const auto* from = static_cast<const decltype(zero)*>(block.bytes.data());
      std::transform(from, from + count, static_cast<double*>(bytes.data()),
                     [](auto x) { return static_cast<double>(x); });
    });
    block.bytes = bytes;
    block.misalignment = 0;
  }
  return wide;
}

}  // namespace paddle
