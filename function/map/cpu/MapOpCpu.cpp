// Cuts a pass into tiles, and runs its loops on each. A task takes the tiles of one patch of
// totals, or one part of them. The parts depend on the shapes alone, so any number of threads gives
// the same bits.
#include <algorithm>
#include <cstring>

#include "paddle/function/map/MapOp.h"
#include "paddle/function/map/cpu/Tiling.h"
#include "paddle/math/base/Log.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace map {
namespace {

// One thread's share of a call.
class Worker {
 public:
  Worker(const Tiling& tiling, const std::vector<void*>& buffers, char* memory)
      : tiling_(tiling),
        pass_(tiling.pass),
        buffers_(buffers),
        registers_(memory),
        totals_(memory + (tiling.program.registers + 1) * kRegisterBytes),
        values_(reinterpret_cast<const void**>(totalsOf(tiling.reducers.size()))),
        offsets_(reinterpret_cast<int64_t*>(values_ + tiling.program.steps.size())),
        index_(reinterpret_cast<size_t*>(offsets_ + pass_.operands.size())) {}

  void start(const Numbers& numbers) {
    moveTo(0, 0);
    for (size_t at = 0; at < tiling_.program.once; ++at) {
      const Step& step = tiling_.program.steps[at];
      if (step.compute != nullptr || step.load != nullptr) {
        run(at);
      } else {
        const int64_t bits = bitsOf(*step.instruction, numbers);
        values_[at] = std::memcpy(registerOf(step.home), &bits, sizeof(bits));
      }
    }
  }

  /// With several parts, it leaves the totals in `partials`.
  void runTask(size_t task, int64_t* partials) {
    const size_t patch = task / tiling_.parts;
    const size_t part = task % tiling_.parts;
    resetTotals();
    const size_t end = tiling_.tilesOfPatch * (part + 1) / tiling_.parts;
    for (size_t tile = tiling_.tilesOfPatch * part / tiling_.parts; tile < end; ++tile) {
      moveTo(patch, tile);
      runTile();
    }
    if (tiling_.parts == 1) return saveTotals();
    for (size_t i = 0; i < pass_.totals.size(); ++i)
      std::memcpy(partialsOf(partials, task, i), totalsOf(i), tiling_.patchSize() * 8);
  }

  void mergeParts(size_t patch, int64_t* partials) {
    moveTo(patch, 0);
    resetTotals();
    for (size_t task = patch * tiling_.parts; task < (patch + 1) * tiling_.parts; ++task) {
      for (size_t i = 0; i < pass_.totals.size(); ++i) {
        tiling_.reducers[i].merge({totalsOf(i), 1, tiling_.patchSize(), 0, 1},
                                  partialsOf(partials, task, i));
      }
    }
    saveTotals();
  }

 private:
  char* registerOf(size_t number) const { return registers_ + number * kRegisterBytes; }
  char* totalsOf(size_t number) const { return totals_ + number * kRegisterBytes; }
  int64_t* partialsOf(int64_t* partials, size_t task, size_t number) const {
    return partials + (task * pass_.totals.size() + number) * tiling_.patchSize();
  }
  const void* wholeValue(int instruction) const {
    return values_[tiling_.program.wholeSteps[instruction]];
  }

  void moveTo(size_t patch, size_t tile) {
    std::fill_n(offsets_, pass_.operands.size(), 0);
    for (size_t dim = tiling_.counts.size(); dim-- > 0;) {
      size_t& rest = pass_.reduced[dim] ? tile : patch;
      const size_t outer = rest < tiling_.counts[dim] ? 0 : rest / tiling_.counts[dim];
      index_[dim] = (rest - outer * tiling_.counts[dim]) * tiling_.sides[dim];
      rest = outer;
      for (size_t i = 0; i < pass_.operands.size(); ++i)
        offsets_[i] += static_cast<int64_t>(index_[dim]) * pass_.operands[i].strides[dim];
    }
    const auto side = [&](size_t dim) {
      return std::min(tiling_.sides[dim], pass_.extents[dim] - index_[dim]);
    };
    rows_ = side(tiling_.rowDim);
    cols_ = side(tiling_.colDim);
  }

