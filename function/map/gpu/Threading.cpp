#include "paddle/function/map/gpu/Threading.h"

#include <algorithm>

namespace paddle::map {
namespace {

size_t powerOfTwoFrom(size_t least, size_t most) {
  size_t power = 1;
  while (power < least && power < most) power *= 2;
  return power;
}

// Whether each row of the operand starts at a multiple of `bytes`.
bool isAligned(const Operand& operand, size_t misalignment, size_t bytes) {
  const auto keeps = [&](int64_t stride) {
    return std::abs(stride) * sizeOfValuType(operand.type) % bytes == 0;
  };
  return misalignment % bytes == 0 &&
         std::all_of(operand.strides.begin(), operand.strides.end() - 1, keeps);
}

// A rough count of the machine's instructions for one element.
size_t costOf(const Pass& pass) {
  size_t cost = 1;
  for (size_t at = 0; at < pass.code.size(); ++at) {
    const Op op = pass.code[at].op;
    const bool isLong = op == Op::kDivide || op == Op::kFmod || op == Op::kSqrt;
    if (pass.spans[at] == Span::kElements) cost += isFromLibrary(op) ? 40 : isLong ? 15 : 1;
  }
  return cost;
}

// The most instructions that unrolling may lead to, since they take time to compile and to fetch.
constexpr size_t kMaxUnrolled = 1000;

size_t vectorFor(const Pass& pass, const std::vector<size_t>& misalignments) {
  size_t vector = pass.crossesRows() ? 1 : 8;
  bool isContiguous = false;
  for (const Operand& operand : pass.operands) {
    const auto isTotal = [&](const Total& total) {
      return &pass.operands[total.operand] == &operand;
    };
    if (operand.strides.back() != 1 || std::any_of(pass.totals.begin(), pass.totals.end(), isTotal))
      continue;
    isContiguous = true;
    const size_t bytes = sizeOfValuType(operand.type);
    while (vector > 1 && (vector * bytes > 16 ||
                          !isAligned(operand, misalignments[operand.buffer], vector * bytes)))
      vector /= 2;
  }
  while (vector > 1 && vector * costOf(pass) > kMaxUnrolled) vector /= 2;
  return isContiguous ? vector : 1;
}

// Enough loads to keep the memory busy, in few enough registers.
size_t unrollFor(const Pass& pass, size_t vector) {
  size_t bytes = 1;
  for (size_t at = 0; at < pass.code.size(); ++at) {
    if (pass.code[at].op == Op::kLoad && pass.spans[at] == Span::kElements)
      bytes += vector * sizeOfValuType(pass.code[at].type);
  }
  size_t unroll = vector == 1 && bytes < 16 ? 8 : 4;
  while (unroll > 1 &&
         (unroll * (bytes - 1) > 128 || unroll * vector * costOf(pass) > kMaxUnrolled))
    unroll /= 2;
  return unroll;
}

bool fitsInt(const Pass& pass) {
  constexpr double kLimit = 0x1p29;
  const auto fits = [&](const Operand& operand) {
    double span = 0;
    for (size_t dim = 0; dim < pass.extents.size(); ++dim)
      span += std::abs(static_cast<double>(operand.strides[dim])) * (pass.extents[dim] - 1.0);
    return span < kLimit;
  };
  return pass.elements() < kLimit && std::all_of(pass.operands.begin(), pass.operands.end(), fits);
}

}  // namespace

Threading::Threading(const Pass& pass, const std::vector<size_t>& misalignments)
    : vector(vectorFor(pass, misalignments)),
      unroll(unrollFor(pass, vector)),
      isSmall(fitsInt(pass)) {
  const size_t last = pass.extents.size() - 1;
  for (const bool reduced : {false, true}) {
    keptRank = order.size();
    for (size_t dim = 0; dim < last; ++dim) {
      if (pass.reduced[dim] != reduced) continue;
      order.push_back(dim);
      (reduced ? reducedRows : keptRows) *= pass.extents[dim];
    }
  }
  order.push_back(last);

  const size_t vectors = partsOf(pass.extents[last], vector);
  const bool reducesCols = pass.reduced[last];
  // A thread has totals for one vector of columns.
  if (!pass.totals.empty() && !reducesCols && reducedRows == 1) unroll = 1;
  size_t threads = 256;
  if (last == 0) {
    // A short array is quickest when it is spread over all processors, but a short sum when one
    // block takes it, which then waits for no other.
    if (reducesCols && vectors <= 4096) threads = 1024;
    if (vectors < 1 << 18) unroll = std::min<size_t>(unroll, reducesCols ? 2 : 1);
    colThreads = threads;
  } else if (reducedRows > 1 && (!reducesCols || vectors <= 32)) {
    unrollsRows = true;
    const size_t sharing = powerOfTwoFrom(reducedRows / 32, 8);
    colThreads = powerOfTwoFrom(vectors, pass.crossesRows() ? 16 : threads / sharing);
  } else {
    // Two threads fill a sector of memory.
    const size_t least = std::max<size_t>(partsOf(vectors, unroll), vectors > 3 ? 2 : 1);
    colThreads = powerOfTwoFrom(least, pass.crossesRows() ? 16 : threads);
    unroll = std::min(unroll, partsOf(vectors, colThreads));
  }
  const size_t rowsOfThread = unrollsRows ? unroll : 1;
  reducedThreads = powerOfTwoFrom(partsOf(reducedRows, rowsOfThread), threads / colThreads);
  keptThreads = threads / colThreads / reducedThreads;

  colTiles = partsOf(vectors, colThreads * unroll / rowsOfThread);
  groups = partsOf(keptRows, keptThreads) * (reducesCols ? 1 : colTiles);
  steps = partsOf(reducedRows, reducedThreads * rowsOfThread) * (reducesCols ? colTiles : 1);
  for (const Operand& operand : pass.operands) {
    const size_t element = sizeOfValuType(operand.type);
    const size_t whole = operand.strides.back() == 1 ? vector * element : element;
    const bool aligned = whole <= 16 && isAligned(operand, misalignments[operand.buffer], whole);
    accessBytes.push_back(aligned ? whole : alignOfValueType(operand.type));
  }
}

size_t Threading::partsFor(size_t residentBlocks) const {
  if (steps <= 2 || groups > kMaxSplitGroups) return 1;
  // Where there is the work for it, several rounds of blocks even out the processors' speeds.
  const size_t rounds = std::clamp<size_t>(groups * steps / residentBlocks / 8, 1, 4);
  return std::clamp<size_t>(rounds * residentBlocks / groups, 1, steps);
}

}  // namespace paddle::map
