// The operations of a stage on one block, for the CPU. Highway includes this once for each
// instruction set.
#if defined(PADDLE_BLOCK_CPU_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PADDLE_BLOCK_CPU_INL_H
#undef PADDLE_BLOCK_CPU_INL_H
#else
#define PADDLE_BLOCK_CPU_INL_H
#endif

#include <hwy/highway.h>

#include <utility>

#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/plan/Plan.h"
#include "paddle/math/base/Arithmetic.h"
#include "paddle/math/base/Bits.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One index of a tile. No operation targets the bits that select its lanes, so none shuffles.
template <class R, int kLanes>
struct alignas(kLanes * sizeof(R)) Lanes {
  R re[kLanes];
  R im[kLanes];
};

/// An item's place in a tile's buffer.
using Slot = uint16_t;

/// A rotation divided by its cosine, or by its sine where that is the larger. It takes half the
/// multiplications.
struct Shear {
  explicit Shear(complex128 turn)
      : bySine(std::abs(turn.imag()) > std::abs(turn.real())),
        divisor(bySine ? turn.imag() : turn.real()),
        ratio((bySine ? turn.real() : turn.imag()) / divisor) {}

  bool bySine;
  double divisor;
  double ratio;
};

template <class R, int kLanes>
class BlockPair;

template <class R, int kLanes>
class Block {
  friend BlockPair<R, kLanes>;
  using T = std::complex<R>;
  using Item = Lanes<R, kLanes>;
  using Tag = hn::CappedTag<R, kLanes>;
  using Vec = hn::Vec<Tag>;
  static constexpr Tag d{};
  static constexpr int kStep = hn::MaxLanes(Tag());

  struct Value {
    Vec re;
    Vec im;
  };

 public:
  /// The tile. Item i of the block is `items[slots[i]]`, so a flip need only exchange slots.
  Item* items;
  Slot* slots;
  unsigned size;
  /// The bits of the amplitudes' index that are neither in the block nor in the lanes.
  uint64_t index;
  /// What each lane adds to that. The last has all their bits.
  const uint64_t* laneIndex;
  const complex128* numbers;
  /// e^(i x) for each bound angle x.
  const complex128* bound;
  /// The factor that the block still lacks, since bound rotations run as shears.
  double scale = 1;

  /// Must follow the last operation.
  void finish() {
    if (scale == 1) return;
    const Vec factor = hn::Set(d, std::exchange(scale, 1));
    forEach(0, 0, [&](unsigned i, const auto& at) HWY_ATTR {
      Item& item = at(i);
      for (int lane = 0; lane < kLanes; lane += kStep) {
        const Value old = load(item, lane);
        store({hn::Mul(factor, old.re), hn::Mul(factor, old.im)}, item, lane);
      }
    });
  }

  void applyAll(const std::vector<FlipOp>& flips) {
    for (const FlipOp& op : flips) flip(op);
  }

  /// Two shears share one trip through the block. To meet the next, a shear waits while phases
  /// pass that do not read its target.
  void applyAll(const std::vector<BlockOp>& ops) {
    const BlockOp* waiting = nullptr;
    for (const BlockOp& op : ops) {
      const auto* shear = std::get_if<ShearOp>(&op);
      if (const auto* first = std::get_if<ShearOp>(waiting)) {
        if (shear != nullptr && shear->target != first->target) {
          shearTwice(*first, *shear);
          waiting = nullptr;
          continue;
        }
        const auto* passing = std::get_if<PhaseOp>(&op);
        if (passing == nullptr || (passing->mask & first->target) != 0)
          apply(*std::exchange(waiting, nullptr));
      }
      shear != nullptr ? void(waiting = &op) : apply(op);
    }
    if (waiting != nullptr) apply(*waiting);
  }

