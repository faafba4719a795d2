#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <climits>
#include <numeric>

#include "paddle/math/base/Fail.h"
#include "paddle/math/io/File.h"
#include "paddle/math/io/MatrixMarket.h"
#include "paddle/math/io/WordReader.h"

namespace paddle {
namespace {

enum class Symmetry { kGeneral, kSymmetric, kSkew, kHermitian };

struct Header {
  bool coordinate = false;
  /// 0 for a pattern, 1 for real or integer, 2 for complex.
  size_t valueWords = 1;
  bool integer = false;
  /// SciPy's addition to the format.
  bool isUnsigned = false;
  Symmetry symmetry = Symmetry::kGeneral;
  size_t rows = 0;
  size_t cols = 0;
  /// Lines of data that must follow.
  size_t entries = 0;
  /// Lines that may follow as well, all or none: SciPy's older writer gives a complex
  /// skew-symmetric array its diagonal.
  size_t spareEntries = 0;
};

std::string lowered(std::string_view word) {
  std::string text(word.substr(0, 40));
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

size_t choose(std::string_view word, const char* what, const std::vector<std::string>& choices) {
  const auto found = std::find(choices.begin(), choices.end(), lowered(word));
  if (found == choices.end()) {
    fail("the {} {:?} is not one of: {}", what, lowered(word), fmt::join(choices, ", "));
  }
  return found - choices.begin();
}

void readBanner(WordReader& reader, Header& header) {
  const std::vector<std::string_view>& words = reader.words();
  const auto atBanner = [&] {
    return lowered(words[0]) == "%%matrixmarket" ||
           (lowered(words[0]) == "%matrixmarket" && words.size() == 5);
  };
  while (reader.next() && !atBanner() && words[0][0] == '%') {
  }
  if (words.size() < 5 || !atBanner()) {
    fail(
        "expected a first line such as \"%%MatrixMarket matrix coordinate real general\", in "
        "ASCII or UTF-8");
  }
  choose(words[1], "object", {"matrix"});
  header.coordinate = choose(words[2], "format", {"array", "coordinate"}) == 1;
  const size_t field = choose(
      words[3], "field", {"pattern", "real", "complex", "double", "integer", "unsigned-integer"});
  header.valueWords = field <= 2 ? field : 1;
  header.integer = field >= 4;
  header.isUnsigned = field == 5;
  header.symmetry = static_cast<Symmetry>(
      choose(words[4], "symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"}));
  if (header.valueWords == 0 && !header.coordinate) fail("an array file cannot be a pattern");
}

size_t readSize(const WordReader& reader, size_t word, const char* what) {
  const int64_t size = reader.integer(word, what);
  if (size < 0 || size >= INT_MAX) fail("{} {} is not from 0 to {}", what, size, INT_MAX - 1);
  return size;
}

Header readHeader(WordReader& reader) {
  Header header;
  readBanner(reader, header);
  if (!reader.next('%')) fail("the file ends before its size line");
  if (reader.words().size() != (header.coordinate ? 3U : 2U)) {
    fail("the size line must give {}, but has {} words",
         header.coordinate ? "rows, columns and entries" : "rows and columns",
         reader.words().size());
  }
  header.rows = readSize(reader, 0, "the row count");
  header.cols = readSize(reader, 1, "the column count");
  if (header.symmetry != Symmetry::kGeneral && header.rows != header.cols) {
    fail("a matrix with a symmetry must be square, but this is {} x {}", header.rows, header.cols);
  }
  if (header.coordinate) {
    header.entries = readSize(reader, 2, "the entry count");
  } else if (header.symmetry == Symmetry::kGeneral) {
    header.entries = header.rows * header.cols;
  } else {
    header.entries = header.rows * (header.rows + 1) / 2;
    if (header.symmetry == Symmetry::kSkew) header.entries -= header.rows;
    if (header.symmetry == Symmetry::kSkew && header.valueWords == 2)
      header.spareEntries = header.rows;
  }
  return header;
}

// Calls `take(value)` at each line of data. Callers grow their storage as lines arrive, so a header
// that claims too much costs no memory.
template <class T, class Take>
void readEntries(WordReader& reader, const Header& header, const Take& take) {
  const size_t first = header.coordinate ? 2 : 0;
  const auto refuseSurplus = [&] {
    fail("there are more entries than the header's {}", header.entries);
  };
  size_t count = 0;
  for (; reader.next('%'); ++count) {
    if (count == header.entries + header.spareEntries) refuseSurplus();
    if (reader.words().size() != first + header.valueWords) {
      fail("an entry of this file has {} numbers, but the line has {}", first + header.valueWords,
           reader.words().size());
    }
    const complex128 value(header.valueWords > 0 ? reader.number(first, "the value") : 1,
                           header.valueWords > 1 ? reader.number(first + 1, "the value") : 0);
    if (header.integer && value.real() != std::trunc(value.real())) {
      fail("the value {} is not an integer, as the header says it is", value.real());
    }
    if (header.isUnsigned && value.real() < 0)
      fail("the value {} is negative, but the header says that it is unsigned", value.real());
    // SciPy finds this symmetry where negation wraps around, and does not write at which width.
    if (header.isUnsigned && header.symmetry == Symmetry::kSkew && value != 0.0)
      fail("the unsigned value {} has no negative to mirror it; save the matrix as general",
           value.real());
    take(narrowValue<T>(value));
  }
  if (count < header.entries) {
    fail("the file is truncated: it ends after {} of the {} entries that its header claims", count,
         header.entries);
  }
  if (count > header.entries && count < header.entries + header.spareEntries) refuseSurplus();
}

template <class T>
T mirrored(T value, Symmetry symmetry) {
  if (symmetry == Symmetry::kSkew) return -value;
  return symmetry == Symmetry::kHermitian ? narrowValue<T>(std::conj(value)) : value;
}

void checkDiagonal(complex128 value, size_t index, Symmetry symmetry) {
  if (symmetry == Symmetry::kSkew && value != 0.0) {
    fail("a skew-symmetric matrix has zeros on its diagonal, but ({0}, {0}) is not", index + 1);
  }
  // Programs that compute such a matrix leave rounding there.
  if (symmetry == Symmetry::kHermitian &&
      std::abs(value.imag()) > 1e-5 * std::max(1.0, std::abs(value.real()))) {
    fail("a hermitian matrix has a real diagonal, but ({0}, {0}) is not real", index + 1);
  }
}

template <class T>
Array readDense(WordReader& reader, const Header& header) {
  std::vector<T> values;
  size_t column = 0;
  size_t nextDiagonal = 0;
  readEntries<T>(reader, header, [&](T value) {
    if (header.symmetry == Symmetry::kHermitian && values.size() == nextDiagonal) {
      checkDiagonal(value, column, header.symmetry);
      nextDiagonal += header.rows - column++;
    }
    values.push_back(value);
  });
  if (header.symmetry == Symmetry::kGeneral) {
    return Array::view(values.data(), {header.cols, header.rows}).transposed().to(Place::cpu());
  }
  const size_t n = header.rows;
  Array matrix(DataType<T>::value, {n, n});
  T* elements = matrix.data<T>();
  const bool hasDiagonal = header.symmetry != Symmetry::kSkew || values.size() > header.entries;
  auto value = values.begin();
  for (size_t col = 0; col < n; ++col) {
    elements[col * n + col] = hasDiagonal ? *value++ : T();
    checkDiagonal(elements[col * n + col], col, header.symmetry);
    for (size_t row = col + 1; row < n; ++row, ++value) {
      elements[row * n + col] = *value;
      elements[col * n + row] = mirrored(*value, header.symmetry);
    }
  }
  return matrix;
}

template <class T>
struct Entry {
  int row;
  int col;
  T value;
  uint64_t line : 63;
  uint64_t isMirror : 1;
};

int readIndex(const WordReader& reader, size_t word, const char* what, size_t extent) {
  const int64_t index = reader.integer(word, what);
  if (index < 1 || static_cast<size_t>(index) > extent) {
    fail("{} {} is out of range: it must be from 1 to {}", what, index, extent);
  }
  return static_cast<int>(index - 1);
}

template <class T>
SparseArray compress(std::vector<Entry<T>> entries, const Header& header) {
  std::stable_sort(entries.begin(), entries.end(), [](const Entry<T>& a, const Entry<T>& b) {
    return std::tie(a.row, a.col) < std::tie(b.row, b.col);
  });
  size_t nnz = 0;
  for (const Entry<T>& entry : entries) {
    Entry<T>* last = nnz > 0 ? &entries[nnz - 1] : nullptr;
    if (last == nullptr || last->row != entry.row || last->col != entry.col) {
      entries[nnz++] = entry;
    } else if (last->isMirror == entry.isMirror) {
      last->value += entry.value;
    } else {
      fail(
          "lines {0} and {1} give both ({2}, {3}) and ({3}, {2}), but a file with a symmetry "
          "holds only one of each pair; if it holds the whole matrix, call it general",
          uint64_t{last->line}, uint64_t{entry.line}, entry.row + 1, entry.col + 1);
    }
  }
  SparseArray matrix(DataType<T>::value, header.rows, header.cols, nnz, FLOAT_VALUE, SPARSE_CSR);
  int* offsets = matrix.rows();
  int* cols = matrix.cols();
  T* values = matrix.values().data<T>();
  for (size_t i = 0; i < nnz; ++i) {
    ++offsets[entries[i].row + 1];
    cols[i] = entries[i].col;
    values[i] = entries[i].value;
  }
  std::partial_sum(offsets, offsets + header.rows + 1, offsets);
  return matrix;
}

template <class T>
std::vector<Entry<T>> readCoordinates(WordReader& reader, const Header& header) {
  std::vector<Entry<T>> entries;
  readEntries<T>(reader, header, [&](T value) {
    const int row = readIndex(reader, 0, "the row index", header.rows);
    const int col = readIndex(reader, 1, "the column index", header.cols);
    if (row == col) checkDiagonal(value, row, header.symmetry);
    entries.push_back({row, col, value, reader.lineNumber(), false});
    if (row != col && header.symmetry != Symmetry::kGeneral) {
      entries.push_back({col, row, mirrored(value, header.symmetry), reader.lineNumber(), true});
    }
  });
  return entries;
}

}  // namespace

AnyArray readMatrixMarket(const std::string& path) {
  const std::unique_ptr<std::streambuf> source = openUnzipped(path);
  WordReader reader(*source);
  bool atLine = true;
  try {
    const Header header = readHeader(reader);
    const ValueType type = header.valueWords == 2 ? VALUE_TYPE_COMPLEX128 : VALUE_TYPE_DOUBLE;
    return visitTypeAmong<double, complex128>(type, [&](auto zero) -> AnyArray {
      using T = decltype(zero);
      if (!header.coordinate) return readDense<T>(reader, header);
      std::vector<Entry<T>> entries = readCoordinates<T>(reader, header);
      atLine = false;
      return compress(std::move(entries), header);
    });
  } catch (const Exception& error) {
    if (!atLine) fail("{}: {}", path, error.what());
    fail("{}: line {}: {}", path, std::max(reader.lineNumber(), size_t{1}), error.what());
  } catch (const std::bad_alloc&) {
    fail("{}: out of memory on the host at line {}", path, reader.lineNumber());
  }
}

}  // namespace paddle
