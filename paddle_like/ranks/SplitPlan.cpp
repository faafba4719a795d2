#include <fmt/format.h>

#include <cmath>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/plan/Planner.h"
#include "paddle/math/base/Bits.h"
#include "paddle_like/ranks/SplitState.h"
#include "paddle_like/simulator/Split.h"

namespace paddle {

std::string describeSplit(const Program& program, int ranks, ValueType type,
                          const Geometry& geometry) {
  Placement placement(program.qubits, lowestBit(ranks));
  const Circuit blank = withoutGates(program.circuits.empty() ? Circuit() : program.circuits[0],
                                     placement.localCount);
  const double pieceBytes = std::ldexp(sizeOfValuType(type), placement.localCount);
  std::string text;
  const auto describe = [&](const char* title, const std::vector<RankStage>& stages) {
    size_t passes = 0;
    size_t exchanges = 0;
    double sent = 0;
    std::string lines;
    for (const RankStage& stage : stages) {
      if (const auto pairs = static_cast<int>(stage.exchange.size()); pairs > 0) {
        const double bytes = pieceBytes * shareSent(stage.exchange);
        lines += fmt::format("  exchange {} qubits: {:.0f} bytes\n", pairs, bytes);
        ++exchanges;
        sent += bytes;
      }
      // The last rank runs every gate with a global control.
      const size_t own =
          planCircuit(circuitOfRank(stage, blank, ranks - 1), geometry).passes.size();
      if (own > 0) lines += fmt::format("  {} gates in {} passes\n", stage.gates.size(), own);
      passes += own;
    }
    text += fmt::format("{}: {} passes, {} exchanges, {:.0f} bytes sent by each rank\n{}", title,
                        passes, exchanges, sent, lines);
  };
  std::vector<RankStage> all;
  for (const Circuit& circuit : program.circuits) {
    for (RankStage& stage : stageCircuit(circuit, placement, all.empty()))
      all.push_back(std::move(stage));
  }
  describe(
      program.dynamic ? "the gates of all branches, for each history of measurements" : "the gates",
      all);
  describe("the final reordering, for shots, top and state", restoreOrder(placement));
  return text;
}

}  // namespace paddle
