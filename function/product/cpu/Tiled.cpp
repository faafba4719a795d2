// A thread takes one tile of the output. For each run of terms it gathers both factors into compact
// panels, and after the last it scatters the tile. So no operand is ever transposed as a whole.
#include "paddle/function/product/cpu/Tasks.h"
#include "paddle/math/base/Parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/function/product/cpu/Tiled.cpp"
#include "paddle/math/base/Simd.h"

#include <hwy/foreach_target.h>

#include "paddle/function/product/cpu/Lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::contract::HWY_NAMESPACE {
namespace {

template <class T>
class TiledRunner {
  static constexpr size_t kLanes = Lanes<T>::kCount;
  static constexpr size_t kWidth = kMaxWidth<T>;
  static constexpr size_t kTerms = 1024 / sizeof(T);
  static constexpr size_t kPanels = kCpuTileRows / kLanes;
  static constexpr size_t kStrips = (kCpuTileCols + kWidth - 1) / kWidth;

  using Sums = Lanes<T>[kWidth];

  // One run of terms. Only the last has an output.
  struct Round {
    size_t terms;
    bool adds;
    T* out;
  };

  // The extra elements keep the panels out of each other's cache sets.
  struct Scratch {
    Lanes<T> left[kPanels][kTerms + 1];
    Sums sums[kPanels * kStrips];
    T right[kStrips][kTerms + 1][kWidth];
    LoopOffsets rows[kCpuTileRows];
    LoopOffsets cols[kStrips * kWidth];
    LoopOffsets terms[kTerms];
    /// Whether a panel's rows are neighbours in memory, in the output and in the left factor.
    bool adjacent[kPanels][2];
  };

 public:
  TiledRunner(const Nest& nest, const std::vector<void*>& data)
      : nest_(nest),
        data_(data),
        leftAlongSums_(nest.runsAlong(kLeft, nest.sums)),
        outAlongCols_(nest.runsAlong(kOut, nest.cols)) {
    if (!nest.batch.empty() && loopCount(nest.rows) <= kCpuTileRows &&
        loopCount(nest.cols) <= kCpuTileCols && loopCount(nest.sums) <= kTerms)
      nextItem_ = nest.batch.back().strides;
  }

  void run(Workspace& workspace) const {
    const size_t rowTiles = partsOf(loopCount(nest_.rows), kCpuTileRows);
    const size_t colTiles = partsOf(loopCount(nest_.cols), kCpuTileCols);
    const size_t tiles = rowTiles * colTiles;
    const size_t items = loopCount(nest_.batch);
    const size_t tasks = tiles * items * nest_.splits;
    auto* scratch = workspace.take<Scratch>(omp_get_max_threads());
    const size_t work = nest_.outputs() * loopCount(nest_.sums) / kLanes;
    const bool shared = tasks > 1 && work >= kParallelWork;
    parallelRanges(tasks, work, [&](size_t begin, size_t end) HWY_ATTR {
      for (size_t task = begin; task < end; ++task) {
        runTile(scratch[shared ? omp_get_thread_num() : 0], task % tiles / colTiles * kCpuTileRows,
                task % colTiles * kCpuTileCols, loopOffsets(nest_.batch, task / tiles % items),
                task / tiles / items);
      }
    });
  }

 private:
  T* first(Side side, const LoopOffsets& item) const {
    return static_cast<T*>(data_[nest_.buffers[side]]) + item[side];
  }

  // Lists up to `most` offsets, and repeats the last to fill a multiple of `unit`.
  static size_t listPadded(const Loops& loops, size_t start, size_t most, size_t unit,
                           LoopOffsets* table) {
    const size_t count = std::min(most, loopCount(loops) - start);
    listOffsets(loops, start, count, table);
    std::fill(table + count, table + partsOf(count, unit) * unit, table[count - 1]);
    return count;
  }