  Patch patchOf(int number, int part, size_t rows, size_t cols) const {
    const Operand& operand = pass_.operands[number];
    const int64_t parts = isComplexType(operand.type) ? 2 : 1;
    return {static_cast<char*>(buffers_[operand.buffer]) +
                (offsets_[number] * parts + part) * tiling_.partBytes[number],
            rows, cols, operand.strides[tiling_.rowDim] * parts,
            operand.strides[tiling_.colDim] * parts};
  }

  static bool isContiguous(const Patch& patch) {
    return patch.colStride == 1 &&
           (patch.rows == 1 || patch.rowStride == static_cast<int64_t>(patch.cols));
  }

  void run(size_t at) {
    const Step& step = tiling_.program.steps[at];
    const size_t rows = step.span == Span::kNothing ? 1 : rows_;
    const size_t cols = step.span == Span::kElements ? cols_ : 1;
    void* out = registerOf(step.home);
    const auto [a, b, c, d] = step.args;
    if (step.compute != nullptr) {
      if (step.target >= 0) {
        const Patch to = patchOf(step.target, 0, rows, cols);
        if (isContiguous(to)) out = to.data;
      }
      step.compute(out, {values_[a], values_[b], values_[c], values_[d]}, rows * cols);
    } else if (step.instruction) {
      const Patch from = patchOf(step.instruction->source, step.instruction->part, rows, cols);
      step.mayView&& isContiguous(from) ? void(out = from.data) : step.load(out, from);
    } else {
      const int64_t rowStride = step.span == Span::kRows ? 1 : 0;
      step.load(out, {const_cast<void*>(values_[a]), rows_, cols_, rowStride, 0});
    }
    values_[at] = out;
  }

  // Asks for one share of the next tile's memory, so that it arrives while this tile is computed.
  // Unless it is inlined, GCC drops the call for having no effect.
  [[gnu::always_inline]] void prefetch(size_t share, size_t shares) const {
    for (const Tiling::Stream& stream : tiling_.streams) {
      const auto next =
          reinterpret_cast<uintptr_t>(buffers_[pass_.operands[stream.operand].buffer]) +
          offsets_[stream.operand] * stream.elementBytes + stream.aheadBytes;
      const size_t each = (stream.lines + shares - 1) / shares;
      for (size_t line = share * each; line < std::min(stream.lines, (share + 1) * each); ++line) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the array
        __builtin_prefetch(reinterpret_cast<const void*>(next + 64 * line), 0, 2);
      }
    }
  }

  void runTile() {
    const auto& [steps, once, registers, wholeSteps] = tiling_.program;
    for (size_t at = once; at < steps.size(); ++at) {
      prefetch(at - once, steps.size() - once + 1);
      run(at);
    }
    prefetch(steps.size() - once, steps.size() - once + 1);
    const int64_t colStride = pass_.reduced[tiling_.colDim] ? 0 : 1;
    const auto rowStride = static_cast<int64_t>(pass_.reduced[tiling_.rowDim] ? 0 : keptCols());
    for (size_t i = 0; i < pass_.totals.size(); ++i) {
      tiling_.reducers[i].accumulate({totalsOf(i), rows_, cols_, rowStride, colStride},
                                     wholeValue(pass_.totals[i].value));
    }
    for (const Store& store : pass_.stores) {
      const Patch to = patchOf(store.operand, 0, rows_, cols_);
      if (to.data == wholeValue(store.parts[0])) continue;
      tiling_.saves[store.operand](to, wholeValue(store.parts[0]),
                                   store.parts.size() == 2 ? wholeValue(store.parts[1]) : nullptr);
    }
  }

  size_t keptCols() const { return pass_.reduced[tiling_.colDim] ? 1 : cols_; }

  void resetTotals() const {
    for (size_t i = 0; i < pass_.totals.size(); ++i) {
      for (size_t at = 0; at < tiling_.patchSize(); ++at)
        std::memcpy(totalsOf(i) + 8 * at, &tiling_.reducers[i].start, 8);
    }
  }

