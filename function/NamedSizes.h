// The sizes of one call, under the names that its schema's statement of shapes gives them.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace paddle {

struct ShapeStatement;

/// For the statement "a: (..., m, n) -> out: (..., m)", the values of m and n, and the number of
/// items in the batch, which is what the dots stand for.
class NamedSizes {
 public:
  /// The most sizes that one statement may name.
  static constexpr size_t kMaxCount = 24;

  /// One size. Throws if the statement has no such name, or its value is not known yet.
  size_t operator[](std::string_view name) const;
  /// Whether the size is known yet. Throws if the statement has no such name.
  bool has(std::string_view name) const;
  /// The product of the extents that the dots stand for. It is 1 if there are none.
  size_t batch() const { return batch_; }

  /// For a SizeRule: says what a size must be. An argument in which it differs is refused.
  void set(std::string_view name, size_t value);

 private:
  friend class SizeBinder;
  static constexpr size_t kUnknown = static_cast<size_t>(-1);

  explicit NamedSizes(const ShapeStatement& shapes);
  size_t numberOf(std::string_view name) const;

  const ShapeStatement* shapes_;
  size_t batch_ = 1;
  std::array<size_t, kMaxCount> values_;
};

}  // namespace paddle
