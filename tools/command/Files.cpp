#include "paddle/tools/command/Files.h"

#include <algorithm>
#include <deque>
#include <optional>

#include "paddle/math/base/Fail.h"
#include "paddle/math/io/File.h"
#include "paddle/math/io/MatrixMarket.h"
#include "paddle/math/io/Npy.h"

namespace paddle {
namespace {

enum class Format { kNpy, kMtx, kCompressedMtx };

Format formatOf(const std::string& path) {
  if (hasExtension(path, ".npy")) return Format::kNpy;
  if (hasExtension(path, ".mtx")) return Format::kMtx;
  if (hasExtension(path, ".mtx.gz")) return Format::kCompressedMtx;
  fail("cannot tell the format of {:?}: its name must end in .npy or .mtx, or be a .mtx.gz", path);
}

bool isNpy(const std::string& path) { return formatOf(path) == Format::kNpy; }

bool isSparse(const AnyArray& array) { return std::holds_alternative<SparseArray>(array); }

ValueType complexTypeFor(ValueType type) {
  return partTypeOf(type) == VALUE_TYPE_DOUBLE ? VALUE_TYPE_COMPLEX128 : VALUE_TYPE_COMPLEX64;
}

// The narrowest that holds the values of two real floating-point types.
ValueType widerType(ValueType a, ValueType b) {
  if (a == b) return a;
  return a == VALUE_TYPE_DOUBLE || b == VALUE_TYPE_DOUBLE ? VALUE_TYPE_DOUBLE : VALUE_TYPE_FLOAT;
}

struct Extremes {
  size_t infinities = 0;
  size_t zeros = 0;
};

Extremes countExtremes(const Array& array) {
  const Array host = array.hostContiguous();
  Extremes counts;
  visitType(host.valueType(), [&](auto zero) {
    using T = decltype(zero);
    const auto* parts = static_cast<const PartOf<T>*>(host.data());
    for (size_t i = 0; i < host.size(); ++i) {
      const auto real = static_cast<double>(*parts++);
      const double imaginary = kIsComplex<T> ? static_cast<double>(*parts++) : 0;
      counts.infinities += (std::isinf(real) ? 1 : 0) + (std::isinf(imaginary) ? 1 : 0);
      counts.zeros += real == 0 && imaginary == 0 ? 1 : 0;
    }
  });
  return counts;
}

AnyArray converted(const std::string& path, const AnyArray& array, ValueType type) {
  const Array& values = valuesOf(array);
  if (values.valueType() == type) return array;
  const Array result = values.convert(type);
  const Extremes before = countExtremes(values);
  const Extremes after = countExtremes(result);
  if (after.infinities > before.infinities || after.zeros > before.zeros) {
    fail("{} has values too {} for {}, the precision of the .npy files; save those in float64",
         path, after.infinities > before.infinities ? "large" : "small", valueTypeName(type));
  }
  return withValues(array, result);
}

// Empty unless T holds every value. From 2^53 on, reading may have rounded.
template <class T>
std::optional<Array> exactly(const Array& values) {
  Array integers(DataType<T>::value, values.shape());
  T* next = integers.data<T>();
  for (const double value : values.toVector<double>()) {
    if (value != std::trunc(value) || std::abs(value) >= 0x1p53) return std::nullopt;
    *next = static_cast<T>(static_cast<int64_t>(value));
    if (static_cast<double>(*next++) != value) return std::nullopt;
  }
  return integers;
}

// In the first of the input's types that holds every value.
AnyArray asIntegers(const std::string& path, const AnyArray& array, const ArgSchema& input) {
  const Array& values = valuesOf(array);
  for (const ValueType type : input.types) {
    if (isComplexType(values.valueType())) break;
    const std::optional<Array> integers =
        visitTypeAmong<bool, uint8_t, uint16_t, uint32_t, uint64_t, int8_t, int16_t, int32_t,
                       int64_t>(type, [&](auto zero) { return exactly<decltype(zero)>(values); });
    if (integers) return withValues(array, *integers);
  }
  fail("{} has values that the input {} cannot hold, since it is {}", path, input.name,
       typeNames(input.types));
}

bool takesOnlyIntegers(const ArgSchema& input) {
  return !input.types.empty() && std::all_of(input.types.begin(), input.types.end(), isIntegerType);
}

}  // namespace

std::vector<AnyArray> readArrays(const Paths& paths, const std::vector<ArgSchema>& inputs,
                                 size_t inputCount) {
  std::vector<AnyArray> arrays;
  std::optional<ValueType> npyPartType;
  bool npyComplex = false;
  bool mtxComplex = false;
  for (const std::string& path : paths) {
    arrays.push_back(isNpy(path) ? AnyArray(readNpy(path)) : readMatrixMarket(path));
    const ValueType type = valuesOf(arrays.back()).valueType();
    (isNpy(path) ? npyComplex : mtxComplex) |= isComplexType(type);
    if (isNpy(path) && !isIntegerType(type))
      npyPartType = widerType(partTypeOf(type), npyPartType.value_or(partTypeOf(type)));
  }
  for (size_t i = 0; i < paths.size(); ++i) {
    const ValueType type = valuesOf(arrays[i]).valueType();
    // The last input may repeat.
    const ArgSchema* input = i < inputCount ? &inputs[std::min(i, inputs.size() - 1)] : nullptr;
    if (!isNpy(paths[i]) && input != nullptr && takesOnlyIntegers(*input)) {
      arrays[i] = asIntegers(paths[i], arrays[i], *input);
    } else if (!isNpy(paths[i])) {
      const ValueType part = npyPartType.value_or(VALUE_TYPE_DOUBLE);
      arrays[i] =
          converted(paths[i], arrays[i], npyComplex || mtxComplex ? complexTypeFor(part) : part);
    } else if (mtxComplex && !isIntegerType(type)) {
      arrays[i] = converted(paths[i], arrays[i], complexTypeFor(type));
    }
  }
  return arrays;
}

void checkTargets(const Paths& targets, const Paths& kept) {
  for (auto target = targets.begin(); target != targets.end(); ++target) {
    for (const std::string& input : kept) {
      if (isSameFile(*target, input)) fail("writing {} would replace the input {}", *target, input);
    }
    for (auto other = targets.begin(); other != target; ++other) {
      if (isSameFile(*target, *other)) fail("the outputs {} and {} are one file", *other, *target);
    }
    const OutputFile trial(*target);
    if (isSameFile(*target, "/proc/self/fd/1") || isSameFile(*target, "/proc/self/fd/2"))
      fail("writing {} would replace what the command prints, which goes there too", *target);
  }
}

void checkResultFits(const std::string& target, const AnyArray& result, const Paths& sources,
                     const std::vector<AnyArray>& arrays) {
  if (isNpy(target) && isSparse(result))
    fail("cannot write a sparse matrix to {}; use .mtx", target);
  if (!isNpy(target) && valuesOf(result).ndims() > 2) {
    fail("cannot write {} to {}; use .npy", valuesOf(result).toString(), target);
  }
  for (size_t i = 0; i < sources.size(); ++i) {
    if (!isSameFile(target, sources[i])) continue;
    if (formatOf(target) != formatOf(sources[i]))
      fail("writing {} would replace the input {} with another format", target, sources[i]);
    if (isSparse(result) != isSparse(arrays[i])) {
      fail("writing {} would replace the {} input {} with a {} result", target,
           isSparse(result) ? "dense" : "sparse", sources[i],
           isSparse(result) ? "sparse" : "dense");
    }
    const Array& before = valuesOf(arrays[i]);
    const Array& after = valuesOf(result);
    if (before.valueType() != after.valueType() || before.ndims() != after.ndims()) {
      fail("writing {} would replace the input {}, which is {}, with {}", target, sources[i],
           before.toString(), after.toString());
    }
  }
}

void writeArrays(const Paths& paths, const std::vector<AnyArray>& arrays) {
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