  void saveTotals() const {
    const size_t rows = pass_.reduced[tiling_.rowDim] ? 1 : rows_;
    void* rounded = registerOf(tiling_.program.registers);
    for (size_t i = 0; i < pass_.totals.size(); ++i) {
      const Total& total = pass_.totals[i];
      tiling_.reducers[i].convert(rounded, {totalsOf(i)}, rows * keptCols());
      tiling_.saves[total.operand](patchOf(total.operand, total.part, rows, keptCols()), rounded,
                                   nullptr);
    }
  }

  const Tiling& tiling_;
  const Pass& pass_;
  const std::vector<void*>& buffers_;
  char* registers_;
  char* totals_;
  /// Where each step's values are, and each operand and dimension stands, for the current tile.
  const void** values_;
  int64_t* offsets_;
  size_t* index_;
  size_t rows_ = 0;
  size_t cols_ = 0;
};

size_t threadsFor(const Tiling& tiling) {
  const size_t tiles = tiling.patches * tiling.tilesOfPatch;
  const size_t worthwhile = tiles * (tiling.program.steps.size() + 2) / (kParallelWork / 128);
  return std::clamp<size_t>(std::min(worthwhile, tiling.patches * tiling.parts), 1,
                            omp_get_max_threads());
}

size_t bytesFor(const Tiling& tiling, size_t threads) {
  const size_t partials = tiling.parts == 1 ? 0 : tiling.patches * tiling.parts;
  return threads * tiling.workerBytes() +
         partials * tiling.reducers.size() * tiling.patchSize() * sizeof(int64_t);
}

void runPass(const Tiling& tiling, const std::vector<void*>& buffers, const Numbers& numbers,
             char* memory) {
  const size_t threads = threadsFor(tiling);
  const size_t tasks = tiling.patches * tiling.parts;
  auto* partials = reinterpret_cast<int64_t*>(memory + threads * tiling.workerBytes());
  // Each thread keeps to its share from call to call, which may then lie in its own cache.
  const auto work = [&](size_t thread) {
    Worker worker(tiling, buffers, memory + thread * tiling.workerBytes());
    worker.start(numbers);
    for (size_t task = tasks * thread / threads; task < tasks * (thread + 1) / threads; ++task)
      worker.runTask(task, partials);
  };
  parallelRanges(threads, kParallelWork, [&](size_t begin, size_t end) {
    for (size_t thread = begin; thread < end; ++thread) work(thread);
  });
  for (size_t patch = 0; patch < tiling.patches && tiling.parts > 1; ++patch)
    Worker(tiling, buffers, memory).mergeParts(patch, partials);
}

Runner prepare(const Graph& graph) {
  Schedule schedule = makeSchedule(graph);
  CALL_LOG(1) << "  " << schedule.toString();
  std::vector<Tiling> tilings(schedule.passes.begin(), schedule.passes.end());
  const size_t scratchBytes = schedule.scratchBytes(graph.buffers.size());
  return [schedule = std::move(schedule), tilings = std::move(tilings), scratchBytes](
             const MapProblem& problem, Workspace& workspace) {
    // All at once, so that no output has changed if memory runs out.
    size_t bytes = 0;
    for (const Tiling& tiling : tilings)
      bytes = std::max(bytes, bytesFor(tiling, threadsFor(tiling)));
    auto* memory = workspace.take<char>(scratchBytes + bytes);
    const std::vector<void*> buffers = schedule.locate(problem.addresses(), memory);
    for (const Tiling& tiling : tilings)
      runPass(tiling, buffers, *problem.numbers, memory + scratchBytes);
  };
}

}  // namespace
}  // namespace map

void MapOp::cpu(const MapProblem& problem, Workspace& workspace) {
  map::Runner& runner = problem.planned->runners[-1];
  if (!runner) runner = map::prepare(problem.planned->graph);
  runner(problem, workspace);
}

}  // namespace paddle
