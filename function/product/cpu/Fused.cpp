// A thread takes as many items as a vector has lanes through a whole chain.
#include "paddle/function/product/cpu/ChainTables.h"
#include "paddle/math/base/Parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/function/product/cpu/Fused.cpp"
#include "paddle/math/base/Simd.h"

#include <hwy/foreach_target.h>

#include "paddle/function/product/cpu/Lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::contract::HWY_NAMESPACE {
namespace {

template <class T>
class ChainRunner {
  using Op = ChainTables::Op;
  static constexpr size_t kLanes = Lanes<T>::kCount;

 public:
  ChainRunner(const ChainTables& tables, const std::vector<void*>& data, Lanes<T>* locals)
      : tables_(tables), data_(data), locals_(locals) {}

  void run(size_t first) const {
    const size_t count = std::min(kLanes, tables_.chain.items - first);
    for (const Op& op : tables_.ops) {
      if (op.kind == Op::kGather) {
        gather(op, first, count);
      } else if (op.kind == Op::kScatter) {
        scatter(op, first, count);
      } else {
        product(op);
      }
    }
  }

 private:
  const Slot& slot(const Op& op, Side side) const { return tables_.chain.slots[op.slots[side]]; }
  Lanes<T>* local(const Op& op, Side side) const {
    return locals_ + tables_.blocks[op.slots[side]].offset;
  }

  T* item(const Slot& own, size_t number) const {
    return static_cast<T*>(data_[own.buffer]) + static_cast<int64_t>(number) * own.itemStride;
  }

  // Where items are neighbours, each element is a stream of its own: too many for a core to follow.
  // GCC drops a call that only prefetches, unless it is inlined.
  template <int kForWriting>
  HWY_INLINE void prefetchStreams(const Op& op, Side side, size_t first) const {
    const T* ahead = item(slot(op, side), std::min(first + 4 * kLanes, tables_.chain.items - 1));
    for (const LoopOffsets& at : op.rows) {
      for (size_t lane = 0; lane < kLanes; lane += kLine<T>)
        __builtin_prefetch(ahead + at[side] + lane, kForWriting, 2);
    }
  }

  // Lanes past the end repeat the last item.
  void gather(const Op& op, size_t first, size_t count) const {
    const Slot& source = slot(op, kLeft);
    Lanes<T>* to = local(op, kOut);
    if (source.itemStride == 1 && count == kLanes) {
      prefetchStreams<0>(op, kLeft, first);
      const T* from = item(source, first);
      for (const LoopOffsets& at : op.rows) to[at[kOut]].load(from + at[kLeft]);
      return;
    }
    const T* from[kLanes];
    for (size_t lane = 0; lane < kLanes; ++lane)
      from[lane] = item(source, first + std::min(lane, count - 1));
    const T* ahead = item(source, first + kLanes);
    for (const LoopOffsets& at : op.rows) {
      for (size_t lane = 0; lane < kLanes; lane += kLine<T>) __builtin_prefetch(ahead + lane, 0, 2);
      ahead += kLanes;
      for (size_t lane = 0; lane < kLanes; ++lane) to[at[kOut]].set(lane, from[lane][at[kLeft]]);
    }
  }

  void scatter(const Op& op, size_t first, size_t count) const {
    const double scale = op.scale;
    const bool accumulate = op.accumulate;
    const Lanes<T>* from = op.slots[kLeft] >= 0 ? local(op, kLeft) : nullptr;
    if (slot(op, kOut).itemStride == 1 && count == kLanes && from != nullptr) {
      prefetchStreams<1>(op, kOut, first);
      T* to = item(slot(op, kOut), first);
      for (const LoopOffsets& at : op.rows)
        from[at[kLeft]].storeResults(to + at[kOut], scale, accumulate);
      return;
    }
    for (size_t lane = 0; lane < count; ++lane) {
      T* to = item(slot(op, kOut), first + lane);
      for (const LoopOffsets& at : op.rows)
        storeResult(to[at[kOut]], from != nullptr ? from[at[kLeft]].get(lane) : T(1), scale,
                    accumulate);
    }
  }

