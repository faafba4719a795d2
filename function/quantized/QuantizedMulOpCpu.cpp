// Both factors are packed into panels of words. Each tile's sums then stay in registers for the
// whole of K, and go straight to C.
#include "paddle/function/quantized/DotKernels.h"
#include "paddle/math/base/Log.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace {

constexpr size_t kRows = DotKernel::kRows;

// A's rows or B's columns, `width` to a panel, with zeros past the ends.
struct Panels {
  Panels(const MulOperand& ownLines, size_t ownWidth, size_t termsOfWord, Workspace& workspace)
      : lines(ownLines),
        width(ownWidth),
        count((lines.rows + width - 1) / width),
        words((lines.cols + termsOfWord - 1) / termsOfWord),
        data(workspace.take<int32_t>(count * words * width)),
        sums(workspace.take<int32_t>(count * width)) {}

  // A byte becomes the term (byte ^ flip) - centre.
  template <class Term>
  void pack(size_t panel, int64_t start, uint8_t flip, int centre) const {
    constexpr int64_t kTerms = sizeof(int32_t) / sizeof(Term);
    const auto valid = static_cast<int64_t>(std::min(width, lines.rows - panel * width));
    const auto length = static_cast<int64_t>(lines.cols);
    const int64_t down = lines.rowStride;
    const int64_t along = lines.colStride;
    const uint8_t* first = static_cast<const uint8_t*>(lines.data) + start +
                           static_cast<int64_t>(panel * width) * down;
    int32_t totals[DotKernel::kMaxCols] = {};
    int32_t* to = data + panel * words * width;
    for (int64_t k = 0; k < length; k += kTerms, to += width) {
      const auto fill = [&](int64_t terms, int64_t step) {
        for (int64_t line = 0; line < valid; ++line) {
          uint32_t word = 0;
          for (int64_t t = 0; t < terms; ++t) {
            const int value = (first[line * step + (k + t) * along] ^ flip) - centre;
            totals[line] += value;
            word |= uint32_t{static_cast<Term>(value)} << t * 8 * sizeof(Term);
          }
          to[line] = static_cast<int32_t>(word);
        }
      };
      // With constants, the compiler can use vectors.
      if (k + kTerms > length) {
        fill(length - k, down);
      } else {
        down == 1 ? fill(kTerms, 1) : fill(kTerms, down);
      }
      std::fill(to + valid, to + width, 0);
    }
    std::copy_n(totals, width, sums + panel * width);
  }

  void packAll(size_t termsOfWord, int64_t start, bool isSigned, int centre) const {
    const uint8_t flip = isSigned ? 0x80 : 0;
    parallelRanges(count, lines.rows * lines.cols, [&](size_t begin, size_t end) {
      for (size_t panel = begin; panel < end; ++panel)
        termsOfWord == 4 ? pack<uint8_t>(panel, start, flip, centre)
                         : pack<uint16_t>(panel, start, flip, centre);
    });
  }

  MulOperand lines;
  size_t width, count, words;
  int32_t* data;
  int32_t* sums;
};

template <class Out>
void writeTile(const QuantizedProblem& problem, const Panels& a, const Panels& b, size_t top,
               size_t left, const int32_t* dots, int64_t start) {
  const MulOperand c = problem.layout.c();
  const Correction correct(problem, problem.middleOf(kSlotA) - 128, problem.middleOf(kSlotB));
  const Requantizer requantize = problem.requantizer;
  const size_t cols = std::min(b.width, c.cols - left);
  int32_t bias[DotKernel::kMaxCols] = {};
  for (size_t j = 0; j < cols && problem.bias != nullptr; ++j)
    bias[j] = problem.bias[static_cast<int64_t>(left + j) * problem.biasStride];
  QuantizedColumn columns[DotKernel::kMaxCols];
  for (size_t j = 0; j < cols; ++j) columns[j] = problem.column(left + j);
  for (size_t i = top; i < std::min(top + kRows, c.rows); ++i, dots += b.width) {
    Out* row = static_cast<Out*>(c.data) + start + static_cast<int64_t>(i) * c.rowStride +
               static_cast<int64_t>(left) * c.colStride;
    const int32_t rowSum = a.sums[i];
    const int32_t* colSums = b.sums + left;
    for (size_t j = 0; j < cols; ++j, row += c.colStride) {
      const int64_t sum = correct(dots[j], rowSum, colSums[j], columns[j], bias[j]);
      *row = sizeof(Out) == 1 ? requantize(sum, columns[j]) : Requantizer::saturated(sum);
    }
  }
}

}  // namespace

void multiplyQuantized(const QuantizedProblem& problem, const DotKernel& kernel,
                       Workspace& workspace) {
  const MulProblem& p = problem.layout;
  if (p.m() == 0 || p.n() == 0) return;
  const Panels a(p.a(), kRows, kernel.termsOfWord, workspace);
  const Panels b(p.b().transposed(), kernel.cols, kernel.termsOfWord, workspace);
  // A band of A's panels stays in the second cache while it meets each of B's.
  constexpr size_t kBand = 32;
  const size_t tasks = (a.count + kBand - 1) / kBand * b.count;
  std::optional<LoopOffsets> packed;
  forEachStep(p.batch, 0, loopCount(p.batch), [&](const LoopOffsets& item) {
    if (!packed || (*packed)[kSlotA] != item[kSlotA])
      a.packAll(kernel.termsOfWord, item[kSlotA], problem.isSigned[kSlotA], 0);
    if (!packed || (*packed)[kSlotB] != item[kSlotB])
      b.packAll(kernel.termsOfWord, item[kSlotB], problem.isSigned[kSlotB], 128);
    packed = item;
    parallelRanges(tasks, p.m() * p.n() * (1 + p.k() / 32), [&](size_t begin, size_t end) {
      for (size_t task = begin; task < end; ++task) {
        const size_t left = task % b.count * b.width;
        const size_t first = task / b.count * kBand;
        for (size_t top = first * kRows; top < std::min(first + kBand, a.count) * kRows;
             top += kRows) {
          int32_t dots[kRows * DotKernel::kMaxCols];
          kernel.multiply(a.data + top * a.words, b.data + left * b.words, a.words, dots);
          (problem.raw() ? writeTile<int32_t> : writeTile<uint8_t>)(problem, a, b, top, left, dots,
                                                                    item[kSlotC]);
        }
      }
    });
  });
}

void QuantizedMulOp::cpu(const QuantizedProblem& problem, Workspace& workspace) {
  static const DotKernel kernel = dotKernels().front();
  CALL_LOG(1) << "  our kernel, with " << kernel.name;
  multiplyQuantized(problem, kernel, workspace);
}

}  // namespace paddle