  void apply(const BlockOp& blockOp) {
    match(
        blockOp, [&](const PhaseOp& op) HWY_ATTR { phase(op); },
        [&](const ShearOp& op)
            HWY_ATTR { turn(op.target, op.factor, Shearing<false>{op.tangent}); },
        [&](const ScaledShearOp& op) HWY_ATTR { scaledShear(op); },
        [&](const RotationOp& op) HWY_ATTR {
          if (op.angle < 0) return turn(op.target, op.factor, Rotating{op.cosine, op.sine});
          const Shear shear(bound[op.angle]);
          shear.bySine ? turn(op.target, op.factor, Shearing<true>{shear.ratio})
                       : turn(op.target, op.factor, Shearing<false>{shear.ratio});
          noteDivisor(shear.divisor);
        },
        [&](const SingleOp& op)
            HWY_ATTR { multiply<2>(op.target, op.blockControls, op.otherControls, op.matrix); },
        [&](const PairOp& op) HWY_ATTR { multiply<4>(op.targets, 0, 0, op.matrix); },
        [&](const ParityOp& op) HWY_ATTR { parity(op); },
        [&](const FlipOp& op) HWY_ATTR { flip(op); },
        [&](const DenseOp& op) HWY_ATTR {
          const int count = countBits(op.targets);
          (this->*(count == 2   ? &Block::multiply<4>
                   : count == 3 ? &Block::multiply<8>
                                : &Block::multiply<16>))(op.targets, op.blockControls,
                                                         op.otherControls, op.matrix);
        });
  }

 private:
  static HWY_INLINE Value load(const Item& item, int lane) {
    return {hn::Load(d, item.re + lane), hn::Load(d, item.im + lane)};
  }

  static HWY_INLINE void store(Value value, Item& item, int lane) {
    hn::Store(value.re, d, item.re + lane);
    hn::Store(value.im, d, item.im + lane);
  }

  static HWY_INLINE Value product(Value a, Value b) {
    return {hn::NegMulAdd(a.im, b.im, hn::Mul(a.re, b.re)),
            hn::MulAdd(a.im, b.re, hn::Mul(a.re, b.im))};
  }

  // Calls `visit(i, at)` for each index that has `ones` and none of `zeros`. `at(i)` is that item.
  template <class Visit>
  HWY_INLINE void forEach(unsigned ones, unsigned zeros, const Visit& visit) const {
    // A vector's store may alias anything, so the loop has copies of the members.
    const auto at = [first = items, own = slots](unsigned i) -> Item& { return first[own[i]]; };
    const unsigned skip = ones | zeros;
    for (unsigned i = 0, end = size; i < end; i = ((i | skip) + 1) & ~skip) visit(i | ones, at);
  }

  bool holds(uint64_t mask, int lane) const { return ((index | laneIndex[lane]) & mask) == mask; }

  HWY_INLINE Item factorOf(const PhaseFactor& parts) const {
    complex128 common = parts.constant;
    Item factor;
    std::fill_n(factor.re, kLanes, 1);
    std::fill_n(factor.im, kLanes, 0);
    for (const Term& term : parts.terms) {
      if (!holds(term.mask, kLanes - 1)) continue;
      const complex128 value = term.angle < 0 ? term.factor : bound[term.angle];
      if (holds(term.mask, 0)) {
        common = times(common, value);
        continue;
      }
      const auto needed = static_cast<hwy::MakeUnsigned<R>>(laneBitsOf(term.mask));
      const hn::RebindToUnsigned<Tag> du;
      for (int lane = 0; lane < kLanes; lane += kStep) {
        const auto want = hn::Set(du, needed);
        const auto on = hn::RebindMask(d, hn::Eq(hn::And(hn::Iota(du, lane), want), want));
        const Value by = {hn::IfThenElse(on, hn::Set(d, value.real()), hn::Set(d, 1)),
                          hn::IfThenElseZero(on, hn::Set(d, value.imag()))};
        store(product(load(factor, lane), by), factor, lane);
      }
    }
    const Value by = {hn::Set(d, common.real()), hn::Set(d, common.imag())};
    for (int lane = 0; lane < kLanes; lane += kStep)
      store(product(load(factor, lane), by), factor, lane);
    return factor;
  }

  unsigned laneBitsOf(uint64_t mask) const {
    unsigned bits = 0;
    for (unsigned lane = 1; lane < kLanes; lane *= 2)
      bits |= (mask & laneIndex[lane]) != 0 ? lane : 0;
    return bits;
  }