  void product(const Op& op) const {
    const T one = 1;
    Lanes<T> ones;
    Packet<T>::of(one).store(ones);
    const Lanes<T>* left = op.slots[kLeft] >= 0 ? local(op, kLeft) : &ones;
    if (op.slots[kRight] >= 0 && slot(op, kRight).isLocal()) {
      multiply(op, left, local(op, kRight));
    } else {
      multiply(op, left, op.slots[kRight] >= 0 ? item(slot(op, kRight), 0) : &one);
    }
    if (op.scale == 1) return;
    auto* parts = reinterpret_cast<PartOf<T>*>(local(op, kOut));
    const size_t count = slot(op, kOut).size() * 2 * Lanes<T>::kVector;
    for (size_t i = 0; i < count; ++i) parts[i] *= static_cast<PartOf<T>>(op.scale);
  }

  // Takes the columns in strips of about equal width.
  template <class Right>
  void multiply(const Op& op, const Lanes<T>* left, const Right* right) const {
    const size_t cols = op.cols.size();
    for (size_t done = 0, strips = (cols + kMaxWidth<T> - 1) / kMaxWidth<T>; strips > 0; --strips) {
      const size_t width = (cols - done) / strips;
      multiplyStrip<kMaxWidth<T>>(op, width, op.cols.data() + done, left, right);
      done += width;
    }
  }

  template <size_t kWidth, class Right>
  void multiplyStrip(const Op& op, size_t width, const LoopOffsets* cols, const Lanes<T>* left,
                     const Right* right) const {
    if constexpr (kWidth > 1) {
      if (width < kWidth) return multiplyStrip<kWidth - 1>(op, width, cols, left, right);
    }
    const Right* rights[kWidth];
    for (size_t j = 0; j < kWidth; ++j) rights[j] = right + cols[j][kRight];
    Lanes<T>* out = local(op, kOut);
    const LoopOffsets* sums = op.sums.data();
    const size_t terms = op.sums.size();
    for (const LoopOffsets& row : op.rows) {
      multiplyLanes<T, kWidth>(
          terms, [&](size_t k) -> auto& { return left[row[kLeft] + sums[k][kLeft]]; },
          [&](size_t k, size_t j) -> auto& { return rights[j][row[kRight] + sums[k][kRight]]; },
          [&](size_t j) -> auto& { return out[row[kOut] + cols[j][kOut]]; }, false);
    }
  }

  const ChainTables& tables_;
  const std::vector<void*>& data_;
  Lanes<T>* locals_;
};

template <class T>
void runChainAs(const ChainTables& tables, const std::vector<void*>& data, Workspace& workspace) {
  constexpr size_t kLanes = Lanes<T>::kCount;
  const size_t groups = (tables.chain.items + kLanes - 1) / kLanes;
  // The gap keeps threads out of each other's cache lines.
  const size_t each = tables.vectors + 16;
  auto* locals = workspace.take<Lanes<T>>(each * omp_get_max_threads());
  const bool shared = groups > 1 && groups * tables.work >= kParallelWork;
  parallelRanges(groups, groups * tables.work, [&](size_t begin, size_t end) HWY_ATTR {
    const ChainRunner<T> runner(tables, data, locals + each * (shared ? omp_get_thread_num() : 0));
    for (size_t group = begin; group < end; ++group) runner.run(group * kLanes);
  });
}

void runChain(const ChainTables& tables, ValueType type, const std::vector<void*>& data,
              Workspace& workspace) {
  visitBlasType(type, [](auto zero) { return &runChainAs<decltype(zero)>; })(tables, data,
                                                                             workspace);
}

}  // namespace
}  // namespace paddle::contract::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::contract {

HWY_EXPORT(runChain);

CpuTask chainOnCpu(const Chain& chain, ValueType type) {
  return [tables = ChainTables(chain), type](const std::vector<void*>& data, Workspace& workspace) {
    HWY_DYNAMIC_DISPATCH(runChain)(tables, type, data, workspace);
  };
}

}  // namespace paddle::contract
#endif
