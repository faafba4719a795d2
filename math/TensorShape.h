#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <vector>

namespace paddle {

/// The extents of a tensor of any rank.
class TensorShape {
 public:
  /// Rank 0 and no elements, as in Paddle. `scalar()` has rank 0 and one.
  TensorShape() = default;
  /// The given rank, with every extent 1. Note that `TensorShape{n}` has rank 1.
  explicit TensorShape(size_t ndims);
  TensorShape(std::initializer_list<size_t> dims);
  explicit TensorShape(std::vector<size_t> dims);
  static TensorShape scalar() { return TensorShape(std::vector<size_t>()); }

  size_t ndims() const { return dims_.size(); }
  size_t getElements() const { return elements_; }
  const std::vector<size_t>& dims() const { return dims_; }
  size_t operator[](size_t dim) const {
    if (dim >= dims_.size()) refuseDim(dim);
    return dims_[dim];
  }

  void setDim(size_t dim, size_t extent);
  void reshape(std::initializer_list<size_t> dims) { *this = TensorShape(dims); }

  bool operator==(const TensorShape& other) const {
    return elements_ == other.elements_ && dims_ == other.dims_;
  }
  bool operator!=(const TensorShape& other) const { return !(*this == other); }

  /// Such as "(2, 3)".
  std::string toString() const;

 private:
  [[noreturn]] void refuseDim(size_t dim) const;

  std::vector<size_t> dims_;
  size_t elements_ = 0;
};

}  // namespace paddle
