// Each thread copies a tile to its second cache, with real and imaginary parts apart. Each stage
// then takes one block at a time, which stays in the first cache while all its operations run.
#include "paddle/function/circuit/cpu/CircuitCpu.h"

#include <glog/logging.h>

#include <algorithm>
#include <numeric>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/circuit/AngleEvaluation.h"
#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/cpu/EvolutionCpu.h"
#include "paddle/function/circuit/cpu/PermutationCpu.h"
#include "paddle/function/circuit/plan/Backward.h"
#include "paddle/function/measure/ObservableProduct.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/LockFree.h"
#include "paddle/math/base/Parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/function/circuit/cpu/CircuitCpu.cpp"
#include "paddle/math/base/Simd.h"

#include <hwy/foreach_target.h>

#include "paddle/function/circuit/cpu/BlockPairCpu-inl.h"
#include "paddle/function/circuit/cpu/TileCopy-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::HWY_NAMESPACE {
namespace {

// What `scatterBits` gives for each value.
std::vector<uint64_t> scatterTable(const std::vector<int>& positions) {
  std::vector<uint64_t> table = {0};
  table.reserve(bit(static_cast<int>(positions.size())));
  for (const int position : positions) {
    for (size_t i = 0, size = table.size(); i < size; ++i)
      table.push_back(table[i] | bit(position));
  }
  return table;
}

// Where each item of a tile starts. The items of a block may be any powers of two apart, and would
// then share a few sets of the first cache. So each high bit also changes several of the lowest.
const std::vector<Slot>& scatteredSlots() {
  return lasting([] {
    constexpr Slot kOfBit[] = {0, 0, 0, 0, 0, 7, 11, 21, 26, 28, 14, 25, 19, 13};
    std::vector<Slot> slots(size_t{1} << std::size(kOfBit));
    for (size_t i = 1; i < slots.size(); ++i)
      slots[i] = slots[i & (i - 1)] ^ (i & -i) ^ kOfBit[lowestBit(i)];
    return slots;
  });
}

template <class R, int kLanes>
class PassRunner {
  using T = std::complex<R>;
  using Item = Lanes<R, kLanes>;
  using Sums = typename BlockPair<R, kLanes>::Sums;

 public:
  PassRunner(const Plan& plan, const TilePass& pass, const CircuitRun& run)
      : plan_(plan),
        pass_(pass),
        run_(run),
        loadIndex_(scatterTable(pass.tile)),
        laneIndex_(scatterTable(lanePositions(pass))),
        load_(pass.tile, laneIndex_, run.stride),
        store_(pass.storeTo, laneIndex_, run.stride),
        fixed_(loadIndex_.back() | laneIndex_.back() | pass.zeros),
        outerBits_(plan.qubits - countBits(fixed_)),
        anglesEach_(run.sharesParameters() ? 0 : plan.angles.size()) {
    CHECK_LE(loadIndex_.size(), scatteredSlots().size());
    for (const Stage& stage : pass.stages) {
      std::vector<int> inTile;
      inTile.reserve(stage.block.size());
      for (const int position : stage.block) {
        inTile.push_back(static_cast<int>(std::find(pass.tile.begin(), pass.tile.end(), position) -
                                          pass.tile.begin()));
      }
      blockItems_.push_back(scatterTable(inTile));
    }
  }

  void run(const complex128* bound, Workspace& workspace) const {
    const size_t tiles = loopCount(run_.batch) << outerBits_;
    const Workspace::Reuse reuse(workspace);
    const Buffers buffers = takeBuffers(1, workspace);
    const bool shared = tiles > 1;
    parallelRanges(tiles, shared ? kParallelWork : 0, [&](size_t begin, size_t end) HWY_ATTR {
      const Buffers own = ofThread(buffers, 1, shared ? omp_get_thread_num() : 0);
      for (size_t number = begin; number < end; ++number)
        runTile<1>(number, {run_.state}, own, bound, nullptr);
    });
  }

