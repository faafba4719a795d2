#include "paddle/math/SparseArray.h"

#include <algorithm>
#include <atomic>
#include <climits>
#include <utility>

#include "paddle/math/SparsePattern.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

size_t offsetCount(size_t height, size_t width, size_t nnz, SparseFormat format) {
  if (std::max({height, width, nnz}) >= INT_MAX) {
    fail("a sparse matrix of {} x {} with {} entries is too large: each must be below {}", height,
         width, nnz, INT_MAX);
  }
  return (format == SPARSE_CSR ? height : width) + 1;
}

Array zeroIndices(size_t count, Place place) {
  Array indices(VALUE_TYPE_INT32, {count});
  std::fill_n(indices.data<int>(), count, 0);
  return place.isGpu() ? indices.to(place) : indices;
}

void checkPart(const char* name, const Array& part, ValueType type, size_t count) {
  if (part.valueType() != type || part.shape() != TensorShape{count} || !part.isContiguous()) {
    fail("a sparse matrix's {} must be contiguous {} ({}), but are {}{}", name, valueTypeName(type),
         count, part.isContiguous() ? "" : "strided ", part.toString());
  }
}

}  // namespace

// It has no lock, which a fork could leave held. So a pattern that is forgotten while a thread may
// be copying its pointer stays until the next one is forgotten.
struct SparseArray::Cache {
 public:
  using Pattern = std::shared_ptr<const SparsePattern>;

  // The child of a fork may count readers that it does not have.
  ~Cache() {
    readers_ = 0;
    forget();
  }

  template <class Make>
  Pattern get(const Make& make) {
    const Reader reader(readers_);
    return madeOnce(current_, [&] { return Entry{make()}; }).pattern;
  }

  void forget() {
    Entry* unused = retired_.exchange(nullptr);
    if (Entry* last = current_.exchange(nullptr)) {
      last->next = unused;
      unused = last;
    }
    const bool inUse = readers_ > 0;
    while (unused != nullptr) {
      Entry* entry = std::exchange(unused, unused->next);
      inUse ? retire(entry) : delete entry;
    }
  }

 private:
  struct Entry {
    Pattern pattern;
    Entry* next = nullptr;
  };

  struct Reader {
    explicit Reader(std::atomic<int>& readers) : count(readers) { ++count; }
    ~Reader() { --count; }

    std::atomic<int>& count;
  };

  void retire(Entry* entry) {
    entry->next = retired_.load();
    while (!retired_.compare_exchange_weak(entry->next, entry)) {
    }
  }

  std::atomic<Entry*> current_{nullptr};
  std::atomic<Entry*> retired_{nullptr};
  std::atomic<int> readers_{0};
};

SparseArray::SparseArray(ValueType type, size_t height, size_t width, size_t nnz,
                         SparseValueType valueKind, SparseFormat format, Place place)
    : shape_{height, width},
      format_(format),
      valueKind_(valueKind),
      offsets_(zeroIndices(offsetCount(height, width, nnz, format), place)),
      indices_(zeroIndices(nnz, place)),
      values_(valueKind == NO_VALUE ? Array::view(nullptr, type, {nnz})
                                    : Array(type, {nnz}, place)),
      cache_(std::make_shared<Cache>()) {}

SparseArray::SparseArray(ValueType type, size_t height, size_t width, SparseFormat format,
                         Array offsets, Array indices, std::optional<Array> values)
    : shape_{height, width},
      format_(format),
      valueKind_(values ? FLOAT_VALUE : NO_VALUE),
      offsets_(std::move(offsets)),
      indices_(std::move(indices)),
      values_(values ? *std::move(values) : Array::view(nullptr, type, {nnz()})),
      cache_(std::make_shared<Cache>()) {
  checkPart("offsets", offsets_, VALUE_TYPE_INT32, offsetCount(height, width, nnz(), format));
  checkPart("indices", indices_, VALUE_TYPE_INT32, nnz());
  checkPart("values", values_, type, nnz());
}

SparseArray SparseArray::view(void* values, ValueType type, int* rows, int* cols, size_t height,
                              size_t width, size_t nnz, SparseValueType valueKind,
                              SparseFormat format) {
  const bool byRow = format == SPARSE_CSR;
  std::optional<Array> valueView;
  if (valueKind == FLOAT_VALUE) valueView = Array::view(values, type, {nnz});
  SparseArray matrix(type, height, width, format,
                     Array::view(byRow ? rows : cols, {offsetCount(height, width, nnz, format)}),
                     Array::view(byRow ? cols : rows, {nnz}), std::move(valueView));
  matrix.cache_ = nullptr;
  return matrix;
}

std::string SparseArray::toString() const {
  return fmt::format("{} {} {} with {} entries{}", valueTypeName(valueType()), shape_.toString(),
                     sparseFormatName(format_), nnz(),
                     valueKind_ == NO_VALUE ? " and no values" : "");
}

std::shared_ptr<const SparsePattern> SparseArray::checkedPattern() const {
  const auto check = [this] {
    return std::make_shared<const SparsePattern>(offsets_, indices_, lineLength(), format_);
  };
  return cache_ ? cache_->get(check) : check();
}

void SparseArray::checkPattern() const {
  const SparsePattern checked(offsets_, indices_, lineLength(), format_);
}

void SparseArray::patternChanged() const {
  if (cache_) cache_->forget();
}

void SparseArray::prepareCopy(const SparseArray& source) const {
  if (shape_ != source.shape_ || nnz() != source.nnz() || format_ != source.format_ ||
      valueKind_ != source.valueKind_ || valueType() != source.valueType()) {
    fail("cannot copy {} to {}", source.toString(), toString());
  }
  patternChanged();
}

void SparseArray::copyFrom(const SparseArray& source) const {
  prepareCopy(source);
  offsets_.copyFrom(source.offsets_);
  indices_.copyFrom(source.indices_);
  if (valueKind_ == FLOAT_VALUE) values_.copyFrom(source.values_);
}

void SparseArray::copyFrom(const SparseArray& source, Stream stream) const {
  prepareCopy(source);
  offsets_.copyFrom(source.offsets_, stream);
  indices_.copyFrom(source.indices_, stream);
  if (valueKind_ == FLOAT_VALUE) values_.copyFrom(source.values_, stream);
}

SparseArray SparseArray::to(Place place) const {
  std::optional<Array> values;
  if (valueKind_ == FLOAT_VALUE) values = values_.to(place);
  return {valueType(),        shape_[0],          shape_[1], format_,
          offsets_.to(place), indices_.to(place), values};
}

Array SparseArray::toDense() const {
  if (place().isGpu()) return to(Place::cpu()).toDense();
  checkPattern();
  Array dense(valueType(), shape_);
  const Strides steps = (format_ == SPARSE_CSR ? dense : dense.transposed()).strides();
  const int* offsets = offsets_.data<int>();
  const int* indices = indices_.data<int>();
  visitType(valueType(), [&](auto zero) {
    using T = decltype(zero);
    T* elements = dense.data<T>();
    const T* values = values_.data<T>();
    std::fill_n(elements, dense.size(), zero);
    for (int line = 0; line < static_cast<int>(offsets_.size() - 1); ++line) {
      for (int entry = offsets[line]; entry < offsets[line + 1]; ++entry) {
        T& element = elements[line * steps[0] + indices[entry] * steps[1]];
        element = T(element + (valueKind_ == NO_VALUE ? T(1) : values[entry]));
      }
    }
  });
  return dense;
}

}  // namespace paddle
