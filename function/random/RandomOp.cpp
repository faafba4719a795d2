#include "paddle/function/random/RandomOp.h"

#include <algorithm>
#include <cmath>

#include "paddle/function/Suggest.h"
#include "paddle/function/Twins.h"
#include "paddle/math/Copy.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

FunctionSchema makeSchema() {
  FunctionSchema schema;
  schema.help = "Random numbers that depend only on the seed, the offset and their position.";
  schema.keys = {{"distribution", KeyType::kText, "uniform", "uniform, normal or integers"},
                 {"seed", KeyType::kInteger, "", "names the sequence"},
                 {"offset", KeyType::kInteger, "0", "how many elements of the sequence to skip"},
                 {"low", KeyType::kReal, "0", "the least value of uniform numbers or integers"},
                 {"high", KeyType::kReal, "1", "what they stay below; integers need it"}};
  schema.inputs = {{"offset",
                    {VALUE_TYPE_INT64},
                    "one element, which is added to the key offset",
                    ArgSchema::kOptional | ArgSchema::kMayBeOnHost}};
  schema.outputs = {{"out",
                     {kValueTypes.begin(), kValueTypes.end()},
                     "any shape; an integer type for integers, and else a floating-point one"}};
  schema.cases = RandomOp::cases;
  return schema;
}

// The nearest number of type T from `bound` upwards, or else the nearest below it.
template <class T>
double nearest(double bound, bool below) {
  auto value = static_cast<T>(bound);
  if (below ? value < bound : value >= bound) return value;
  if constexpr (std::is_floating_point_v<T>) {
    return std::nextafter(value, static_cast<T>(below ? -INFINITY : INFINITY));
  } else {
    if (value == 0) value.bits = below ? 0x8000 : 0;
    value.bits += (value.bits >= 0x8000) == below ? 1 : -1;
    return value;
  }
}

void setUniform(RandomDraw& draw, ValueType type, double low, double high) {
  visitTypeAmong<float16, bfloat16, float, double>(partTypeOf(type), [&](auto zero) {
    using T = decltype(zero);
    using Working = std::conditional_t<sizeof(T) == 8, double, float>;
    draw.low = static_cast<Working>(low);
    draw.width = static_cast<Working>(high - low);
    draw.least = nearest<T>(low, false);
    draw.most = nearest<T>(high, true);
    if (!std::isfinite(draw.width + 0 * static_cast<T>(low) + 0 * static_cast<T>(high)))
      fail("the range from {} to {} is too wide for {}", low, high, valueTypeName(type));
  });
  if (draw.least > draw.most)
    fail("{} has no number from {} up to {}", valueTypeName(type), low, high);
}

void setIntegers(RandomDraw& draw, ValueType type, long double low, long double high) {
  visitTypeAmong<bool, uint8_t, uint16_t, uint32_t, uint64_t, int8_t, int16_t, int32_t, int64_t>(
      type, [&](auto zero) {
        using Limits = std::numeric_limits<decltype(zero)>;
        if (low < Limits::lowest() || high - 1 > Limits::max())
          fail("the integers from {:.0f} to {:.0f} do not fit {}", low, high - 1,
               valueTypeName(type));
      });
  draw.first = static_cast<uint64_t>(low < 0 ? low + 0x1p64L : low);
  draw.count = static_cast<uint64_t>(high - low - 1) + 1;
  // With 32 bits to spare, no value is likelier than another by more than 2^-32 of its chance.
  const bool isPowerOfTwo = (draw.count & (draw.count - 1)) == 0;
  draw.words = high - low > 0x1p32L ? 4 : isPowerOfTwo ? 1 : 2;
}

}  // namespace

const FunctionSchema& RandomOp::schema() {
  return lasting([] { return makeSchema(); });
}

void RandomOp::configure(const FuncConfig& config) {
  const std::vector<std::string> names = {"integers", "uniform", "normal"};
  const std::string name = config.find<std::string>("distribution").value_or("uniform");
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) fail("there is no distribution {:?}{}", name, suggest(name, names));
  RandomDraw draw{static_cast<Distribution>(found - names.begin())};
  const auto seed = config.get<long double>("seed");
  draw.seed = static_cast<uint64_t>(seed < 0 ? seed + 0x1p64L : seed);
  const long double offset = config.find<long double>("offset").value_or(0);
  if (offset < 0) fail("the key offset is {:.0f}, but must not be negative", offset);
  draw.offset = static_cast<uint64_t>(offset);

  const long double low = config.find<long double>("low").value_or(0);
  const long double high = config.find<long double>("high").value_or(1);
  if (draw.distribution == Distribution::kNormal && (config.has("low") || config.has("high")))
    fail("normal numbers have no low and no high; scale them with Map");
  if (draw.distribution == Distribution::kIntegers && !config.has("high"))
    fail("the key high is missing, which integers need");
  if (!(low < high) || !std::isfinite(high - low))
    fail("low is {} and high is {}, but they must be finite, and low the smaller", low, high);
  if (draw.distribution == Distribution::kIntegers &&
      (low != std::floor(low) || high != std::floor(high)))
    fail("low is {} and high is {}, but integers need whole ones", low, high);
  draw_ = draw;
  low_ = low;
  high_ = high;
}

RandomProblem RandomOp::validate(const BufferArgs& inputs, const BufferArgs& outputs) const {
  RandomProblem problem{draw_, outputs[0].array()};
  RandomDraw& draw = problem.draw;
  const ValueType type = problem.out.valueType();
  if (outputs[0].getArgType() == ADD_TO) fail("output out cannot be ADD_TO");
  if (isIntegerType(type) != (draw.distribution == Distribution::kIntegers)) {
    fail("output out is {}, but {}", outputs[0].toString(),
         isIntegerType(type) ? "only the distribution integers takes an integer type"
                             : "the distribution integers needs an integer type");
  }
  if (inputs.size() > 0) {
    const Array& more = inputs[0].array();
    if (more.size() != 1) fail("input offset is {}, but must have one element", more.toString());
    if (more.place().isGpu()) draw.moreOffset = more.data<int64_t>();
    if (more.place() == Place::cpu()) draw.offset += static_cast<uint64_t>(*more.data<int64_t>());
  }
  draw.parts = isComplexType(type) ? 2 : 1;
  draw.words = alignOfValueType(type) == 8 ? 2 : 1;
  if (draw.distribution == Distribution::kIntegers) {
    setIntegers(draw, type, low_, high_);
  } else if (draw.distribution == Distribution::kUniform) {
    setUniform(draw, type, static_cast<double>(low_), static_cast<double>(high_));
  } else {
    draw.width = isComplexType(type) ? M_SQRT1_2 : 1;
  }
  return problem;
}

void fillInOrder(const Array& out, Workspace& workspace, const std::function<void(void*)>& fill) {
  if (out.size() == 0) return;
  if (out.isContiguous()) return fill(out.data());
  void* scratch = workspace.take(out.bytes());
  fill(scratch);
  const Strides strides = rowMajorStrides(out.shape());
  Loops loops;
  for (size_t dim = 0; dim < out.ndims(); ++dim)
    appendLoop(loops, {out.shape()[dim], {out.strides()[dim], strides[dim]}});
  copyElements(workspace.device(), out.data(), scratch, sizeOfValuType(out.valueType()), loops);
}

void addRandomOp(FunctionTable& table) { addTwins(table, "Random", RandomOp()); }

}  // namespace paddle