  // Work is cut into tasks by the state's size alone, so no sum depends on the number of threads.
  void runBackward(const complex128* bound, const Costates& costates, Workspace& workspace) {
    std::vector<int> angles;
    for (const Stage& stage : pass_.stages) {
      firstSum_.push_back(angles.size());
      for (const BlockOp& op : stage.ops) {
        for (const int angle : anglesOf(op)) angles.push_back(angle);
      }
    }
    const int chunkBits = std::min(outerBits_, 8);
    const size_t tasks = loopCount(run_.batch) << chunkBits;
    const Workspace::Reuse reuse(workspace);
    const Buffers buffers = takeBuffers(2, workspace);
    auto* allSums = workspace.take<Sums>(omp_get_max_threads() * angles.size());
    auto* partial = workspace.take<double>(tasks * angles.size());
    const bool shared = tasks > 1;
    parallelRanges(tasks, shared ? kParallelWork : 0, [&](size_t begin, size_t end) HWY_ATTR {
      const size_t thread = shared ? omp_get_thread_num() : 0;
      Sums* sums = allSums + thread * angles.size();
      for (size_t task = begin; task < end; ++task) {
        std::fill_n(sums, angles.size(), Sums());
        for (size_t i = 0; i < bit(outerBits_ - chunkBits); ++i) {
          runTile<2>(task << (outerBits_ - chunkBits) | i, {run_.state, costates.first},
                     ofThread(buffers, 2, thread), bound, sums);
        }
        for (size_t slot = 0; slot < angles.size(); ++slot) {
          partial[((task >> chunkBits) * angles.size() + slot) << chunkBits |
                  (task & lowBits(chunkBits))] =
              std::accumulate(sums[slot].begin(), sums[slot].end(), 0.0);
        }
      }
    });
    addUpOnCpu({partial, loopCount(run_.batch), angles.size(), bit(chunkBits), costates.products,
                costates.rowStride, angles.data()});
  }

 private:
  static std::vector<int> lanePositions(const TilePass& pass) {
    std::vector<int> lanes = listBits(~maskOf(pass.tile));
    lanes.resize(lowestBit(kLanes));
    return lanes;
  }

  // Each state's tile, and the slots of a tile and then of a block.
  struct Buffers {
    Item* tiles;
    Slot* slots;
  };

  Buffers takeBuffers(size_t states, Workspace& workspace) const {
    const size_t size = omp_get_max_threads() * loadIndex_.size();
    return {workspace.take<Item>(states * size), workspace.take<Slot>(2 * size)};
  }

  Buffers ofThread(const Buffers& all, size_t states, size_t thread) const {
    const size_t skipped = thread * loadIndex_.size();
    return {all.tiles + states * skipped, all.slots + 2 * skipped};
  }

  template <size_t kStates>
  void runTile(size_t number, const std::array<void*, kStates>& states, const Buffers& own,
               const complex128* bound, Sums* sums) const {
    const size_t item = number >> outerBits_;
    const uint64_t index = spreadBits(number & lowBits(outerBits_), fixed_);
    const int64_t first =
        loopOffsets(run_.batch, item)[0] + static_cast<int64_t>(index) * run_.stride;
    const size_t size = loadIndex_.size();
    std::copy_n(firstSlots_, size, own.slots);
    for (size_t s = 0; s < kStates; ++s)
      load_.template run<true>(static_cast<T*>(states[s]) + first, own.tiles + s * size, own.slots);
    for (size_t stage = 0; stage < blockItems_.size(); ++stage)
      runStage<kStates>(stage, own, index, bound + item * anglesEach_, sums);
    for (size_t s = 0; s < kStates; ++s)
      store_.template run<false>(static_cast<T*>(states[s]) + first, own.tiles + s * size,
                                 own.slots);
  }

  template <size_t kStates>
  void runStage(size_t stage, const Buffers& own, uint64_t index, const complex128* bound,
                Sums* sums) const {
    const size_t size = loadIndex_.size();
    const auto apply = [&](const auto& ops, Slot* slots, size_t count, uint64_t at) HWY_ATTR {
      Block<R, kLanes> block{own.tiles,
                             slots,
                             static_cast<unsigned>(count),
                             at,
                             laneIndex_.data(),
                             plan_.numbers.data(),
                             bound};
      if constexpr (kStates == 1) {
        block.applyAll(ops);
        block.finish();
      } else {
        BlockPair<R, kLanes> pair(block, size, sums + firstSum_[stage]);
        for (const auto& op : ops) pair.apply(op);
        pair.finish();
      }
    };
    apply(pass_.stages[stage].flips, own.slots, size, index);
    const std::vector<BlockOp>& ops = pass_.stages[stage].ops;
    const std::vector<uint64_t>& items = blockItems_[stage];
    const uint64_t skip = items.back();
    Slot* slots = own.slots + size;
    for (uint64_t at = 0; at < size && !ops.empty(); at = ((at | skip) + 1) & ~skip) {
      for (size_t i = 0; i < items.size(); ++i) slots[i] = own.slots[at | items[i]];
      apply(ops, slots, items.size(), index | loadIndex_[at]);
      for (size_t i = 0; i < items.size(); ++i) own.slots[at | items[i]] = slots[i];
    }
  }

