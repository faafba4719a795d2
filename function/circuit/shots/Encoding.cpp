#include <algorithm>
#include <cstring>
#include <map>

#include "paddle/function/circuit/DenseMatrix.h"
#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/function/circuit/shots/ShotTables.h"
#include "paddle/function/gates/GateOp.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

using dense::Matrix;

template <class Table>
int sizeOf(const Table& table) {
  if (table.size() > INT32_MAX) fail("the program is too long");
  return static_cast<int>(table.size());
}

// What most shots apply.
Matrix usualMatrixOf(const CircuitGate& gate) {
  const auto* channel = std::get_if<Channel>(&gate.action);
  if (channel == nullptr) return dense::ofAction(gate);
  const Matrix& first = channel->operators()[0];
  return channel->probabilities().empty()
             ? first
             : dense::scaled(first, 1 / std::sqrt(dense::meanOfDiagonal(dense::gram(first))));
}

struct Encoder {
  const Program& program;
  int tileBits;
  std::vector<ShotInstruction> instructions;
  std::vector<ShotPass> passes;
  std::vector<ShotBlock> blocks;
  std::vector<ShotGate> steps;
  std::vector<ShotSite> sites;
  Matrix numbers;
  std::vector<double> reals;
  std::vector<FormulaOp> formulas;
  /// Each channel's first operator and probability.
  std::map<const void*, std::pair<int, int>> channels;
  int mostOperators = 0;

  int add(const Matrix& matrix) {
    numbers.insert(numbers.end(), matrix.begin(), matrix.end());
    return sizeOf(numbers) - sizeOf(matrix);
  }

  int add(const Formula& formula) {
    formulas.insert(formulas.end(), formula.ops().begin(), formula.ops().end());
    return sizeOf(formulas);
  }

  static ShotGate gateOn(uint64_t tile, const std::vector<int>& targets, uint64_t controls,
                         int matrix) {
    const auto placeOf = [&](int qubit) { return countBits(tile & lowBits(qubit)); };
    ShotGate gate{sizeOf(targets), matrix, 0, static_cast<uint32_t>(controls & ~tile)};
    for (const int qubit : BitsOf(controls & tile)) gate.controls |= bit(placeOf(qubit));
    gate.fixed = gate.controls;
    for (int j = 0; j < std::min(gate.count, kMaxGateTargets); ++j)
      gate.fixed |= bit(gate.targets[j] = placeOf(targets[j]));
    return gate;
  }

  void addSite(const CircuitGate& gate, const Channel& channel) {
    const auto [entry, isNew] = channels.try_emplace(
        channel.identity(), sizeOf(numbers), channel.probabilities().empty() ? -1 : sizeOf(reals));
    if (isNew) {
      for (const Matrix& matrix : channel.operators()) add(matrix);
      reals.insert(reals.end(), channel.probabilities().begin(), channel.probabilities().end());
    }
    mostOperators = std::max(mostOperators, sizeOf(channel.operators()));
    sites.push_back({gateOn(~uint64_t{0}, gate.targets, 0, entry->second.first),
                     sizeOf(channel.operators()), entry->second.second, channel.sure(),
                     sizeOf(steps), -1, false});
  }

  void addBlock(const CircuitGate* first, const CircuitGate* end, uint64_t needed, uint64_t tile) {
    ShotBlock block{{}, sizeOf(steps), 0};
    const std::vector<int> qubits = listBits(needed);
    Matrix product = dense::identity(end - first > 1 ? sizeOf(qubits) : 0);
    int acting = 0;
    for (const CircuitGate* gate = first; gate != end; ++gate) {
      if (const auto* channel = std::get_if<Channel>(&gate->action)) addSite(*gate, *channel);
      const Matrix matrix = usualMatrixOf(*gate);
      ShotGate& step = steps.emplace_back();
      if (dense::distanceFromMultiple(matrix, 1) < 4e-16) continue;
      block.product = step = gateOn(tile, gate->targets, gate->controls, add(matrix));
      ++acting;
      if (end - first == 1) continue;
      std::vector<int> targets = gate->targets;
      for (int& target : targets) target = countBits(needed & lowBits(target));
      dense::apply(matrix, targets, gatherBits(gate->controls, qubits), product);
    }
    if (acting > 1) block.product = gateOn(tile, qubits, 0, add(product));
    block.endStep = sizeOf(steps);
    blocks.push_back(block);
  }

  // `fill` adds the pass's blocks.
  template <class Fill>
  void addPass(uint64_t tile, const Fill& fill) {
    ShotPass pass{static_cast<uint32_t>(tile), sizeOf(blocks), 0, sizeOf(sites), 0};
    fill();
    pass.endBlock = sizeOf(blocks);
    pass.endSite = sizeOf(sites);
    instructions.push_back({Instruction::kGates, sizeOf(passes)});
    passes.push_back(pass);
  }

  void addCircuit(const Circuit& circuit) {
    struct Run {
      const CircuitGate* first;
      const CircuitGate* end;
      uint64_t needed;
      bool isNarrow;
    };
    std::vector<Run> runs;
    for (const CircuitGate& gate : circuit.gates()) {
      const uint64_t qubits = qubitsOf(gate);
      if (!runs.empty() && runs.back().isNarrow && countBits(runs.back().needed | qubits) <= 2) {
        ++runs.back().end;
        runs.back().needed |= qubits;
      } else {
        const bool isNarrow = countBits(qubits) <= 2;
        runs.push_back({&gate, &gate + 1, isNarrow ? qubits : maskOf(gate.targets), isNarrow});
      }
    }
    const int size = std::min(tileBits, program.qubits);
    for (auto run = runs.begin(), end = run; run != runs.end();) {
      uint64_t tile = kLowTileQubits & lowBits(size);
      while (end != runs.end() && countBits(tile | end->needed) <= size) tile |= end++->needed;
      while (countBits(tile) < size) tile |= tile + 1;
      addPass(tile, [&] {
        for (; run != end; ++run) addBlock(run->first, run->end, run->needed, tile);
      });
    }
  }

