// The CPU's vector kernels. A vector holds neighbouring amplitudes as (re, im) pairs; GateLanes.h
// says how a gate maps to vectors and shuffles. Lanes that must not change are read as zero and
// stored back as they were.
#include "paddle/function/gates/GateLanes.h"
#include "paddle/function/gates/GatePrefetcher.h"
#include "paddle/function/gates/GateWalk.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/function/gates/GateVectorCpu.cpp"
#include "paddle/math/base/Log.h"
#include "paddle/math/base/Simd.h"

#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace paddle::HWY_NAMESPACE {
namespace {

#if HWY_TARGET != HWY_SCALAR
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
class VectorGate {
  using R = PartOf<T>;
  using Tag = hn::ScalableTag<R>;
  using Vec = hn::Vec<Tag>;
  using Mask = decltype(hn::FirstN(Tag(), 0));
  using Shuffle = decltype(hn::SetTableIndices(Tag(), static_cast<hwy::MakeSigned<R>*>(nullptr)));
  static constexpr Tag d{};
  static constexpr int kReals = hn::MaxLanes(Tag());

 public:
  static constexpr int kLanes = kReals / 2;
  static_assert(kLanes <= GateLanes::kMaxLanes);

  VectorGate(const GateProblem& problem, const GateRows& rows, Workspace& workspace)
      : problem_(problem), rows_(rows), plan_(problem, rows, kLanes) {
    if (!rows.onlyMoves()) fillTerms(workspace);
  }

  void apply() const {
    using Kernel = void (VectorGate::*)(GroupRun<T>) const;
    const auto is = [&](int vectors, int shuffles) {
      return plan_.vectorCount == vectors && plan_.shuffleCount == shuffles;
    };
    const Kernel kernel =
        rows_.onlyMoves() ? (plan_.vectorCount == 1 ? &VectorGate::move<1> : &VectorGate::move<2>)
        : is(1, 1)        ? &VectorGate::mix<1, 1>
        : is(2, 1)        ? &VectorGate::mix<2, 1>
        : is(3, 1)        ? &VectorGate::mix<3, 1>
        : is(4, 1)        ? &VectorGate::mix<4, 1>
        : is(1, 2)        ? &VectorGate::mix<1, 2>
        : is(2, 2)        ? &VectorGate::mix<2, 2>
        : is(1, 4)        ? &VectorGate::mix<1, 4>
                          : &VectorGate::mixWide;
    CALL_LOG(1) << "  vector code: " << plan_.vectorCount << " vectors of " << kLanes
                << " amplitudes a step, in " << plan_.shuffleCount << " lane orders";
    forEachGroupRun<T>(problem_, plan_.skipMask, termCount(),
                       [&](GroupRun<T> run) { (this->*kernel)(run); });
  }

 private:
  // One source vector's share in one result. With `im` stored as (im, -im), the sum of `re` times
  // the sources, plus the sum of `im` times the sources with its pairs exchanged, is the product.
  struct Term {
    R re[kReals];
    R im[kReals];
  };

  size_t termCount() const {
    return static_cast<size_t>(plan_.vectorCount) * plan_.vectorCount * plan_.shuffleCount;
  }

  // In the order of result, source, shuffle.
  void fillTerms(Workspace& workspace) {
    auto* term = workspace.take<Term>(termCount());
    terms_ = term;
    for (int to = 0; to < plan_.vectorCount; ++to) {
      for (int from = 0; from < plan_.vectorCount; ++from) {
        for (int s = 0; s < plan_.shuffleCount; ++s, ++term) {
          for (int lane = 0; lane < kLanes; ++lane) {
            const int row = plan_.rowAt[to][lane];
            const int col = plan_.rowAt[from][lane ^ plan_.shuffles[s]];
            const T entry = row < 0 || col < 0 ? T() : gateEntry<T>(problem_, rows_, row, col);
            term->re[2 * lane] = term->re[2 * lane + 1] = entry.real();
            term->im[2 * lane] = entry.imag();
            term->im[2 * lane + 1] = -entry.imag();
          }
        }
      }
    }
  }

