#include <array>
#include <list>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/shots/ShotTables.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

struct Group {
  uint64_t qubits = 0;
  std::vector<const CircuitGate*> gates;
};

// A gate joins the last group on its qubits, if that is one narrow group for all of them. Gates on
// one qubit that have no such group wait for the next.
std::list<Group> groupsOf(const Circuit& circuit) {
  std::list<Group> groups;
  std::array<Group*, Circuit::kMaxQubits> last{};
  std::array<Group, Circuit::kMaxQubits> waiting;
  const auto release = [&](int qubit, Group& into) {
    into.gates.insert(into.gates.end(), waiting[qubit].gates.begin(), waiting[qubit].gates.end());
    waiting[qubit].gates.clear();
  };
  for (const CircuitGate& gate : circuit.gates()) {
    const uint64_t qubits = qubitsOf(gate);
    if (qubits == 0) continue;
    Group* open = last[lowestBit(qubits)];
    for (const int qubit : BitsOf(qubits)) open = last[qubit] == open ? open : nullptr;
    if (open != nullptr) {
      open->gates.push_back(&gate);
    } else if (countBits(qubits) == 1) {
      waiting[lowestBit(qubits)].gates.push_back(&gate);
    } else {
      Group& group = groups.emplace_back(Group{qubits});
      for (const int qubit : BitsOf(qubits)) {
        release(qubit, group);
        last[qubit] = countBits(qubits) == 2 ? &group : nullptr;
      }
      group.gates.push_back(&gate);
    }
  }
  for (int qubit = 0; qubit < circuit.qubits(); ++qubit) {
    if (!waiting[qubit].gates.empty()) release(qubit, groups.emplace_back(Group{bit(qubit)}));
  }
  return groups;
}

}  // namespace

Circuit orderedForShots(const Circuit& circuit) {
  constexpr int kLookAhead = 2048;
  Circuit ordered(circuit.qubits());
  ordered.reserve(circuit.gates().size());
  for (std::list<Group> groups = groupsOf(circuit); !groups.empty();) {
    uint64_t tile = kLowTileQubits;
    uint64_t blocked = 0;
    int skipped = 0;
    for (auto group = groups.begin(); group != groups.end() && skipped < kLookAhead;) {
      const bool fits = group == groups.begin() && tile == kLowTileQubits;
      if (!fits &&
          ((group->qubits & blocked) != 0 || countBits(tile | group->qubits) > kGpuTileBits)) {
        blocked |= group++->qubits;
        ++skipped;
        continue;
      }
      tile |= group->qubits;
      for (const CircuitGate* gate : group->gates) ordered.add(*gate);
      group = groups.erase(group);
    }
  }
  return ordered;
}

}  // namespace paddle