  void runTile(Scratch& s, size_t firstRow, size_t firstCol, const LoopOffsets& item,
               size_t part) const {
    const size_t rows = listPadded(nest_.rows, firstRow, kCpuTileRows, kLanes, s.rows);
    const size_t cols = listPadded(nest_.cols, firstCol, kCpuTileCols, kWidth, s.cols);
    const size_t panels = partsOf(rows, kLanes);
    const size_t strips = partsOf(cols, kWidth);
    for (size_t row = 0; row < panels * kLanes; ++row) {
      for (const Side side : {kOut, kLeft}) {
        bool& adjacent = s.adjacent[row / kLanes][side];
        adjacent =
            row % kLanes == 0 || (adjacent && s.rows[row][side] == s.rows[row - 1][side] + 1);
      }
    }
    T* out = first(kOut, item) + part * nest_.outputs();
    const auto [begin, end] = termsOf(nest_, part);
    for (size_t at = begin; at < end || at == begin; at += kTerms) {
      const size_t terms = std::min(kTerms, end - at);
      listOffsets(nest_.sums, at, terms, s.terms);
      gatherLeft(s, first(kLeft, item), rows, terms);
      gatherRight(s, first(kRight, item), strips, terms);
      const Round round{terms, at > begin, at + terms >= end ? out : nullptr};
      // The tile goes out in bands along the output's lines, each as soon as it is complete.
      for (size_t band = 0; band < (outAlongCols_ ? panels : strips); ++band) {
        Sums* sums = s.sums + (end - begin > kTerms ? band * (outAlongCols_ ? strips : panels) : 0);
        if (outAlongCols_) {
          finishPanel(s, round, band, sums, rows, cols);
        } else {
          finishStrip(s, round, band, sums, rows, cols);
        }
      }
    }
  }

  static HWY_INLINE void multiply(const Scratch& s, const Round& round, size_t panel, size_t strip,
                                  Sums& sums) {
    multiplyLanes<T, kWidth>(
        round.terms, [&](size_t k) -> auto& { return s.left[panel][k]; },
        [&](size_t k, size_t j) -> auto& { return s.right[strip][k][j]; },
        [&](size_t j) -> auto& { return sums[j]; }, round.adds);
  }

  static T* element(const Scratch& s, const Round& round, size_t row, size_t col) {
    return round.out + s.rows[row][kOut] + s.cols[col][kOut];
  }

  void finishPanel(const Scratch& s, const Round& round, size_t panel, Sums* sums, size_t rows,
                   size_t cols) const {
    for (size_t strip = 0; strip * kWidth < cols; ++strip) {
      for (size_t lane = 0; lane < kLanes && round.out != nullptr; ++lane)
        __builtin_prefetch(element(s, round, panel * kLanes + lane, strip * kWidth), 1, 2);
      multiply(s, round, panel, strip, sums[strip]);
    }
    const double scale = nest_.scale;
    const bool accumulate = nest_.accumulate;
    const Lanes<T>* results = sums[0];
    for (size_t row = panel * kLanes;
         row < std::min(rows, (panel + 1) * kLanes) && round.out != nullptr; ++row) {
      for (size_t col = 0; col < cols; ++col)
        storeResult(*element(s, round, row, col), results[col].get(row % kLanes), scale,
                    accumulate);
    }
  }

  void finishStrip(const Scratch& s, const Round& round, size_t strip, Sums* sums, size_t rows,
                   size_t cols) const {
    for (size_t panel = 0; panel * kLanes < rows; ++panel) {
      for (size_t j = 0; j < kWidth && round.out != nullptr; ++j) {
        for (size_t lane = 0; lane < kLanes; lane += kLine<T>)
          __builtin_prefetch(element(s, round, panel * kLanes + lane, strip * kWidth + j), 1, 2);
      }
      multiply(s, round, panel, strip, sums[panel]);
    }
    const double scale = nest_.scale;
    const bool accumulate = nest_.accumulate;
    for (size_t j = 0; j < std::min(kWidth, cols - strip * kWidth) && round.out != nullptr; ++j) {
      for (size_t row = 0; row < rows; row += kLanes) {
        const Lanes<T>& results = sums[row / kLanes][j];
        if (s.adjacent[row / kLanes][kOut]) {
          results.storeResults(element(s, round, row, strip * kWidth + j), scale, accumulate);
          continue;
        }
        for (size_t lane = 0; lane < std::min(kLanes, rows - row); ++lane)
          storeResult(*element(s, round, row + lane, strip * kWidth + j), results.get(lane), scale,
                      accumulate);
      }
    }
  }

