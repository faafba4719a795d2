#include "paddle/math/SparsePattern.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

// A pattern's two arrays, where the host can read them.
struct HostLines {
  HostLines(const Array& offsetArray, const Array& indexArray)
      : offsetCopy(offsetArray.hostContiguous()),
        indexCopy(indexArray.hostContiguous()),
        offsets(offsetCopy.data<int>()),
        indices(indexCopy.data<int>()),
        count(static_cast<int>(offsetCopy.size() - 1)),
        entries(static_cast<int>(indexCopy.size())) {}

  Array offsetCopy;
  Array indexCopy;
  const int* offsets;
  const int* indices;
  int count;
  int entries;
};

void checkLines(const HostLines& lines, size_t lineLength, SparseFormat format) {
  const char* line = format == SPARSE_CSR ? "row" : "column";
  const char* index = format == SPARSE_CSR ? "column" : "row";
  if (lines.offsets[0] != 0 || lines.offsets[lines.count] != lines.entries) {
    fail("the {} offsets must run from 0 to nnz = {}, but run from {} to {}", line, lines.entries,
         lines.offsets[0], lines.offsets[lines.count]);
  }
  for (int i = 0; i < lines.count; ++i) {
    if (lines.offsets[i] > lines.offsets[i + 1]) {
      fail("the {0} offsets must not fall, but {0} {1} runs from {2} to {3}", line, i,
           lines.offsets[i], lines.offsets[i + 1]);
    }
  }
  for (int entry = 0; entry < lines.entries; ++entry) {
    if (lines.indices[entry] < 0 || static_cast<size_t>(lines.indices[entry]) >= lineLength) {
      const int* next = std::upper_bound(lines.offsets, lines.offsets + lines.count, entry);
      fail("entry {0}, in {1} {2}, has the {3} index {4}, out of range for {5} {3}s", entry, line,
           next - lines.offsets - 1, index, lines.indices[entry], lineLength);
    }
  }
}

Array placed(const Array& host, Place place) { return place.isGpu() ? host.to(place) : host; }

void analyse(const HostLines& host, SparseLines& lines) {
  std::vector<int> pieces;
  std::vector<int> firstPieces = {0};
  lines.canonical = true;
  for (int i = 0; i < host.count; ++i) {
    const int* begin = host.indices + host.offsets[i];
    const int* end = host.indices + host.offsets[i + 1];
    if (end - begin > SparseLines::kPiece) {
      for (int64_t entry = host.offsets[i]; entry < host.offsets[i + 1];
           entry += SparseLines::kPiece)
        pieces.insert(pieces.end(), {i, static_cast<int>(entry)});
      firstPieces.push_back(static_cast<int>(pieces.size() / 2));
    }
    if (std::adjacent_find(begin, end, std::greater_equal<>()) != end) lines.canonical = false;
  }
  if (pieces.empty()) return;
  lines.pieces = Array::view(pieces.data(), {pieces.size()}).to(lines.offsets.place());
  lines.firstPieces =
      Array::view(firstPieces.data(), {firstPieces.size()}).to(lines.offsets.place());
}

// A counting sort by index. It is stable, so every run sums a line's entries in the same order.
SparseLines transpose(const SparseLines& stored, size_t lineLength) {
  const HostLines from(stored.offsets, stored.indices);
  const Array offsets(VALUE_TYPE_INT32, {lineLength + 1});
  const Array indices(VALUE_TYPE_INT32, stored.indices.shape());
  const Array positions(VALUE_TYPE_INT32, stored.indices.shape());
  int* ends = offsets.data<int>();
  int* toIndices = indices.data<int>();
  int* toPositions = positions.data<int>();
  std::fill_n(ends, offsets.size(), 0);
  for (int entry = 0; entry < from.entries; ++entry) ++ends[from.indices[entry]];
  std::partial_sum(ends, ends + offsets.size(), ends);
  // Filling each line from its end leaves its start behind.
  for (int line = from.count; line-- > 0;) {
    for (int entry = from.offsets[line + 1]; entry-- > from.offsets[line];) {
      const int slot = --ends[from.indices[entry]];
      toIndices[slot] = line;
      toPositions[slot] = entry;
    }
  }
  const Place place = stored.offsets.place();
  SparseLines lines;
  lines.offsets = placed(offsets, place);
  lines.indices = placed(indices, place);
  lines.positions = placed(positions, place);
  analyse(HostLines(offsets, indices), lines);
  return lines;
}

}  // namespace

SparsePattern::SparsePattern(const Array& offsets, const Array& indices, size_t lineLength,
                             SparseFormat format)
    : format_(format), lineLength_(lineLength) {
  const HostLines host(offsets, indices);
  checkLines(host, lineLength, format);
  stored_.offsets = offsets;
  stored_.indices = indices;
  analyse(host, stored_);
}

SparsePattern::~SparsePattern() { delete transposed_.load(); }

const SparseLines& SparsePattern::lines(SparseFormat format) const {
  if (format == format_) return stored_;
  return madeOnce(transposed_, [this] { return transpose(stored_, lineLength_); });
}

}  // namespace paddle