  const Plan& plan_;
  const TilePass& pass_;
  const CircuitRun& run_;
  /// What each item of a tile, and each lane, adds to an amplitude's index.
  std::vector<uint64_t> loadIndex_;
  std::vector<uint64_t> laneIndex_;
  TileCopy<R, kLanes> load_;
  TileCopy<R, kLanes> store_;
  const Slot* firstSlots_ = scatteredSlots().data();
  /// The bits that a tile's number skips, and how many are left for it.
  uint64_t fixed_;
  int outerBits_;
  /// How far the bound angles move from one state to the next.
  size_t anglesEach_;
  /// For each stage, what each item of a block adds to its place in the tile.
  std::vector<std::vector<uint64_t>> blockItems_;
  /// For each stage of a backward pass, how many bound angles come before it.
  std::vector<size_t> firstSum_;
};

template <class R>
void runPassesAs(const Plan& plan, const CircuitRun& run, const Costates* costates,
                 const complex128* bound, Workspace& workspace) {
  constexpr int kLanes = 64 / sizeof(R);
  const auto runTiles = [&](auto runner) {
    costates == nullptr ? runner.run(bound, workspace)
                        : runner.runBackward(bound, *costates, workspace);
  };
  for (const Pass& pass : plan.passes) {
    ProgressScope::report(&pass - plan.passes.data(), plan.passes.size(), DEVICE_TYPE_CPU);
    match(
        pass,
        [&](const TilePass& tiled) {
          if (plan.qubits >= static_cast<int>(tiled.tile.size()) + lowestBit(kLanes)) {
            runTiles(PassRunner<R, kLanes>(plan, tiled, run));
          } else {
            runTiles(PassRunner<R, 1>(plan, tiled, run));
          }
        },
        [&](const MatrixPass& wide) {
          forBoth(run, costates, [&](const CircuitRun& own) {
            own.applyMatrix<std::complex<R>>(wide, GateOp::cpu, workspace);
          });
        },
        [&](const EvolutionPass& wide) {
          forBoth(run, costates, [&](const CircuitRun& own) { evolveOnCpu(wide, own, workspace); });
        },
        [&](const PermutationPass& moving) {
          forBoth(run, costates, [&](const CircuitRun& own) {
            permuteOnCpu(moving, own, plan.qubits, workspace);
          });
        });
    run.noteBegun();
  }
}

void runPasses(const Plan& plan, const CircuitRun& run, const Costates* costates,
               const complex128* bound, Workspace& workspace) {
  (run.type == VALUE_TYPE_COMPLEX64 ? runPassesAs<float> : runPassesAs<double>)(plan, run, costates,
                                                                                bound, workspace);
}

}  // namespace
}  // namespace paddle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle {

HWY_EXPORT(runPasses);

namespace {

void bindAndRun(const Plan& plan, const CircuitRun& run, const Costates* costates,
                Workspace& workspace) {
  const size_t angles = plan.angles.size();
  const size_t count = (run.sharesParameters() ? 1 : loopCount(run.batch)) * angles;
  const Workspace::Reuse reuse(workspace);
  auto* bound = workspace.take<complex128>(count);
  parallelRanges(count, 32 * count, [&](size_t begin, size_t end) {
    for (size_t at = begin; at < end; ++at) {
      const LoopOffsets item = loopOffsets(run.batch, at / angles);
      const double x = evaluateAngle(plan.angles[at % angles],
                                     [&](int index) { return run.parameter(item, index); });
      bound[at] = {std::cos(x), std::sin(x)};
    }
  });
  HWY_DYNAMIC_DISPATCH(runPasses)(plan, run, costates, bound, workspace);
}

}  // namespace

void runPlanOnCpu(const Plan& plan, const CircuitRun& run, Workspace& workspace) {
  const size_t states = loopCount(run.batch);
  if (states == 0) return;
  // Enough states at once for every thread, and otherwise as many as this much memory binds.
  constexpr size_t kBoundBytes = size_t{4} << 20;
  const size_t most =
      std::max<size_t>(kBoundBytes / sizeof(complex128) / std::max<size_t>(plan.angles.size(), 1),
                       omp_get_max_threads());
  if (states <= most || run.sharesParameters()) return bindAndRun(plan, run, nullptr, workspace);
  forEachRun(run.batch, most, [&](const Loop& some, const LoopOffsets& offsets) {
    bindAndRun(plan, run.part(some, offsets), nullptr, workspace);
  });
}

void runBackwardOnCpu(const Plan& plan, const CircuitRun& run, const Costates& costates,
                      Workspace& workspace) {
  bindAndRun(plan, run, &costates, workspace);
}

}  // namespace paddle
#endif