  template <class Make>
  static HWY_INLINE Vec vectorOf(const Make& make) {
    R reals[kReals];
    for (int i = 0; i < kReals; ++i) reals[i] = make(i);
    return hn::LoadU(d, reals);
  }

  HWY_INLINE Mask changingLanes(int vector) const {
    return hn::Ge(vectorOf([&](int i) { return plan_.rowAt[vector][i / 2]; }), hn::Zero(d));
  }

  // Exchanges real i with real i ^ flip.
  static HWY_INLINE Shuffle shuffleOf(int flip) {
    hwy::MakeSigned<R> sources[kReals];
    for (int i = 0; i < kReals; ++i) sources[i] = i ^ flip;
    return hn::SetTableIndices(d, sources);
  }

  HWY_INLINE R* address(T* state, uint64_t index, int vector) const {
    return reinterpret_cast<R*>(state + index + plan_.offsets[vector]);
  }

  // Replaces the changing lanes of each step's vectors by what `change(old, result)` gives.
  template <int kVectors, class Change>
  HWY_INLINE void stream(GroupRun<T> run, const Change& change) const {
    // Several whole cache lines are loaded before any store. On AMD's processors, lines that are
    // 256 MB apart evict each other from the first cache.
    constexpr int kSteps = kVectors <= 2 ? std::max<int>(4, 128 / sizeof(Vec)) : 64 / sizeof(Vec);
    Prefetcher<T, kVectors> prefetcher(run, plan_);
    R* starts[kVectors];
    Mask changing[kVectors];
    for (int v = 0; v < kVectors; ++v) {
      starts[v] = address(run.state, 0, v);
      changing[v] = changingLanes(v);
    }
    while (run.count > 0) {
      const auto index = run.template take<kSteps>();
      Vec values[kSteps][kVectors];
      for (int v = 0; v < kVectors; ++v) {
        for (int i = 0; i < kSteps; ++i) values[i][v] = hn::LoadU(d, starts[v] + 2 * index[i]);
      }
      prefetcher.template advance<kSteps * sizeof(Vec)>();
      for (auto& step : values) {
        Vec live[kVectors];
        Vec result[kVectors];
        for (int v = 0; v < kVectors; ++v) live[v] = hn::IfThenElseZero(changing[v], step[v]);
        change(live, result);
        for (int v = 0; v < kVectors; ++v)
          step[v] = hn::IfThenElse(changing[v], result[v], step[v]);
      }
      for (int v = kVectors - 1; v >= 0; --v) {
        for (int i = 0; i < kSteps; ++i) hn::StoreU(values[i][v], d, starts[v] + 2 * index[i]);
      }
    }
  }

  // X, Y, Z and swap: one shuffle and a change of signs.
  template <int kVectors>
  void move(GroupRun<T> run) const {
    const auto laneFlip = static_cast<int>((rows_.bits[0] ^ rows_.bits[rows_.count - 1]) % kLanes);
    const Shuffle shuffle = shuffleOf(2 * laneFlip + rows_.quarterTurns(0) % 2);
    Vec signs[kVectors];
    for (int v = 0; v < kVectors; ++v) {
      signs[v] = vectorOf([&](int i) {
        // A factor of i negates the new real part, -i the new imaginary part, and -1 both.
        const int turns = rows_.quarterTurns(plan_.rowAt[v][i / 2]);
        return turns == 2 || turns == (i % 2 == 0 ? 1 : 3) ? -0.0 : 0.0;
      });
    }
    stream<kVectors>(run, [&](const Vec* old, Vec* result) HWY_ATTR {
      for (int v = 0; v < kVectors; ++v) {
        result[v] = hn::Xor(hn::TableLookupLanes(old[kVectors - 1 - v], shuffle), signs[v]);
      }
    });
  }