  void phase(const PhaseOp& op) const {
    const Item factor = factorOf(op.factor);
    forEach(op.mask, 0, [&](unsigned i, const auto& at) HWY_ATTR {
      Item& item = at(i);
      for (int lane = 0; lane < kLanes; lane += kStep)
        store(product(load(factor, lane), load(item, lane)), item, lane);
    });
  }

  void parity(const ParityOp& op) const {
    const complex128 value = op.phase.angle < 0 ? op.phase.factor : bound[op.phase.angle];
    // For an item of even parity, and for one of odd.
    std::array<Item, 2> factors;
    for (int lane = 0; lane < kLanes; ++lane) {
      const T own = holds(op.phase.mask, lane) ? T(value) : 1;
      const int odd = hasOddCount((index | laneIndex[lane]) & op.otherParity) ? 1 : 0;
      factors[0].re[lane] = factors[1].re[lane] = own.real();
      factors[odd].im[lane] = own.imag();
      factors[1 - odd].im[lane] = -own.imag();
    }
    forEach(op.mask, 0, [&](unsigned i, const auto& at) HWY_ATTR {
      Item& item = at(i);
      const Item& own = factors[hasOddCount(i & op.parity) ? 1 : 0];
      for (int lane = 0; lane < kLanes; lane += kStep)
        store(product(load(own, lane), load(item, lane)), item, lane);
    });
  }

  void flip(const FlipOp& op) const {
    if (!holds(op.otherControls, kLanes - 1)) return;
    if (holds(op.otherControls, 0)) {
      return forEach(op.controls, op.target,
                     [own = slots, target = op.target](unsigned i, const auto& /*at*/) {
                       std::swap(own[i], own[i | target]);
                     });
    }
    alignas(64) R controlled[kLanes];
    for (int lane = 0; lane < kLanes; ++lane)
      controlled[lane] = holds(op.otherControls, lane) ? 1 : 0;
    forEach(op.controls, op.target, [&](unsigned i, const auto& at) HWY_ATTR {
      Item& low = at(i);
      Item& high = at(i | op.target);
      for (int lane = 0; lane < kLanes; lane += kStep) {
        const auto on = hn::Gt(hn::Load(d, controlled + lane), hn::Zero(d));
        const Value a = load(low, lane);
        const Value b = load(high, lane);
        store({hn::IfThenElse(on, b.re, a.re), hn::IfThenElse(on, b.im, a.im)}, low, lane);
        store({hn::IfThenElse(on, a.re, b.re), hn::IfThenElse(on, a.im, b.im)}, high, lane);
      }
    });
  }

  // These two take one part of a pair of amplitudes to its new values.
  template <bool kBySine>
  struct Shearing {
    double ratio;

    HWY_INLINE void operator()(Vec& a, Vec& b) const {
      const Vec r = hn::Set(d, ratio);
      const Vec first = kBySine ? hn::MulSub(r, a, b) : hn::NegMulAdd(r, b, a);
      b = kBySine ? hn::MulAdd(r, b, a) : hn::MulAdd(r, a, b);
      a = first;
    }
  };

  struct Rotating {
    double cosine;
    double sine;

    HWY_INLINE void operator()(Vec& a, Vec& b) const {
      const Vec c = hn::Set(d, cosine);
      const Vec s = hn::Set(d, sine);
      const Vec first = hn::NegMulAdd(s, b, hn::Mul(c, a));
      b = hn::MulAdd(s, a, hn::Mul(c, b));
      a = first;
    }
  };

  template <class Mix>
  static HWY_INLINE void mixInto(const Mix& mix, Value a, Value b, Item& low, Item& high,
                                 int lane) {
    mix(a.re, b.re);
    mix(a.im, b.im);
    store(a, low, lane);
    store(b, high, lane);
  }

  template <class Mix>
  void turn(unsigned target, const PhaseFactor& parts, const Mix mix) const {
    const Item factor = factorOf(parts);
    forEach(0, target, [&](unsigned i, const auto& at) HWY_ATTR {
      Item& low = at(i);
      Item& high = at(i | target);
      for (int lane = 0; lane < kLanes; lane += kStep)
        mixInto(mix, load(low, lane), product(load(factor, lane), load(high, lane)), low, high,
                lane);
    });
  }