  void addMeasurement(const Instruction& step) {
    const bool measures = step.kind == Instruction::kMeasure;
    addPass(0, [&] {
      sites.push_back({gateOn(~uint64_t{0}, {step.qubit}, 0, 0), 0, -1, 0, sizeOf(steps),
                       measures ? static_cast<int>(step.operand) : -1, step.inverted});
      blocks.push_back({{}, sizeOf(steps), sizeOf(steps) + 1});
      steps.emplace_back();
    });
  }

  void addClassical(const Instruction& step) {
    ShotInstruction own{step.kind, static_cast<int>(step.operand), static_cast<int>(step.target),
                        step.inverted ? 1 : 0, sizeOf(formulas)};
    if (step.kind == Instruction::kMeasure) own.target = step.qubit;
    if (step.kind == Instruction::kJumpUnless) own.end = add(program.conditions[step.operand]);
    if (step.kind == Instruction::kAssign) {
      const Assignment& assignment = program.assignments[step.operand];
      own.operand = static_cast<int>(assignment.first);
      own.span = static_cast<int>(assignment.span);
      own.middle = add(assignment.offset);
      own.end = add(assignment.value);
    }
    if (step.kind == Instruction::kMisread) {
      const Misread& misread = program.misreads[step.operand];
      for (const size_t place : misread.bits) formulas.push_back({FormulaOp::kBits, 1, place});
      own.count = sizeOf(misread.bits);
      own.target = sizeOf(reals);
      reals.insert(reals.end(), misread.probabilities.begin(), misread.probabilities.end());
    }
    instructions.push_back(own);
  }

  void run() {
    std::vector<int> starts;
    for (const Instruction& step : program.instructions) {
      starts.push_back(sizeOf(instructions));
      if (step.kind == Instruction::kGates) {
        addCircuit(program.circuits[step.operand]);
      } else if (step.kind == Instruction::kMeasure || step.kind == Instruction::kReset) {
        addMeasurement(step);
      } else {
        addClassical(step);
      }
    }
    starts.push_back(sizeOf(instructions));
    for (ShotInstruction& step : instructions) {
      if (step.kind >= Instruction::kJumpUnless) step.target = starts[step.target];
    }
    for (const Instruction& step : program.finalMeasurements) addClassical(step);
  }
};

}  // namespace

std::string obstacleToShots(const Program& program) {
  constexpr int kMaxQubits = 24;
  if (program.qubits > kMaxQubits) return fmt::format("more than {} qubits", kMaxQubits);
  if (program.start) return "a state to start from";
  if (!program.computedAngles.empty()) return "an angle that a shot computes";
  for (const Circuit& circuit : program.circuits) {
    if (evolves(circuit)) return "an evolution";
    for (const CircuitGate& gate : circuit.gates()) {
      if (gate.targets.size() > kMaxGateTargets) return "a Pauli rotation on more than 6 qubits";
    }
  }
  const bool isNarrow =
      std::all_of(program.conditions.begin(), program.conditions.end(),
                  [](const Formula& condition) { return condition.isNarrow(); }) &&
      std::all_of(
          program.assignments.begin(), program.assignments.end(),
          [](const Assignment& each) { return each.offset.isNarrow() && each.value.isNarrow(); });
  return isNarrow ? "" : "a classical value of more than 64 bits, or a very deep expression";
}

EncodedShots::EncodedShots(const Program& program, const std::vector<PauliTerm>& terms,
                           int tileBits) {
  Encoder encoder{program, tileBits};
  encoder.run();
  const int finals = sizeOf(program.finalMeasurements);
  counts_ = {program.qubits,
             std::min(tileBits, program.qubits),
             sizeOf(program.memory),
             sizeOf(encoder.instructions) - finals,
             finals,
             sizeOf(terms),
             terms.empty() ? 0 : static_cast<int>(terms.back().observable) + 1,
             encoder.mostOperators};
  const auto append = [&](const auto&... tables) {
    const auto one = [&](const auto& table) {
      const size_t size = table.size() * sizeof(table[0]);
      offsets_.push_back(bytes_.size());
      bytes_.resize(bytes_.size() + size / sizeof(Amplitude) + 1);
      if (size > 0) std::memcpy(&bytes_[offsets_.back()], table.data(), size);
    };
    (one(tables), ...);
  };
  append(encoder.instructions, encoder.passes, encoder.blocks, encoder.steps, encoder.sites,
         encoder.numbers, encoder.reals, encoder.formulas, terms, program.memory);
}

ShotTables EncodedShots::at(const void* address) const {
  ShotTables t = counts_;
  auto offset = offsets_.begin();
  const auto point = [&](auto&... tables) {
    ((tables = reinterpret_cast<std::remove_reference_t<decltype(tables)>>(
          static_cast<const Amplitude*>(address) + *offset++)),
     ...);
  };
  point(t.instructions, t.passes, t.blocks, t.steps, t.sites, t.numbers, t.reals, t.formulas,
        t.terms, t.memory);
  return t;
}

}  // namespace paddle
