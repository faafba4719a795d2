#include "paddle_like/acro/Tensor.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <climits>
#include <iostream>

#include "paddle/function/Function.h"
#include "paddle/math/base/Fail.h"

namespace acro {
namespace {

using paddle::Array;
using paddle::fail;

int sizeOf(const Tensor::Ints& dims) {
  if (dims.empty()) fail("a tensor needs at least one extent");
  int size = 1;
  for (const int extent : dims) {
    if (extent <= 0) fail("the extents ({}) must all be positive", fmt::join(dims, ", "));
    if (__builtin_mul_overflow(size, extent, &size))
      fail("the extents ({}) pass the limit of {} elements", fmt::join(dims, ", "), INT_MAX);
  }
  return size;
}

Array scalarBeside(const Array& array, double value) {
  return Array::of<double>({1}, {value}).to(array.place());
}

}  // namespace

void Tensor::Init(const Ints& dims, double* hdata, double* ddata, bool ongpu) {
  allocate(sizeOf(dims), hdata, ddata, ongpu);
  setDims(dims);
}

void Tensor::setDims(const Ints& dims) {
  dims_ = dims;
  strides_.assign(dims.size(), 1);
  for (size_t dim = dims.size() - 1; dim > 0; --dim) strides_[dim - 1] = strides_[dim] * dims[dim];
}

size_t Tensor::checkedDim(int dim) const {
  if (dim < 0 || dim >= GetRank()) fail("a tensor of rank {} has no dimension {}", GetRank(), dim);
  return dim;
}

void Tensor::Reshape(const Ints& dims) {
  if (sizeOf(dims) != GetSize())
    fail("Reshape: the extents ({}) do not hold the tensor's {} elements", fmt::join(dims, ", "),
         GetSize());
  setDims(dims);
}

void Tensor::Set(double value) {
  const Array own = array(IsOnGPU() && isCudaReady());
  const Array source = scalarBeside(own, value);
  own.copyFrom(Array::view(source.data<double>(), own.shape(), {0}));
}

void Tensor::Mult(double factor) {
  const Array own = array(IsOnGPU() && isCudaReady());
  if (!own.place().isGpu()) {
    std::for_each_n(own.data<double>(), own.size(), [&](double& value) { value *= factor; });
    return;
  }
  const auto function = paddle::FunctionBase::funcRegistrar_.createByType("Contract-GPU");
  function->init(paddle::FuncConfig().set("expr", "i,i->i"));
  function->calc(paddle::argsOf({own, scalarBeside(own, factor)}), paddle::argsOf({own}));
}

void Tensor::Print() const {
  std::cout << fmt::format("Dims: {}\nStrides: {}\n{}\n", fmt::join(dims_, " "),
                           fmt::join(strides_, " "),
                           fmt::join(GetData(), GetData() + GetSize(), " "));
}

void SliceTensor::SliceInit(const Tensor& parent, const Ints& leading) {
  const auto taken = static_cast<int>(leading.size());
  if (!parent.IsInitialized()) fail("SliceInit: the parent is not initialised");
  if (taken >= parent.GetRank())
    fail("SliceInit: {} indices leave no dimension of a parent of rank {}", taken,
         parent.GetRank());
  Ints dims;
  for (int dim = 0; dim < parent.GetRank(); ++dim) {
    if (dim >= taken) {
      dims.push_back(parent.GetDim(dim));
    } else if (leading[dim] < 0 || leading[dim] >= parent.GetDim(dim)) {
      fail("SliceInit: the index {} is out of range for dimension {}, of extent {}", leading[dim],
           dim, parent.GetDim(dim));
    }
  }
  viewPart(parent, parent.GetRawIndex(leading), sizeOf(dims));
  setDims(dims);
}

}  // namespace acro
