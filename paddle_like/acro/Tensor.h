// Acrotensor's tensors, and their slices.
#pragma once

#include <vector>

#include "paddle_like/acro/Storage.h"

namespace acro {

/// A tensor of row-major doubles, whose contents start undefined. Copies share the memory.
class Tensor : public Storage<double> {
 public:
  /// Extents or indices, outermost first.
  using Ints = std::vector<int>;

  /// Has no storage until Init().
  Tensor() = default;
  /// Shares the memory and its state.
  ///@{
  Tensor(const Tensor&) = default;
  Tensor& operator=(const Tensor&) = default;
  ///@}

  virtual ~Tensor() = default;

  /// Allocates host memory, or borrows `hdata`. A `ddata` is borrowed too, and `ongpu` makes it the
  /// current copy. Throws if there is storage already, or an extent is not positive.
  ///@{
  void Init(const Ints& dims, double* hdata = nullptr, double* ddata = nullptr, bool ongpu = false);
  Tensor(const Ints& dims, double* hdata = nullptr, double* ddata = nullptr, bool ongpu = false) {
    Init(dims, hdata, ddata, ongpu);
  }
  ///@}

  /// The same, with the extents one by one. Each rank is spelled out, because a template would take
  /// a null pointer 0 for an extent.
  ///@{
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
  ///@}

  /// The number of dimensions.
  int GetRank() const { return static_cast<int>(dims_.size()); }
  /// One extent. Throws unless `dim` is below the rank.
  int GetDim(int dim) const { return dims_[checkedDim(dim)]; }
  /// The distance between neighbours in a dimension, in elements. It throws likewise.
  int GetStride(int dim) const { return strides_[checkedDim(dim)]; }

  /// An element's row-major position. The indices are not checked.
  ///@{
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
  ///@}

  /// An element of the host's copy, even if that is stale. The indices are not checked.
  ///@{
  double& operator()(const Ints& indices) const { return (*this)[GetRawIndex(indices)]; }
  template <class... Rest>
  double& operator()(int first, Rest... rest) const {
    return (*this)[GetRawIndex(first, rest...)];
  }
  ///@}

  /// Changes the extents, and moves no data. Throws unless they hold as many elements.
  ///@{
  void Reshape(const Ints& dims);
  template <class... Rest>
  void Reshape(int first, Rest... rest) {
    Reshape(Ints{first, static_cast<int>(rest)...});
  }
  ///@}

  /// Sets every element of the current copy.
  void Set(double value);
  /// Multiplies every element of the current copy.
  void Mult(double factor);
  /// Writes the extents, the strides and the host's copy to standard output.
  void Print() const;

  /// A multi-kernel launch need not write a scratch tensor, or its slices.
  void SetScratch(bool scratch = true) { shared().scratch = scratch; }
  /// What SetScratch() last set, or false.
  bool IsScratch() const { return IsInitialized() && shared().scratch; }

 protected:
  /// @cond
  void setDims(const Ints& dims);
  /// @endcond

 private:
  size_t checkedDim(int dim) const;

  Ints dims_;
  Ints strides_;
};

/// The dimensions of a tensor that remain after some leading indices. Its state is the whole
/// parent's.
class SliceTensor : public Tensor {
 public:
  /// Has no storage until SliceInit().
  SliceTensor() = default;
  /// Shares the part of `parent` at these leading indices. Throws if one is out of range, or no
  /// dimension remains.
  ///@{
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
  ///@}
};

}  // namespace acro
