// Long runs of flips, such as adders and oracles, as passes that only move amplitudes.
#pragma once

#include "paddle/function/circuit/plan/Fusion.h"
#include "paddle/function/circuit/plan/Geometry.h"

namespace paddle {

/// X and CX move nothing here. They change an affine map over GF(2) from the stored index to the
/// wires' values, and that map is undone at the end. Only a flip with several controls takes room
/// in a tile. Each of the flips may have at most `kMaxParities` controls.
std::vector<PermutationPass> permutationOf(const std::vector<Step>& flips, int qubits,
                                           const Geometry& geometry);

/// Gives each run of flips passes of its own, if those cost less than the tiles that it would need.
void separatePermutations(FusedCircuit& fused, const Geometry& geometry, bool fromZeros);

}  // namespace paddle
