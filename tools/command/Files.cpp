#include "paddle/tools/command/Files.h"

#include <strings.h>

#include <algorithm>
#include <deque>
#include <filesystem>

#include "paddle/math/Fail.h"
#include "paddle/math/File.h"
#include "paddle/math/MatrixMarket.h"
#include "paddle/math/Npy.h"

namespace paddle {
namespace {

bool isNpy(const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension();
  if (strcasecmp(extension.c_str(), ".npy") == 0) return true;
  if (strcasecmp(extension.c_str(), ".mtx") == 0) return false;
  fail("cannot tell the format of {:?}: its name must end in .npy or .mtx", path);
}

ValueType floatType(size_t partBytes, bool complex) {
  if (partBytes == sizeof(double)) return complex ? VALUE_TYPE_COMPLEX128 : VALUE_TYPE_DOUBLE;
  if (complex) return VALUE_TYPE_COMPLEX64;
  return partBytes == sizeof(float) ? VALUE_TYPE_FLOAT : VALUE_TYPE_FLOAT16;
}

size_t countInfinities(const Array& array) {
  const Array host = array.hostContiguous();
  return visitType(host.valueType(), [&](auto zero) -> size_t {
    using Part = PartOf<decltype(zero)>;
    const auto* parts = static_cast<const Part*>(host.data());
    return std::count_if(parts, parts + host.size() * (kIsComplex<decltype(zero)> ? 2 : 1),
                         [](Part part) { return std::isinf(static_cast<double>(part)); });
  });
}

AnyArray converted(const std::string& path, const AnyArray& array, ValueType type) {
  const Array& values = valuesOf(array);
  if (values.valueType() == type) return array;
  const Array result = values.convert(type);
  if (countInfinities(result) > countInfinities(values)) {
    fail("{} has values too large for {}, the precision of the .npy files", path,
         valueTypeName(type));
  }
  return withValues(array, result);
}

}  // namespace

std::vector<AnyArray> readArrays(const std::vector<std::string>& paths) {
  std::vector<AnyArray> arrays;
  size_t npyPartBytes = 0;
  bool npyComplex = false;
  bool mtxComplex = false;
  for (const std::string& path : paths) {
    arrays.push_back(isNpy(path) ? AnyArray(readNpy(path)) : readMatrixMarket(path));
    const ValueType type = valuesOf(arrays.back()).valueType();
    (isNpy(path) ? npyComplex : mtxComplex) |= isComplexType(type);
    if (isNpy(path) && !isIntegerType(type)) {
      npyPartBytes = std::max(npyPartBytes, alignOfValueType(type));
    }
  }
  for (size_t i = 0; i < paths.size(); ++i) {
    const ValueType type = valuesOf(arrays[i]).valueType();
    if (!isNpy(paths[i])) {
      const size_t partBytes = npyPartBytes > 0 ? npyPartBytes : sizeof(double);
      arrays[i] = converted(paths[i], arrays[i], floatType(partBytes, npyComplex || mtxComplex));
    } else if (mtxComplex && !isIntegerType(type)) {
      arrays[i] = converted(paths[i], arrays[i], floatType(alignOfValueType(type), true));
    }
  }
  return arrays;
}

void checkFormatFits(const std::string& path, const AnyArray& array) {
  if (isNpy(path) && std::holds_alternative<SparseArray>(array)) {
    fail("cannot write a sparse matrix to {}; use .mtx", path);
  }
  if (!isNpy(path) && valuesOf(array).ndims() > 2) {
    fail("cannot write {} to {}; use .npy", valuesOf(array).toString(), path);
  }
}

void writeArrays(const std::vector<std::string>& paths, const std::vector<AnyArray>& arrays) {
  std::deque<OutputFile> files;
  for (size_t i = 0; i < paths.size(); ++i) {
    OutputFile& file = files.emplace_back(paths[i]);
    if (isNpy(paths[i])) {
      writeNpy(file.stream(), std::get<Array>(arrays[i]));
    } else {
      writeMatrixMarket(file.stream(), arrays[i]);
    }
    file.close();
  }
  for (OutputFile& file : files) file.commit();
}

}  // namespace paddle
