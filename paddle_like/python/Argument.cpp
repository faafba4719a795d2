// Arrays in and out, through DLPack.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "paddle/math/Runtime.h"
#include "paddle/math/SparsePattern.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Machine.h"
#include "paddle/math/base/Parallel.h"
#include "paddle_like/python/Module.h"

namespace paddle::python {
namespace {

nb::dlpack::dtype dlpackType(ValueType type) {
  using Code = nb::dlpack::dtype_code;
  const Code code = isComplexType(type)           ? Code::Complex
                    : isUnsignedType(type)        ? Code::UInt
                    : type == VALUE_TYPE_BOOL     ? Code::Bool
                    : type == VALUE_TYPE_BFLOAT16 ? Code::Bfloat
                    : isIntegerType(type)         ? Code::Int
                                                  : Code::Float;
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(8 * sizeOfValuType(type)), 1};
}

[[noreturn]] void refuse(nb::handle source) {
  const nb::str type(nb::getattr(source, "dtype", nb::str("another type")));
  throw nb::type_error(
      fmt::format("cannot use an array of {}: it must be of float16, bfloat16, float32, float64, "
                  "complex64, complex128, integers or bool, in the "
                  "machine's byte order, with strides of whole elements",
                  type.c_str())
          .c_str());
}

Array narrowIndices(const Array& indices) {
  if (indices.valueType() != VALUE_TYPE_INT64)
    return indices.isContiguous() ? indices : indices.to(indices.place());
  std::vector<int32_t> narrow;
  narrow.reserve(indices.size());
  for (const int64_t index : indices.toVector<int64_t>()) {
    narrow.push_back(static_cast<int32_t>(index));
    if (narrow.back() != index)
      fail("a sparse matrix has the index {}, which does not fit 32 bits", index);
  }
  return Array::view(narrow.data(), indices.shape())
      .to(indices.size() > 0 ? indices.place() : Place::cpu());
}

Sparse sparse(std::pair<size_t, size_t> shape, bool byRow, nb::handle offsets, nb::handle indices,
              nb::handle values, int gpu, uintptr_t stream) {
  const DeviceScope scope(gpu, stream);
  Owners owners;
  const Array numbers = viewOf(values, false, owners);
  const SparseArray matrix(numbers.valueType(), shape.first, shape.second,
                           byRow ? SPARSE_CSR : SPARSE_CSC,
                           narrowIndices(viewOf(offsets, false, owners)),
                           narrowIndices(viewOf(indices, false, owners)), numbers);
  return {matrix, owners};
}

bool hasRepeats(Sparse& sparse, int gpu, uintptr_t stream) {
  const SparseArray& matrix = sparse.matrix;
  const auto search = [&] {
    const WithoutGil released;
    const DeviceScope scope(gpu, stream);
    if (matrix.checkedPattern()->lines(matrix.format()).canonical) return false;
    const std::vector<int> offsets = matrix.offsets().toVector<int>();
    std::vector<int> indices = matrix.indices().toVector<int>();
    for (size_t line = 0; line + 1 < offsets.size(); ++line) {
      const auto begin = indices.begin() + offsets[line];
      const auto end = indices.begin() + offsets[line + 1];
      std::sort(begin, end);
      if (std::adjacent_find(begin, end) != end) return true;
    }
    return false;
  };
  if (!sparse.repeats) sparse.repeats = search();
  return *sparse.repeats;
}

// Whether two arrays on the host have the same type, shape and bits.
bool equal(nb::handle first, nb::handle second) {
  Owners owners;
  const Array a = viewOf(first, false, owners);
  const Array b = viewOf(second, false, owners);
  if (a.valueType() != b.valueType() || a.shape() != b.shape()) return false;
  const WithoutGil released;
  const Array left = a.hostContiguous();
  const Array right = b.hostContiguous();
  std::atomic<bool> same = true;
  parallelRanges(a.bytes(), a.bytes() / 16, [&](size_t begin, size_t end) {
    if (begin < end && std::memcmp(static_cast<char*>(left.data()) + begin,
                                   static_cast<char*>(right.data()) + begin, end - begin) != 0)
      same = false;
  });
  return same;
}

// A copy between the host and `gpu`, on its default stream. It is complete on return.
nb::object transfer(nb::handle source, int gpu, bool toHost) {
  Owners owners;
  Array array = viewOf(source, false, owners);
  {
    const WithoutGil released;
    const DeviceScope scope(gpu, 0);
    array = array.to(toHost ? Place::cpu() : Place::gpu());
  }
  return exportArray(array);
}

// Later work on `second` waits for the work that `first` has now.
void orderStreams(int gpu, uintptr_t first, uintptr_t second) {
  if (first == second) return;
  const DeviceScope earlier(gpu, first);
  const std::shared_ptr<CUevent_st> event = runtime::createEvent();
  runtime::record(event.get(), Stream().handle());
  const DeviceScope later(gpu, second);
  runtime::wait(Stream().handle(), event.get());
}

nb::object allocate(const std::vector<size_t>& shape, const std::string& typeName, int gpu,
                    bool zeros) {
  const DeviceScope scope(gpu, 0);
  const auto* type = std::find_if(kValueTypes.begin(), kValueTypes.end(), [&](ValueType known) {
    return typeName == valueTypeName(known);
  });
  if (type == kValueTypes.end()) fail("there is no value type {:?}", typeName);
  const Array array(*type, TensorShape(shape), gpu < 0 ? Place::cpu() : Place::gpu());
  complex128 zero = 0;
  if (zeros) array.copyFrom(Array::view(&zero, *type, array.shape(), Strides(shape.size())));
  return exportArray(array);
}

}  // namespace

