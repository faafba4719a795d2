// A pass in the form that the tensor cores run: as rounds, each of which multiplies the tile by one
// 8 x 8 matrix. A round costs the same whatever its matrix, and about as much as an exchange
// between two stages. It needs no CUDA.
#pragma once

#include <optional>

#include "paddle/function/circuit/DenseMatrix.h"
#include "paddle/function/circuit/plan/Plan.h"

namespace paddle {

constexpr int kRoundTargets = 3;
/// Besides its targets, a round leaves this many of the tile's positions to a thread's own
/// amplitudes. No term reads those, so that a thread works the terms out only once.
constexpr int kRoundSpares = 3;
/// One launch must hold a whole round.
constexpr size_t kMostRoundTerms = 256;
/// A smaller pass is over before its rounds could be found.
constexpr int kLeastQubitsForRounds = 22;
/// Rounds halve the time of matrices. On other gates they need this many to repay being found.
constexpr int kLeastQubitsForAnyRounds = 26;

struct Round {
  /// Phases that come before the matrix, and read positions other than its targets.
  std::vector<Term> terms;
  /// Positions, ascending.
  std::vector<int> targets;
  dense::Matrix matrix;
};

/// Empty if the pass would take more than `most` rounds, or has an operation that no round can
/// hold: one with a bound angle or a parity, or a matrix on more than three bits with its controls.
/// It is also empty if a round would have too many terms.
std::optional<std::vector<Round>> roundsOf(const Plan& plan, const TilePass& pass, size_t most);

/// For a pass in complex128: its rounds if they are worth making and take less time than its
/// stages, and else none.
std::vector<Round> fasterRounds(const Plan& plan, const TilePass& pass);

}  // namespace paddle