  // Only a GPU's plan has these, so this is the plain definition.
  void scaledShear(const ScaledShearOp& op) const {
    for (const int partner : BitsOf(op.partners)) phase({op.target | 1U << partner, {-1}});
    std::vector<Term> signs;
    for (const int position : BitsOf(op.signs)) signs.push_back({bit(position), -1});
    turn(op.target, {op.before, signs}, Shearing<false>{op.tangent});
    phase({op.target, {op.after, signs}});
  }

  void shearTwice(const ShearOp& first, const ShearOp& second) const {
    const Item factors[] = {factorOf(first.factor), factorOf(second.factor)};
    const Shearing<false> mixes[] = {{first.tangent}, {second.tangent}};
    const unsigned one = first.target;
    const unsigned two = second.target;
    forEach(0, one | two, [&](unsigned i, const auto& at) HWY_ATTR {
      Item* const own[] = {&at(i), &at(i | one), &at(i | two), &at(i | one | two)};
      for (int lane = 0; lane < kLanes; lane += kStep) {
        Value x[4];
        for (int k = 0; k < 4; ++k) x[k] = load(*own[k], lane);
        const auto mix = [&](int which, Value& a, Value& b) HWY_ATTR {
          b = product(load(factors[which], lane), b);
          mixes[which](a.re, b.re);
          mixes[which](a.im, b.im);
        };
        mix(0, x[0], x[1]);
        mix(0, x[2], x[3]);
        mix(1, x[0], x[2]);
        mix(1, x[1], x[3]);
        for (int k = 0; k < 4; ++k) store(x[k], *own[k], lane);
      }
    });
  }

  // The amplitudes may grow a sixteenfold, on top of what the plan's own shears do.
  void noteDivisor(double divisor) {
    scale *= divisor;
    if (std::abs(scale) < 0x1p-4) finish();
  }

  template <int kSide>
  void multiply(unsigned targets, unsigned blockControls, uint64_t controls, size_t start) const {
    if (!holds(controls, kLanes - 1)) return;
    T matrix[kSide][kSide];
    for (int at = 0; at < kSide * kSide; ++at)
      matrix[at / kSide][at % kSide] = T(numbers[start + at]);
    unsigned rows[kSide] = {};
    for (int row = 1; row < kSide; ++row) rows[row] = (rows[row - 1] - targets) & targets;
    const bool everyLane = holds(controls, 0);
    alignas(64) R controlled[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) controlled[lane] = holds(controls, lane) ? 1 : 0;

    forEach(blockControls, targets, [&](unsigned i, const auto& at) HWY_ATTR {
      Item* own[kSide];
      for (int row = 0; row < kSide; ++row) own[row] = &at(i | rows[row]);
      for (int lane = 0; lane < kLanes; lane += kStep) {
        Value sums[kSide];
        for (int col = 0; col < kSide; ++col) {
          const Value x = load(*own[col], lane);
          for (int row = 0; row < kSide; ++row) {
            const Vec re = hn::Set(d, matrix[row][col].real());
            const Vec im = hn::Set(d, matrix[row][col].imag());
            Value& sum = sums[row];
            sum = col == 0 ? product({re, im}, x)
                           : Value{hn::NegMulAdd(im, x.im, hn::MulAdd(re, x.re, sum.re)),
                                   hn::MulAdd(im, x.re, hn::MulAdd(re, x.im, sum.im))};
          }
        }
        for (int row = 0; row < kSide; ++row) {
          if (!everyLane) {
            const auto on = hn::Gt(hn::Load(d, controlled + lane), hn::Zero(d));
            const Value old = load(*own[row], lane);
            sums[row] = {hn::IfThenElse(on, sums[row].re, old.re),
                         hn::IfThenElse(on, sums[row].im, old.im)};
          }
          store(sums[row], *own[row], lane);
        }
      }
    });
  }
};

}  // namespace paddle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
