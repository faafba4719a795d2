// The operations of a backward plan on one block of a state and the same block of its costate.
// Highway includes this once for each instruction set.
#if defined(PADDLE_BLOCK_PAIR_CPU_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PADDLE_BLOCK_PAIR_CPU_INL_H
#undef PADDLE_BLOCK_PAIR_CPU_INL_H
#else
#define PADDLE_BLOCK_PAIR_CPU_INL_H
#endif

#include "paddle/function/circuit/cpu/BlockCpu-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::HWY_NAMESPACE {

template <class R, int kLanes>
class BlockPair {
  using One = Block<R, kLanes>;
  using Item = typename One::Item;
  using Value = typename One::Value;
  using Vec = typename One::Vec;
  static constexpr typename One::Tag d{};

 public:
  /// A sum for each lane.
  using Sums = std::array<double, kLanes>;

  /// The costate's tile is `apart` items after the state's, and has the same slots. Each bound
  /// angle adds to the next of `sums`, in the order of `anglesOf`.
  BlockPair(const One& state, size_t apart, Sums* sums)
      : state_(state), costate_(state), sums_(sums) {
    costate_.items += apart;
  }

  void apply(const BlockOp& blockOp) {
    const auto applyToBoth = [&]() HWY_ATTR {
      state_.apply(blockOp);
      costate_.apply(blockOp);
    };
    const auto probeAndApply = [&](unsigned mask, const PhaseFactor& factor) HWY_ATTR {
      if (std::any_of(factor.terms.begin(), factor.terms.end(), isBound))
        addToTerms(factor, phaseProducts(mask, 0));
      applyToBoth();
    };
    match(
        blockOp, [&](const PhaseOp& op) HWY_ATTR { probeAndApply(op.mask, op.factor); },
        [&](const ShearOp& op) HWY_ATTR { probeAndApply(op.target, op.factor); },
        [&](const RotationOp& op) HWY_ATTR {
          if (op.angle < 0) return probeAndApply(op.target, op.factor);
          const Shear shear(state_.bound[op.angle]);
          shear.bySine ? rotate(op, typename One::template Shearing<true>{shear.ratio})
                       : rotate(op, typename One::template Shearing<false>{shear.ratio});
          state_.noteDivisor(shear.divisor);
          costate_.noteDivisor(shear.divisor);
        },
        [&](const ParityOp& op) HWY_ATTR {
          if (isBound(op.phase))
            add(phaseProducts(op.mask, op.parity), op.phase.mask, op.otherParity);
          applyToBoth();
        },
        [&](const ScaledShearOp&) HWY_ATTR { applyToBoth(); },
        [&](const SingleOp&) HWY_ATTR { applyToBoth(); },
        [&](const PairOp&) HWY_ATTR { applyToBoth(); },
        [&](const FlipOp& op)
            HWY_ATTR { state_.holds(op.otherControls, 0) ? state_.apply(blockOp) : applyToBoth(); },
        [&](const DenseOp&) HWY_ATTR { applyToBoth(); });
  }

  void finish() {
    state_.finish();
    costate_.finish();
  }

 private:
  struct alignas(kLanes * sizeof(R)) Products {
    R at[kLanes];
  };

  static bool isBound(const Term& term) { return term.angle >= 0; }

  // `sum` plus the imaginary part of conj(g) x.
  static HWY_INLINE Vec plusTurn(Value g, Value x, Vec sum) {
    return hn::Add(sum, hn::NegMulAdd(g.im, x.re, hn::Mul(g.re, x.im)));
  }

  void add(const Products& products, uint64_t mask, uint64_t parity = 0) {
    Sums& own = *sums_++;
    if (!state_.holds(mask, kLanes - 1)) return;
    const double weight = state_.scale * state_.scale;
    if (parity == 0 && state_.holds(mask, 0)) {
      for (int lane = 0; lane < kLanes; ++lane) own[lane] += weight * products.at[lane];
      return;
    }
    for (int lane = 0; lane < kLanes; ++lane) {
      const bool odd = hasOddCount((state_.index | state_.laneIndex[lane]) & parity);
      if (state_.holds(mask, lane)) own[lane] += (odd ? -weight : weight) * products.at[lane];
    }
  }

  void addToTerms(const PhaseFactor& factor, const Products& products) {
    for (const Term& term : factor.terms) {
      if (isBound(term)) add(products, term.mask);
    }
  }

  Products phaseProducts(unsigned mask, unsigned parity) const {
    const ptrdiff_t apart = costate_.items - state_.items;
    Products products;
    for (int lane = 0; lane < kLanes; lane += One::kStep) {
      Vec even = hn::Zero(d);
      Vec odd = hn::Zero(d);
      state_.forEach(mask, 0, [&](unsigned i, const auto& at) HWY_ATTR {
        const Item* item = &at(i);
        const Value g = One::load(item[apart], lane);
        if (!hasOddCount(i & parity)) {
          even = plusTurn(g, One::load(*item, lane), even);
        } else {
          odd = plusTurn(g, One::load(*item, lane), odd);
        }
      });
      hn::Store(hn::Sub(even, odd), d, products.at + lane);
    }
    return products;
  }

  // Most of the work is here, so the two states and both products share one loop.
  template <class Mix>
  void rotate(const RotationOp& op, const Mix mix) {
    const Item factors = state_.factorOf(op.factor);
    const unsigned target = op.target;
    const ptrdiff_t apart = costate_.items - state_.items;
    Products ofPhase;
    Products ofTurn;
    for (int lane = 0; lane < kLanes; lane += One::kStep) {
      const Value factor = One::load(factors, lane);
      Vec phase = hn::Zero(d);
      Vec plus = hn::Zero(d);
      Vec minus = hn::Zero(d);
      state_.forEach(0, target, [&](unsigned i, const auto& at) HWY_ATTR {
        Item* low = &at(i);
        Item* high = &at(i | target);
        const Value a = One::load(*low, lane);
        const Value b = One::product(factor, One::load(*high, lane));
        const Value ga = One::load(low[apart], lane);
        const Value gb = One::product(factor, One::load(high[apart], lane));
        phase = plusTurn(gb, b, phase);
        plus = hn::MulAdd(ga.re, b.re, hn::MulAdd(ga.im, b.im, plus));
        minus = hn::MulAdd(gb.re, a.re, hn::MulAdd(gb.im, a.im, minus));
        One::mixInto(mix, a, b, *low, *high, lane);
        One::mixInto(mix, ga, gb, low[apart], high[apart], lane);
      });
      hn::Store(phase, d, ofPhase.at + lane);
      hn::Store(hn::Sub(plus, minus), d, ofTurn.at + lane);
    }
    addToTerms(op.factor, ofPhase);
    add(ofTurn, 0);
  }

  One state_;
  One costate_;
  Sums* sums_;
};

}  // namespace paddle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
