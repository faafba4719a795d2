#include "paddle/math/base/Fail.h"
#include "paddle/math/io/File.h"
#include "paddle/math/io/MatrixMarket.h"

namespace paddle {
namespace {

const char* fieldOf(ValueType type) {
  return isComplexType(type) ? "complex" : isIntegerType(type) ? "integer" : "real";
}

// fmt gives the fewest digits that read back as the same number.
template <class T>
std::string valueText(T value) {
  if constexpr (kIsComplex<T>) {
    return fmt::format("{} {}", value.real(), value.imag());
  } else {
    return fmt::format("{}", +value);
  }
}

void write(std::ostream& stream, const Array& array) {
  if (array.ndims() > 2) fail("a .mtx file holds a matrix, not {}; use .npy", array.toString());
  const size_t rows = array.ndims() == 2 ? array.shape()[0] : array.size();
  const size_t cols = array.ndims() == 2 ? array.shape()[1] : 1;
  stream << fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n",
                        fieldOf(array.valueType()), rows, cols);
  const Array byColumn = (array.ndims() == 2 ? array.transposed() : array).hostContiguous();
  visitType(array.valueType(), [&](auto zero) {
    const auto* values = byColumn.data<decltype(zero)>();
    for (size_t i = 0; i < byColumn.size(); ++i) stream << valueText(values[i]) << '\n';
  });
}

void write(std::ostream& stream, const SparseArray& matrix) {
  const SparseArray host = matrix.place().isGpu() ? matrix.to(Place::cpu()) : matrix;
  host.checkPattern();
  const bool hasValues = host.valueKind() == FLOAT_VALUE;
  const bool byRow = host.format() == SPARSE_CSR;
  stream << fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                        hasValues ? fieldOf(host.valueType()) : "pattern", host.shape()[0],
                        host.shape()[1], host.nnz());
  const int* offsets = host.offsets().data<int>();
  const int* indices = host.indices().data<int>();
  visitType(host.valueType(), [&](auto zero) {
    const auto* values = host.values().data<decltype(zero)>();
    for (int line = 0; line < static_cast<int>(host.offsets().size() - 1); ++line) {
      for (int entry = offsets[line]; entry < offsets[line + 1]; ++entry) {
        stream << fmt::format("{} {}{}\n", (byRow ? line : indices[entry]) + 1,
                              (byRow ? indices[entry] : line) + 1,
                              hasValues ? " " + valueText(values[entry]) : "");
      }
    }
  });
}

}  // namespace

void writeMatrixMarket(std::ostream& stream, const AnyArray& matrix) {
  std::visit([&](const auto& held) { write(stream, held); }, matrix);
}

void writeMatrixMarket(const std::string& path, const AnyArray& matrix) {
  OutputFile file(path);
  writeMatrixMarket(file.stream(), matrix);
  file.commit();
}

}  // namespace paddle
