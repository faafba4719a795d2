// The shape of an array or an argument.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <vector>

namespace paddle {

/// The extents of a tensor of any rank. A shape of more than 2^63 - 1 elements throws.
class TensorShape {
 public:
  /// Rank 0 and no elements, as in Paddle. `scalar()` has rank 0 and one.
  TensorShape() = default;
  /// The given rank, with every extent 1. Note that `TensorShape{n}` has rank 1.
  explicit TensorShape(size_t ndims);
  /// These extents, outermost first.
  ///@{
  TensorShape(std::initializer_list<size_t> dims);
  explicit TensorShape(std::vector<size_t> dims);
  ///@}

  /// Rank 0 and one element.
  static TensorShape scalar() { return TensorShape(std::vector<size_t>()); }

  /// The rank, which is the number of dimensions.
  size_t ndims() const { return dims_.size(); }
  /// The number of elements.
  size_t getElements() const { return elements_; }
  /// The extents, outermost first.
  const std::vector<size_t>& dims() const { return dims_; }
  /// One extent. Throws unless `dim` is below the rank.
  size_t operator[](size_t dim) const {
    if (dim >= dims_.size()) refuseDim(dim);
    return dims_[dim];
  }

  /// Changes one extent. Throws unless `dim` is below the rank.
  void setDim(size_t dim, size_t extent);
  /// Replaces all extents. The number of elements may change.
  void reshape(std::initializer_list<size_t> dims) { *this = TensorShape(dims); }

  /// Shapes are equal if their extents are, except that a default shape is no scalar.
  ///@{
  bool operator==(const TensorShape& other) const {
    return elements_ == other.elements_ && dims_ == other.dims_;
  }
  bool operator!=(const TensorShape& other) const { return !(*this == other); }
  ///@}

  /// Such as "(2, 3)".
  std::string toString() const;

 private:
  [[noreturn]] void refuseDim(size_t dim) const;

  std::vector<size_t> dims_;
  size_t elements_ = 0;
};

}  // namespace paddle
