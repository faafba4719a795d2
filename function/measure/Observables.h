#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "paddle/function/measure/ObservableList.h"
#include "paddle/function/measure/PauliTerm.h"

namespace paddle {

/// A term within a tile. With j an element's number, it adds up
/// +-(re * Re p + im * Im p), for p = conj(tile[j ^ flips]) * tile[j].
struct TileTerm {
  double re;
  double im;
  /// The sign is the parity of the tile's first index in `outerSigns`, and of j in `signs`.
  uint64_t outerSigns;
  unsigned signs;
  unsigned flips;
  /// Which of the pass's sums it adds to. Terms come in the order of their slots.
  int slot;
};

struct PauliRecords;

/// Terms that one pass over the state serves. A tile's indices are its first one, exclusive-or any
/// combination of `basis`. So a term takes at most one dimension, however many qubits it flips.
struct PauliPass {
  static constexpr int kMaxTileBits = 12;
  static constexpr size_t kMaxSlots = 128;

  std::vector<uint64_t> basis;
  /// The highest bit of each of them. These are 0 in a tile's first index.
  uint64_t pivots = 0;
  std::vector<TileTerm> terms;
  /// For each slot, twice its observable's number, plus 1 if an earlier pass has begun that sum.
  std::vector<int64_t> targets;
  /// On each GPU that has used them.
  std::map<int, std::shared_ptr<PauliRecords>> onGpu;
};

/// Sums of Pauli strings, separated by commas: "Z0 Z1,0.5 X0 Y2 - 2 Z1".
class Observables {
 public:
  explicit Observables(std::string text);
  /// Some terms of one sum, which then has no text.
  explicit Observables(std::vector<PauliTerm> terms) : terms_(std::move(terms)) {}

  const std::string& text() const { return text_; }
  size_t count() const { return terms_.back().observable + 1; }
  const std::vector<PauliTerm>& terms() const { return terms_; }
  /// The mask of all that a term names.
  uint64_t qubits() const { return qubits_; }
  /// Made at first use.
  std::vector<PauliPass>& passes(int stateQubits);

 private:
  std::string text_;
  std::vector<PauliTerm> terms_;
  uint64_t qubits_ = 0;
  std::map<int, std::vector<PauliPass>> passes_;
};

/// Where a state has a qubit, or nothing if it leaves the qubit out for being 0. It may throw.
using QubitPlaces = std::function<std::optional<int>(size_t qubit)>;

/// The same observables, for such a state.
std::string renumberObservables(const std::string& text, const QubitPlaces& places);

}  // namespace paddle
