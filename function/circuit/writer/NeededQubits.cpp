#include <algorithm>
#include <set>
#include <unordered_set>

#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/writer/Listing.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

bool readsQubit(const Instruction& step) {
  return step.kind == Instruction::kMeasure || step.kind == Instruction::kReset;
}

bool has(const Listing& listing, Instruction::Kind kind) {
  return std::any_of(listing.instructions.begin(), listing.instructions.end(),
                     [&](const Instruction& step) { return step.kind == kind; });
}

const WireTable& tableOf(const std::vector<WireTable>& tables, size_t gate) {
  return *std::prev(std::partition_point(tables.begin(), tables.end(), [&](const WireTable& table) {
    return table.firstGate <= gate;
  }));
}

// Marks the gates in the past light cone of the measurements and the observed qubits. All others
// preserve the trace, and so change no result.
std::vector<bool> lightCone(const Listing& listing, const std::vector<WireTable>& tables,
                            const std::vector<size_t>& observed) {
  std::unordered_set<size_t> live(observed.begin(), observed.end());
  std::vector<bool> needed(listing.gates.size());
  const auto visit = [&](size_t gate) {
    const std::vector<size_t>& qubits = tableOf(tables, gate).qubits;
    const uint64_t wires = qubitsOf(listing.gates[gate]);
    for (const int wire : BitsOf(wires))
      needed[gate] = needed[gate] || live.count(qubits[wire]) > 0;
    for (const int wire : BitsOf(needed[gate] ? wires : 0)) live.insert(qubits[wire]);
  };
  // In a loop, a gate also comes before those above it.
  size_t before = 0;
  do {
    before = live.size();
    for (auto step = listing.instructions.rbegin(); step != listing.instructions.rend(); ++step) {
      if (step->kind == Instruction::kMeasure) live.insert(step->qubit);
      if (step->kind != Instruction::kGates) continue;
      for (size_t gate = step->target; gate-- > step->operand;) visit(gate);
    }
  } while (live.size() > before && has(listing, Instruction::kLoop));
  return needed;
}

void dropGates(Listing& listing, const std::vector<bool>& needed) {
  std::vector<CircuitGate> kept;
  for (Instruction& step : listing.instructions) {
    if (step.kind != Instruction::kGates) continue;
    const size_t first = kept.size();
    for (size_t gate = step.operand; gate < step.target; ++gate) {
      if (needed[gate]) kept.push_back(std::move(listing.gates[gate]));
    }
    step = {Instruction::kGates, first, 0, kept.size()};
  }
  listing.gates = std::move(kept);
}

bool mayPrune(const Listing& listing, const std::vector<WireTable>& tables, size_t declared,
              const Reading& reading) {
  if (reading.needsState || reading.lowest >= declared) return false;
  // Shots of a circuit without measurements read every qubit, as long as that costs little.
  constexpr size_t kFewQubits = 16;
  const bool readsAll = reading.samples && tables[0].qubits.size() <= kFewQubits;
  if (!has(listing, Instruction::kMeasure) && (readsAll || reading.observed.empty())) return false;
  return reading.noise != nullptr ||
         std::any_of(listing.gates.begin(), listing.gates.end(), [](const CircuitGate& gate) {
           return std::holds_alternative<Channel>(gate.action);
         });
}

}  // namespace

void keepNeededQubits(Listing& listing, const std::vector<WireTable>& tables, size_t declared,
                      const Reading& reading) {
  const size_t lowest = std::min(reading.lowest, declared);
  if (lowest > Circuit::kMaxQubits)
    fail("the result needs {} qubits, but the limit is {}", lowest, Circuit::kMaxQubits);
  std::set<size_t> kept;
  for (size_t qubit = 0; qubit < lowest; ++qubit) kept.insert(qubit);
  if (listing.start) kept.insert(listing.start->qubits.begin(), listing.start->qubits.end());
  const bool prunes = mayPrune(listing, tables, declared, reading);
  const std::vector<bool> needed =
      prunes ? lightCone(listing, tables, reading.observed) : std::vector<bool>();
  for (size_t gate = 0; gate < needed.size(); ++gate) {
    for (const int wire : BitsOf(needed[gate] ? qubitsOf(listing.gates[gate]) : 0))
      kept.insert(tableOf(tables, gate).qubits[wire]);
  }
  if (!prunes) {
    for (const WireTable& table : tables) kept.insert(table.qubits.begin(), table.qubits.end());
  }

  // One idle qubit, which stays 0, is measured and reset in the place of all the others.
  std::optional<int> idle;
  for (Instruction& step : listing.instructions) {
    if (!readsQubit(step) || kept.count(step.qubit) > 0) continue;
    if (prunes && step.kind == Instruction::kReset) {
      step = {};
    } else {
      step.qubit = *(idle = idle.value_or(step.qubit));
    }
  }
  if (idle) kept.insert(*idle);
  if (kept.size() > Circuit::kMaxQubits)
    fail("gates act on more than {} qubits, which is the limit", Circuit::kMaxQubits);

  std::vector<size_t> labels(kept.begin(), kept.end());
  const auto placeOf = [&](size_t qubit) {
    return static_cast<int>(std::lower_bound(labels.begin(), labels.end(), qubit) - labels.begin());
  };
  for (size_t at = 0; at < tables.size(); ++at) {
    std::vector<int> places;
    for (const size_t qubit : tables[at].qubits) places.push_back(placeOf(qubit));
    const size_t end = at + 1 < tables.size() ? tables[at + 1].firstGate : listing.gates.size();
    for (size_t number = tables[at].firstGate; number < end; ++number) {
      CircuitGate& gate = listing.gates[number];
      uint64_t controls = 0;
      for (const int wire : BitsOf(gate.controls)) controls |= bit(places[wire]);
      for (int& target : gate.targets) target = places[target];
      gate.controls = controls;
    }
  }
  if (std::find(needed.begin(), needed.end(), false) != needed.end()) {
    dropGates(listing, needed);
    listing.onlyObserved = reading.observed;
  }
  for (Instruction& step : listing.instructions) {
    if (readsQubit(step)) step.qubit = placeOf(step.qubit);
  }
  if (listing.start) {
    for (int& qubit : listing.start->qubits) qubit = placeOf(qubit);
  }
  listing.qubits = static_cast<int>(labels.size());
  if (labels.size() < declared) listing.labels = QubitLabels{declared, std::move(labels)};
}

}  // namespace paddle