  // Gates of one and two targets.
  template <int kVectors, int kShuffles>
  void mix(GroupRun<T> run) const {
    constexpr int kSources = kVectors * kShuffles;
    Shuffle shuffles[kShuffles];
    Vec re[kVectors * kSources];
    Vec im[kVectors * kSources];
    for (int s = 0; s < kShuffles; ++s) shuffles[s] = shuffleOf(2 * plan_.shuffles[s]);
    for (int t = 0; t < kVectors * kSources; ++t) {
      re[t] = hn::LoadU(d, terms_[t].re);
      im[t] = hn::LoadU(d, terms_[t].im);
    }
    stream<kVectors>(run, [&](const Vec* old, Vec* result) HWY_ATTR {
      Vec sources[kSources];
      for (int s = 0; s < kSources; ++s) {
        sources[s] = old[s / kShuffles];
        if (s % kShuffles > 0)
          sources[s] = hn::TableLookupLanes(sources[s], shuffles[s % kShuffles]);
      }
      for (int v = 0; v < kVectors; ++v) {
        Vec sum = hn::Mul(im[v * kSources], sources[0]);
        for (int s = 1; s < kSources; ++s) sum = hn::MulAdd(im[v * kSources + s], sources[s], sum);
        sum = hn::Reverse2(d, sum);
        for (int s = 0; s < kSources; ++s) sum = hn::MulAdd(re[v * kSources + s], sources[s], sum);
        result[v] = sum;
      }
    });
  }

  // Gates of three to six targets. Arithmetic bounds them, so each term that is loaded serves
  // several steps. In these gates every vector has the same changing lanes.
  void mixWide(GroupRun<T> run) const {
    constexpr int kSteps = 4;
    const Mask changing = changingLanes(0);
    Shuffle shuffles[kLanes];
    for (int s = 0; s < plan_.shuffleCount; ++s) shuffles[s] = shuffleOf(2 * plan_.shuffles[s]);
    Vec sources[kMaxGateRows][kSteps];
    while (run.count > 0) {
      const auto index = run.template take<kSteps>();
      int sourceCount = 0;
      for (int v = 0; v < plan_.vectorCount; ++v) {
        for (int s = 0; s < plan_.shuffleCount; ++s, ++sourceCount) {
          for (int i = 0; i < kSteps; ++i) {
            sources[sourceCount][i] =
                hn::TableLookupLanes(hn::LoadU(d, address(run.state, index[i], v)), shuffles[s]);
          }
        }
      }
      const Term* term = terms_;
      for (int v = 0; v < plan_.vectorCount; ++v) {
        Vec reSums[kSteps];
        Vec imSums[kSteps];
        for (int i = 0; i < kSteps; ++i) reSums[i] = imSums[i] = hn::Zero(d);
        for (int s = 0; s < sourceCount; ++s, ++term) {
          const Vec re = hn::LoadU(d, term->re);
          const Vec im = hn::LoadU(d, term->im);
          for (int i = 0; i < kSteps; ++i) {
            reSums[i] = hn::MulAdd(re, sources[s][i], reSums[i]);
            imSums[i] = hn::MulAdd(im, sources[s][i], imSums[i]);
          }
        }
        for (int i = 0; i < kSteps; ++i) {
          R* to = address(run.state, index[i], v);
          const Vec sum = hn::Add(reSums[i], hn::Reverse2(d, imSums[i]));
          hn::StoreU(hn::IfThenElse(changing, sum, hn::LoadU(d, to)), d, to);
        }
      }
    }
  }

  const GateProblem& problem_;
  const GateRows& rows_;
  GateLanes plan_;
  const Term* terms_ = nullptr;
};

template <class T>
bool applyAs(const GateProblem& problem, const GateRows& rows, Workspace& workspace) {
  if ((uint64_t{1} << problem.qubits) < VectorGate<T>::kLanes) return false;
  VectorGate<T>(problem, rows, workspace).apply();
  return true;
}

bool applyVectors(const GateProblem& problem, const GateRows& rows, Workspace& workspace) {
  return problem.type == VALUE_TYPE_COMPLEX64 ? applyAs<complex64>(problem, rows, workspace)
                                              : applyAs<complex128>(problem, rows, workspace);
}
#else
bool applyVectors(const GateProblem&, const GateRows&, Workspace&) { return false; }
#endif

}  // namespace
}  // namespace paddle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle {

HWY_EXPORT(applyVectors);

bool applyGateWithVectors(const GateProblem& problem, const GateRows& rows, Workspace& workspace) {
  return HWY_DYNAMIC_DISPATCH(applyVectors)(problem, rows, workspace);
}

}  // namespace paddle
#endif
