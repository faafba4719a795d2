// Each thread copies a tile to its second cache, with real and imaginary parts apart. Each stage
// then copies one block at a time to the first cache, and applies all its operations there.
#include "paddle/function/circuit/cpu/CircuitCpu.h"

#include <algorithm>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/circuit/AngleEvaluation.h"
#include "paddle/function/circuit/Match.h"
#include "paddle/function/circuit/cpu/EvolutionCpu.h"
#include "paddle/math/Bits.h"
#include "paddle/math/Parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/function/circuit/cpu/CircuitCpu.cpp"
#include "paddle/math/Simd.h"

#include <hwy/foreach_target.h>

#include "paddle/function/circuit/cpu/BlockCpu-inl.h"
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

template <class R, int kLanes>
class PassRunner {
  using T = std::complex<R>;
  using Item = Lanes<R, kLanes>;

 public:
  PassRunner(const Plan& plan, const TilePass& pass, const CircuitRun& run)
      : plan_(plan),
        pass_(pass),
        run_(run),
        loadIndex_(scatterTable(pass.tile)),
        laneIndex_(scatterTable(lanePositions(pass))),
        load_(loadIndex_, laneIndex_, run.stride),
        store_(scatterTable(pass.storeTo), laneIndex_, run.stride) {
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
    const uint64_t fixed = loadIndex_.back() | laneIndex_.back() | pass_.zeros;
    const int outerBits = plan_.qubits - countBits(fixed);
    const size_t tiles = loopCount(run_.batch) << outerBits;
    const size_t perThread = loadIndex_.size() + blockItems_[0].size();
    const Workspace::Reuse reuse(workspace);
    auto* buffers = workspace.take<Item>(omp_get_max_threads() * perThread);
    const bool shared = tiles > 1;
    const size_t anglesEach = run_.sharesParameters() ? 0 : plan_.angles.size();
    parallelRanges(tiles, shared ? kParallelWork : 0, [&](size_t begin, size_t end) HWY_ATTR {
      Item* tile = buffers + (shared ? omp_get_thread_num() : 0) * perThread;
      for (size_t number = begin; number < end; ++number) {
        const size_t item = number >> outerBits;
        const uint64_t index = spreadBits(number & lowBits(outerBits), fixed);
        T* first = static_cast<T*>(run_.state) + loopOffsets(run_.batch, item)[0] +
                   static_cast<int64_t>(index) * run_.stride;
        load_.template run<true>(first, tile);
        for (size_t stage = 0; stage < blockItems_.size(); ++stage) {
          runStage(stage, tile, index, bound + item * anglesEach);
        }
        store_.template run<false>(first, tile);
      }
    });
  }

 private:
  static std::vector<int> lanePositions(const TilePass& pass) {
    std::vector<int> lanes = listBits(~maskOf(pass.tile));
    lanes.resize(lowestBit(kLanes));
    return lanes;
  }

  static HWY_INLINE void copyItem(const Item& from, Item& to) {
    const hn::CappedTag<R, kLanes> d;
    for (size_t lane = 0; lane < kLanes; lane += hn::MaxLanes(d)) {
      hn::Store(hn::Load(d, from.re + lane), d, to.re + lane);
      hn::Store(hn::Load(d, from.im + lane), d, to.im + lane);
    }
  }

  void runStage(size_t stage, Item* tile, uint64_t index, const complex128* bound) const {
    const Block<R, kLanes> whole{tile, static_cast<unsigned>(loadIndex_.size()), index,
                                 laneIndex_.data()};
    for (const FlipOp& flip : pass_.stages[stage].flips) whole.apply(flip);
    const std::vector<BlockOp>& ops = pass_.stages[stage].ops;
    const std::vector<uint64_t>& items = blockItems_[stage];
    const uint64_t skip = items.back();
    Item* copy = tile + loadIndex_.size();
    for (uint64_t at = 0; at < loadIndex_.size() && !ops.empty(); at = ((at | skip) + 1) & ~skip) {
      const Block<R, kLanes> block{copy,
                                   static_cast<unsigned>(items.size()),
                                   index | loadIndex_[at],
                                   laneIndex_.data(),
                                   plan_.numbers.data(),
                                   bound};
      for (size_t i = 0; i < items.size(); ++i) copyItem(tile[at | items[i]], copy[i]);
      for (const BlockOp& op : ops) block.apply(op);
      for (size_t i = 0; i < items.size(); ++i) copyItem(copy[i], tile[at | items[i]]);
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
  /// For each stage, what each item of a block adds to its place in the tile.
  std::vector<std::vector<uint64_t>> blockItems_;
};

template <class R>
void runPassesAs(const Plan& plan, const CircuitRun& run, const complex128* bound,
                 Workspace& workspace) {
  constexpr int kLanes = 64 / sizeof(R);
  for (const Pass& pass : plan.passes) {
    ProgressScope::report(&pass - plan.passes.data(), plan.passes.size(), DEVICE_TYPE_CPU);
    match(
        pass,
        [&](const TilePass& tiled) {
          if (plan.qubits >= static_cast<int>(tiled.tile.size()) + lowestBit(kLanes)) {
            PassRunner<R, kLanes>(plan, tiled, run).run(bound, workspace);
          } else {
            PassRunner<R, 1>(plan, tiled, run).run(bound, workspace);
          }
        },
        [&](const MatrixPass& wide) {
          run.applyMatrix<std::complex<R>>(wide, GateOp::cpu, workspace);
        },
        [&](const EvolutionPass& wide) { evolveOnCpu(wide, run, workspace); });
    run.noteBegun();
  }
}

void runPasses(const Plan& plan, const CircuitRun& run, const complex128* bound,
               Workspace& workspace) {
  (run.type == VALUE_TYPE_COMPLEX64 ? runPassesAs<float> : runPassesAs<double>)(plan, run, bound,
                                                                                workspace);
}

}  // namespace
}  // namespace paddle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle {

HWY_EXPORT(runPasses);

namespace {

void bindAndRun(const Plan& plan, const CircuitRun& run, Workspace& workspace) {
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
  HWY_DYNAMIC_DISPATCH(runPasses)(plan, run, bound, workspace);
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
  if (states <= most || run.sharesParameters()) return bindAndRun(plan, run, workspace);
  forEachRun(run.batch, most, [&](const Loop& some, const LoopOffsets& offsets) {
    bindAndRun(plan, run.part(some, offsets), workspace);
  });
}

}  // namespace paddle
#endif