std::optional<Array> tryViewOf(nb::handle source, bool writable, Owners& owners) {
  nb::ndarray<nb::ro>& owner = owners.emplace_back();
  if (nb::ndarray<> output; writable && nb::try_cast(source, output, false)) {
    owner = nb::ndarray<nb::ro>(output);
  } else if (!nb::try_cast(source, owner, false)) {
    return std::nullopt;
  } else if (writable) {
    throw nb::value_error("an output is read-only");
  }
  const auto* type = std::find_if(kValueTypes.begin(), kValueTypes.end(), [&](ValueType known) {
    return dlpackType(known) == owner.dtype();
  });
  if (type == kValueTypes.end()) return std::nullopt;
  Array array = Array::view(
      const_cast<void*>(owner.data()), *type,
      TensorShape(std::vector<size_t>(owner.shape_ptr(), owner.shape_ptr() + owner.ndim())),
      Strides(owner.stride_ptr(), owner.stride_ptr() + owner.ndim()));
  const bool onHost = owner.device_type() == nb::device::cpu::value ||
                      owner.device_type() == nb::device::cuda_host::value;
  if (!onHost && array.size() > 0 && !array.place().isGpu()) {
    requireGpu();
    fail("{} is neither on the host nor on an NVIDIA GPU", array.toString());
  }
  return array;
}

Array viewOf(nb::handle source, bool writable, Owners& owners) {
  std::optional<Array> array = tryViewOf(source, writable, owners);
  if (!array) refuse(source);
  return *std::move(array);
}

nb::object exportArray(const Array& array, std::shared_ptr<const void> owner) {
  using Kept = std::pair<Array, std::shared_ptr<const void>>;
  const nb::capsule capsule(new Kept(array, std::move(owner)),
                            [](void* kept) noexcept { delete static_cast<Kept*>(kept); });
  return nb::cast(nb::ndarray<nb::array_api>(
      array.data(), array.ndims(), array.shape().dims().data(), capsule, array.strides().data(),
      dlpackType(array.valueType()),
      array.place().isGpu() ? nb::device::cuda::value : nb::device::cpu::value, array.place().id));
}

void bindArguments(nb::module_& module) {
  nb::class_<Sparse>(module, "Sparse").def("has_repeats", hasRepeats);
  module.def("check_writable", [](nb::handle source) {
    Owners owners;
    viewOf(source, true, owners);
  });
  module.def("type_of", [](nb::handle source) {
    Owners owners;
    return valueTypeName(viewOf(source, false, owners).valueType());
  });
  module.def("sparse", sparse);
  module.def("equal", equal);
  module.def("transfer", transfer, nb::call_guard<CallScope>());
  module.def("allocate", allocate);
  module.def("order_streams", orderStreams);
  module.def("is_capturing", [](int gpu, uintptr_t stream) {
    const DeviceScope scope(gpu, stream);
    return runtime::isCapturing(Stream().handle());
  });
  module.def("synchronize", [](int gpu, uintptr_t stream) {
    const WithoutGil released;
    const DeviceScope scope(gpu, stream);
    Stream().synchronize();
  });
}

}  // namespace paddle::python
