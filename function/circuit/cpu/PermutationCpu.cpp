#include "paddle/function/circuit/cpu/PermutationCpu.h"

#include "paddle/function/circuit/run/Permutation.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace {

// Calls `visit(place, index, parities)` for each amplitude of the tile, in Gray's order.
template <class Visit>
void forEachPlace(const PermutationTables& tables, uint64_t index, const Visit& visit) {
  uint32_t parities = tables.paritiesOf(index);
  for (uint32_t step = 0; step < bit(tables.tileBits); ++step) {
    if (step > 0) {
      index ^= tables.basis[lowestBit(step)];
      parities ^= tables.paritiesOfBasis[lowestBit(step)];
    }
    visit(step ^ step >> 1, static_cast<int64_t>(index), parities);
  }
}

}  // namespace

void permuteOnCpu(const PermutationPass& pass, const CircuitRun& run, int qubits,
                  Workspace& workspace) {
  const PermutationTables tables(pass);
  const int outerBits = qubits - tables.tileBits;
  visitTypeAmong<complex64, complex128>(run.type, [&](auto zero) {
    using T = decltype(zero);
    const Workspace::Reuse reuse(workspace);
    T* const copies = workspace.take<T>(omp_get_max_threads() * bit(tables.tileBits));
    const size_t tiles = loopCount(run.batch) << outerBits;
    parallelRanges(tiles, kParallelWork, [&](size_t begin, size_t end) {
      T* const copy = copies + (tiles > 1 ? omp_get_thread_num() : 0) * bit(tables.tileBits);
      for (size_t tile = begin; tile < end; ++tile) {
        T* const state = static_cast<T*>(run.state) + loopOffsets(run.batch, tile >> outerBits)[0];
        const uint64_t first = spreadBits(tile & lowBits(outerBits), tables.ownBits);
        forEachPlace(tables, first, [&](uint32_t place, int64_t index, uint32_t parities) {
          for (int at = 0; at < tables.moveCount; ++at) tables.moves[at].apply(parities, place);
          copy[place] = state[index * run.stride];
        });
        forEachPlace(tables, first, [&](uint32_t place, int64_t index, uint32_t /*parities*/) {
          state[index * run.stride] = copy[place];
        });
      }
    });
  });
}

}  // namespace paddle