  void gatherLeft(Scratch& s, const T* left, size_t rows, size_t terms) const {
    if (rows < kLanes) return gatherFewRows(s, left, rows, terms);
    const size_t panels = partsOf(rows, kLanes);
    const auto gather = [&](size_t panel, size_t k) {
      const T* from = left + s.terms[k][kLeft];
      if (s.adjacent[panel][kLeft])
        return s.left[panel][k].load(from + s.rows[panel * kLanes][kLeft]);
      for (size_t lane = 0; lane < kLanes; ++lane)
        s.left[panel][k].set(lane, from[s.rows[panel * kLanes + lane][kLeft]]);
    };
    if (leftAlongSums_) {
      for (size_t panel = 0; panel < panels; ++panel) {
        const bool last = panel + 1 == panels;
        const T* ahead = left + (last ? nextItem_[kLeft] : 0);
        const LoopOffsets* next = s.rows + (last ? 0 : panel + 1) * kLanes;
        for (size_t k = 0; k < terms; ++k) {
          for (size_t lane = 0; lane < kLanes; lane += kLine<T>)
            __builtin_prefetch(ahead + s.terms[k][kLeft] + next[(k + lane) % kLanes][kLeft]);
          gather(panel, k);
        }
      }
      return;
    }
    constexpr size_t kAhead = 4;
    constexpr size_t kStep = std::min(kLanes, kLine<T>);
    for (size_t k = 0; k < terms; ++k) {
      const T* ahead = left + s.terms[std::min(k + kAhead, terms - 1)][kLeft];
      for (size_t panel = 0; panel < panels; ++panel) {
        // A patch's diagonal touches each of its lines, whichever way they run.
        for (size_t row = panel * kLanes; row < (panel + 1) * kLanes; row += kStep)
          __builtin_prefetch(ahead + s.rows[row + row / kStep % kStep][kLeft]);
        gather(panel, k);
      }
    }
  }

  static void gatherFewRows(Scratch& s, const T* left, size_t rows, size_t terms) {
    for (size_t k = 0; k < terms; ++k) {
      const T* from = left + s.terms[k][kLeft];
      Packet<T>::of(T()).store(s.left[0][k]);
      for (size_t row = 0; row < rows; ++row) s.left[0][k].set(row, from[s.rows[row][kLeft]]);
    }
  }

  void gatherRight(Scratch& s, const T* right, size_t strips, size_t terms) const {
    const T* ahead = right + nextItem_[kRight];
    for (size_t strip = 0; strip < strips; ++strip) {
      for (size_t k = 0; k < terms; ++k) {
        if (ahead != right)
          __builtin_prefetch(ahead + s.terms[k][kRight] +
                             s.cols[strip * kWidth + k % kWidth][kRight]);
        for (size_t j = 0; j < kWidth; ++j)
          s.right[strip][k][j] = right[s.terms[k][kRight] + s.cols[strip * kWidth + j][kRight]];
      }
    }
  }

  const Nest& nest_;
  const std::vector<void*>& data_;
  bool leftAlongSums_;
  bool outAlongCols_;
  /// Where an item is one round of one tile, the way to the next, for prefetching.
  LoopOffsets nextItem_{};
};

template <class T>
void runTiledAs(const Nest& nest, const std::vector<void*>& data, Workspace& workspace) {
  TiledRunner<T>(nest, data).run(workspace);
}

void runTiled(const Nest& nest, ValueType type, const std::vector<void*>& data,
              Workspace& workspace) {
  visitBlasType(type, [](auto zero) { return &runTiledAs<decltype(zero)>; })(nest, data, workspace);
}

}  // namespace
}  // namespace paddle::contract::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::contract {

HWY_EXPORT(runTiled);

CpuTask tiledOnCpu(const Nest& nest, ValueType type) {
  return [nest, type](const std::vector<void*>& data, Workspace& workspace) {
    HWY_DYNAMIC_DISPATCH(runTiled)(nest, type, data, workspace);
  };
}

}  // namespace paddle::contract
#endif
