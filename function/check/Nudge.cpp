// A sum's rounding error grows with its partial sums, which depend on the order of its terms. The
// rounds take turns at three patterns, which between them show how large those can be.
#include "paddle/function/check/Nudge.h"

#include <cmath>

#include "paddle/math/Loops.h"
#include "paddle/math/Random.h"

namespace paddle {
namespace {

enum Pattern {
  /// Each number on its own.
  kScattered,
  /// The direction changes once along each dimension, for sums that rise and then fall.
  kInBlocks,
  /// All numbers of an array upwards, or all downwards, for signs that alternate.
  kOneWay,
  kPatterns,
};

template <class T>
void nudgePart(const CallRecord::Part& part, const T* from, T* to, double share, Pattern pattern,
               Random& random) {
  Loops loops;
  std::vector<size_t> turns;
  for (size_t dim = 0; dim < part.shape.ndims(); ++dim) {
    if (part.strides[dim] == 0) continue;
    loops.push_back({part.shape[dim], {part.strides[dim]}});
    turns.push_back(random.below(part.shape[dim]));
  }
  const double whole = random.below(2) == 0 ? share : -share;
  size_t step = 0;
  forEachStep(loops, 0, loopCount(loops), [&](const LoopOffsets& at) {
    double change = whole;
    for (size_t dim = loops.size(), rest = step++; pattern == kInBlocks && dim-- > 0;
         rest /= loops[dim].extent) {
      if (rest % loops[dim].extent > turns[dim]) change = -change;
    }
    const auto moved = [&](double x) {
      return x + (pattern == kScattered ? random.uniform(-share, share) * x
                                        : change * (pattern == kOneWay ? std::abs(x) : x));
    };
    const complex128 value = widenValue(from[at[0]]);
    to[at[0]] = narrowValue<T>({moved(value.real()), kIsComplex<T> ? moved(value.imag()) : 0});
  });
}

}  // namespace

CallRecord nudged(const CallRecord& call, double share, int round) {
  CallRecord result = call;
  for (CallRecord::Block& block : result.blocks) block.bytes = block.bytes.to(Place::cpu());
  Random random(round);
  for (const auto* arguments : {&call.outputs, &call.inputs}) {
    for (const CallRecord::Argument& argument : *arguments) {
      const CallRecord::Part& part = argument.parts.back();
      if (!part.block || isIntegerType(part.type)) continue;
      visitTypeAmong<float16, float, double, complex64, complex128>(part.type, [&](auto zero) {
        const auto first = [&](const CallRecord& record) {
          return reinterpret_cast<decltype(zero)*>(
              record.blocks[*part.block].bytes.data<uint8_t>() + part.offset);
        };
        nudgePart(part, first(call), first(result), share, static_cast<Pattern>(round % kPatterns),
                  random);
      });
    }
  }
  return result;
}

}  // namespace paddle
