#pragma once

#include <vector>

#include "paddle_like/acro/Storage.h"

namespace acro {

/// Row-major doubles, whose contents start undefined.
class Tensor : public Storage<double> {
 public:
  using Ints = std::vector<int>;

  Tensor() = default;
  Tensor(const Tensor&) = default;
  Tensor& operator=(const Tensor&) = default;
  virtual ~Tensor() = default;

  /// Allocates host memory, or borrows `hdata`. A `ddata` is borrowed too.
  void Init(const Ints& dims, double* hdata = nullptr, double* ddata = nullptr, bool ongpu = false);
  Tensor(const Ints& dims, double* hdata = nullptr, double* ddata = nullptr, bool ongpu = false) {
    Init(dims, hdata, ddata, ongpu);
  }

  // Each rank is spelled out, because a template would take a null pointer 0 for an extent.
  Tensor(int d0, double* hdata = nullptr, double* ddata = nullptr, bool ongpu = false) {
    Init(d0, hdata, ddata, ongpu);
  }
  Tensor(int d0, int d1, double* hdata = nullptr, double* ddata = nullptr, bool ongpu = false) {
    Init(d0, d1, hdata, ddata, ongpu);
  }
  Tensor(int d0, int d1, int d2, double* hdata = nullptr, double* ddata = nullptr,
         bool ongpu = false) {
    Init(d0, d1, d2, hdata, ddata, ongpu);
  }
  Tensor(int d0, int d1, int d2, int d3, double* hdata = nullptr, double* ddata = nullptr,
         bool ongpu = false) {
    Init(d0, d1, d2, d3, hdata, ddata, ongpu);
  }
  Tensor(int d0, int d1, int d2, int d3, int d4, double* hdata = nullptr, double* ddata = nullptr,
         bool ongpu = false) {
    Init(d0, d1, d2, d3, d4, hdata, ddata, ongpu);
  }
  Tensor(int d0, int d1, int d2, int d3, int d4, int d5, double* hdata = nullptr,
         double* ddata = nullptr, bool ongpu = false) {
    Init(d0, d1, d2, d3, d4, d5, hdata, ddata, ongpu);
  }
  Tensor(int d0, int d1, int d2, int d3, int d4, int d5, int d6, double* hdata = nullptr,
         double* ddata = nullptr, bool ongpu = false) {
    Init(d0, d1, d2, d3, d4, d5, d6, hdata, ddata, ongpu);
  }
  Tensor(int d0, int d1, int d2, int d3, int d4, int d5, int d6, int d7, double* hdata = nullptr,
         double* ddata = nullptr, bool ongpu = false) {
    Init(d0, d1, d2, d3, d4, d5, d6, d7, hdata, ddata, ongpu);
  }
  Tensor(int d0, int d1, int d2, int d3, int d4, int d5, int d6, int d7, int d8,
         double* hdata = nullptr, double* ddata = nullptr, bool ongpu = false) {
    Init(d0, d1, d2, d3, d4, d5, d6, d7, d8, hdata, ddata, ongpu);
  }
  void Init(int d0, double* hdata = nullptr, double* ddata = nullptr, bool ongpu = false) {
    Init(Ints{d0}, hdata, ddata, ongpu);
  }
  void Init(int d0, int d1, double* hdata = nullptr, double* ddata = nullptr, bool ongpu = false) {
    Init(Ints{d0, d1}, hdata, ddata, ongpu);
  }
  void Init(int d0, int d1, int d2, double* hdata = nullptr, double* ddata = nullptr,
            bool ongpu = false) {
    Init(Ints{d0, d1, d2}, hdata, ddata, ongpu);
  }
  void Init(int d0, int d1, int d2, int d3, double* hdata = nullptr, double* ddata = nullptr,
            bool ongpu = false) {
    Init(Ints{d0, d1, d2, d3}, hdata, ddata, ongpu);
  }
  void Init(int d0, int d1, int d2, int d3, int d4, double* hdata = nullptr,
            double* ddata = nullptr, bool ongpu = false) {
    Init(Ints{d0, d1, d2, d3, d4}, hdata, ddata, ongpu);
  }
  void Init(int d0, int d1, int d2, int d3, int d4, int d5, double* hdata = nullptr,
            double* ddata = nullptr, bool ongpu = false) {
    Init(Ints{d0, d1, d2, d3, d4, d5}, hdata, ddata, ongpu);
  }
  void Init(int d0, int d1, int d2, int d3, int d4, int d5, int d6, double* hdata = nullptr,
            double* ddata = nullptr, bool ongpu = false) {
    Init(Ints{d0, d1, d2, d3, d4, d5, d6}, hdata, ddata, ongpu);
  }
  void Init(int d0, int d1, int d2, int d3, int d4, int d5, int d6, int d7, double* hdata = nullptr,
            double* ddata = nullptr, bool ongpu = false) {
    Init(Ints{d0, d1, d2, d3, d4, d5, d6, d7}, hdata, ddata, ongpu);
  }
  void Init(int d0, int d1, int d2, int d3, int d4, int d5, int d6, int d7, int d8,
            double* hdata = nullptr, double* ddata = nullptr, bool ongpu = false) {
    Init(Ints{d0, d1, d2, d3, d4, d5, d6, d7, d8}, hdata, ddata, ongpu);
  }

  int GetRank() const { return static_cast<int>(dims_.size()); }
  int GetDim(int dim) const { return dims_[checkedDim(dim)]; }
  int GetStride(int dim) const { return strides_[checkedDim(dim)]; }

  int GetRawIndex(const Ints& indices) const {
    int flat = 0;
    for (size_t dim = 0; dim < indices.size(); ++dim) flat += indices[dim] * strides_[dim];
    return flat;
  }
  template <class... Rest>
  int GetRawIndex(int first, Rest... rest) const {
    const int* stride = strides_.data();
    int flat = first * *stride;
    ((flat += static_cast<int>(rest) * *++stride), ...);
    return flat;
  }

  /// In the host's copy, even if that is stale.
  double& operator()(const Ints& indices) const { return (*this)[GetRawIndex(indices)]; }
  template <class... Rest>
  double& operator()(int first, Rest... rest) const {
    return (*this)[GetRawIndex(first, rest...)];
  }

  void Reshape(const Ints& dims);
  template <class... Rest>
  void Reshape(int first, Rest... rest) {
    Reshape(Ints{first, static_cast<int>(rest)...});
  }

  /// These two change only the current copy.
  void Set(double value);
  void Mult(double factor);
  void Print() const;

  /// A multi-kernel launch need not write a scratch tensor, or its slices.
  void SetScratch(bool scratch = true) { shared().scratch = scratch; }
  bool IsScratch() const { return IsInitialized() && shared().scratch; }

 protected:
  void setDims(const Ints& dims);

 private:
  size_t checkedDim(int dim) const;

  Ints dims_;
  Ints strides_;
};

/// The dimensions of a tensor that remain after some leading indices. Its state is the whole
/// parent's.
class SliceTensor : public Tensor {
 public:
  SliceTensor() = default;
  SliceTensor(const Tensor& parent, const Ints& leading) { SliceInit(parent, leading); }
  template <class... Rest>
  SliceTensor(const Tensor& parent, int first, Rest... rest) {
    SliceInit(parent, first, rest...);
  }

  void SliceInit(const Tensor& parent, const Ints& leading);
  template <class... Rest>
  void SliceInit(const Tensor& parent, int first, Rest... rest) {
    SliceInit(parent, Ints{first, static_cast<int>(rest)...});
  }
};

}  // namespace acro
