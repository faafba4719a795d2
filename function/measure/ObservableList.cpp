#include "paddle/function/measure/ObservableList.h"

#include <algorithm>
#include <climits>
#include <nlohmann/json.hpp>
#include <numeric>
#include <tuple>

#include "paddle/function/SavedType.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

using nlohmann::json;

SparseArray matrixOf(const std::vector<int>& offsets, const std::vector<int>& columns,
                     const std::vector<complex128>& values) {
  const size_t side = std::max<size_t>(offsets.size(), 1) - 1;
  return {VALUE_TYPE_COMPLEX128,
          side,
          side,
          SPARSE_CSR,
          Array::of({offsets.size()}, offsets),
          Array::of({columns.size()}, columns),
          Array::of({values.size()}, values)};
}

// An entry of a matrix A, or of its conjugate transpose.
struct Entry {
  int row;
  int column;
  bool mirrored;
  complex128 value;
};

std::vector<Entry> sortedEntries(const SparseArray& matrix) {
  matrix.checkPattern();
  const std::vector<int> offsets = matrix.offsets().toVector<int>();
  const std::vector<int> indices = matrix.indices().toVector<int>();
  const std::vector<complex128> values =
      matrix.valueKind() == NO_VALUE
          ? std::vector<complex128>(indices.size(), 1)
          : matrix.values().convert(VALUE_TYPE_COMPLEX128).toVector<complex128>();
  const bool byRow = matrix.format() == SPARSE_CSR;
  std::vector<Entry> entries;
  entries.reserve(2 * indices.size());
  for (int line = 0; line + size_t{1} < offsets.size(); ++line) {
    for (int at = offsets[line]; at < offsets[line + 1]; ++at) {
      const int row = byRow ? line : indices[at];
      const int column = byRow ? indices[at] : line;
      entries.push_back({row, column, false, values[at]});
      entries.push_back({column, row, true, std::conj(values[at])});
    }
  }
  std::stable_sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    return std::tie(a.row, a.column) < std::tie(b.row, b.column);
  });
  return entries;
}

// The mean of the matrix and its conjugate transpose, which has the same real expectation values.
SparseArray hermitianPart(const SparseArray& matrix) {
  const size_t side = matrix.shape()[0];
  if (matrix.shape()[1] != side || countBits(side) != 1)
    fail("an observable's matrix must be 2^n by 2^n, but is {}", matrix.toString());
  if (matrix.nnz() > INT_MAX / 2)
    fail("an observable's matrix has {} entries, but may have {}", matrix.nnz(), INT_MAX / 2);
  const std::vector<Entry> entries = sortedEntries(matrix);
  double largest = 0;
  for (const Entry& entry : entries) largest = std::max(largest, std::abs(entry.value));
  const bool isWide = alignOfValueType(matrix.valueType()) == sizeof(double);
  const double rounding = (isWide ? 1e-12 : 1e-6) * largest;

  std::vector<int> offsets(side + 1);
  std::vector<int> columns;
  std::vector<complex128> values;
  for (auto entry = entries.begin(); entry != entries.end();) {
    const Entry& first = *entry;
    complex128 own;
    complex128 mirrored;
    for (; entry != entries.end() && entry->row == first.row && entry->column == first.column;
         ++entry)
      (entry->mirrored ? mirrored : own) += entry->value;
    if (!(std::abs(own - mirrored) <= rounding) || !std::isfinite(std::abs(own))) {
      fail("an observable's matrix must be finite and Hermitian, but is not at ({}, {})", first.row,
           first.column);
    }
    ++offsets[first.row + 1];
    columns.push_back(first.column);
    values.push_back(0.5 * own + 0.5 * mirrored);
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return matrixOf(offsets, columns, values);
}

// One object for each observable.
json save(const ConfigValue& value) {
  const std::optional<ObservableList> list = value.as<ObservableList>();
  if (!list) return nullptr;
  json saved = json::array();
  for (size_t begin = 0; saved.size() < list->size();) {
    const size_t end = list->text().find(',', begin);
    saved.push_back({{"paulis", list->text().substr(begin, end - begin)}});
    begin = end + 1;
  }
  for (const auto& [observable, entries] : list->matrices()) {
    saved[observable]["offsets"] = entries.offsets().toVector<int>();
    saved[observable]["columns"] = entries.indices().toVector<int>();
    saved[observable]["values"] = saveNumbers(entries.values().toVector<complex128>());
  }
  return saved;
}

void load(const json& saved, int /*format*/, const std::string& key, FuncConfig& config) {
  ObservableList list;
  for (const json& one : saved) {
    const std::string paulis = one.at("paulis");
    if (one.contains("offsets")) {
      list.add(matrixOf(one["offsets"], one.at("columns"), loadNumbers(one.at("values"))), paulis);
    } else {
      list.add(paulis);
    }
  }
  config.set(key, list);
}

}  // namespace

ObservableList& ObservableList::add(const std::string& sums) {
  if (sums.empty()) return *this;
  if (data_.use_count() > 1) data_ = std::make_shared<Data>(*data_);
  data_->text += data_->size > 0 ? "," + sums : sums;
  data_->size += 1 + std::count(sums.begin(), sums.end(), ',');
  return *this;
}

ObservableList& ObservableList::add(const SparseArray& matrix, const std::string& sum) {
  if (sum.empty() || sum.find(',') != std::string::npos)
    fail("a matrix goes with one sum of Pauli strings, not {:?}", sum);
  Matrix added{size(), hermitianPart(matrix)};
  add(sum).data_->matrices.push_back(std::move(added));
  return *this;
}

SavedType savedObservables() { return {"observables", save, load}; }

}  // namespace paddle
