#include "paddle/function/circuit/plan/Describe.h"

#include <fmt/ranges.h>

#include <cmath>

#include "paddle/function/circuit/Match.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

std::string listed(const std::vector<int>& bits) { return fmt::to_string(fmt::join(bits, ",")); }
std::string listed(uint64_t mask) { return listed(listBits(mask)); }
std::string where(uint64_t mask) { return mask == 0 ? "" : " if " + listed(mask); }

std::string byParity(uint64_t parity) { return ", turned by the parity of " + listed(parity); }

std::string valueOf(complex128 factor, int angle) {
  if (angle >= 0) return fmt::format("e^(i x{})", angle);
  constexpr double kRounding = 1e-12;
  if (std::abs(factor.imag()) < kRounding) return fmt::format("{:.3g}", factor.real());
  if (std::abs(factor.real()) < kRounding) return fmt::format("{:.3g}i", factor.imag());
  return fmt::format("{:.3g}{:+.3g}i", factor.real(), factor.imag());
}

std::string lineOf(const Step& step) {
  const std::string on = " on " + listed(step.targets);
  uint64_t controls = step.controls;
  const std::string what = match(
      step.action,
      [](const PhaseStep& phase) { return "phase " + valueOf(phase.factor, phase.angle); },
      [&](const RotationStep& rotation) {
        return fmt::format("rotation by x{}{}", rotation.angle, on);
      },
      [&](const SingleStep&) { return "2x2" + on; }, [&](const PairStep&) { return "4x4" + on; },
      [&](const ParityStep& odd) {
        controls &= ~odd.parity;
        return "phase " + valueOf(odd.phase.factor, odd.phase.angle) + byParity(odd.parity);
      },
      [&](const FlipStep&) { return "flip" + on; },
      [&](const DenseStep&) { return "matrix" + on; });
  return what + where(controls) + "\n";
}

std::string textOf(const PhaseFactor& factor) {
  std::string text = ", f = " + valueOf(factor.constant, -1);
  for (const Term& term : factor.terms)
    text += fmt::format(" * ({}{})", valueOf(term.factor, term.angle), where(term.mask));
  return text;
}

std::string textOf(const BlockOp& blockOp, const std::vector<int>& block) {
  const auto on = [&](unsigned targets) { return " on " + listed(scatterBits(targets, block)); };
  return match(
      blockOp,
      [&](const PhaseOp& op) {
        return "phase" + where(scatterBits(op.mask, block)) + textOf(op.factor);
      },
      [&](const ShearOp& op) {
        return "shear " + valueOf(op.tangent, -1) + on(op.target) + textOf(op.factor);
      },
      [&](const ScaledShearOp& op) {
        std::string text =
            fmt::format("shear {}{}, between {} and {}", valueOf(op.tangent, -1), on(op.target),
                        valueOf(op.before, -1), valueOf(op.after, -1));
        if (op.signs != 0) text += byParity(op.signs);
        if (op.partners != 0) text += ", after CZ with " + listed(scatterBits(op.partners, block));
        return text;
      },
      [&](const RotationOp& op) {
        const std::string angle = op.angle < 0 ? valueOf(std::atan2(op.sine, op.cosine), -1)
                                               : fmt::format("x{}", op.angle);
        return "rotation by " + angle + on(op.target) + textOf(op.factor);
      },
      [&](const SingleOp& op) {
        return "2x2" + on(op.target) +
               where(scatterBits(op.blockControls, block) | op.otherControls);
      },
      [&](const PairOp& op) { return "4x4" + on(op.targets); },
      [&](const ParityOp& op) {
        return "phase " + valueOf(op.phase.factor, op.phase.angle) +
               byParity(scatterBits(op.parity, block) | op.otherParity) +
               where(scatterBits(op.mask, block) | op.phase.mask);
      },
      [&](const FlipOp& op) {
        return "flip" + on(op.target) + where(scatterBits(op.controls, block) | op.otherControls);
      },
      [&](const DenseOp& op) {
        return "matrix" + on(op.targets) +
               where(scatterBits(op.blockControls, block) | op.otherControls);
      });
}

std::string summaryOfTile(const TilePass& pass) {
  size_t phases = 0;
  size_t rotations = 0;
  size_t singles = 0;
  size_t pairs = 0;
  size_t flips = 0;
  size_t larger = 0;
  for (const Stage& stage : pass.stages) {
    flips += stage.flips.size();
    for (const BlockOp& op : stage.ops) {
      match(
          op, [&](const PhaseOp&) { ++phases; }, [&](const ShearOp&) { ++rotations; },
          [&](const ScaledShearOp&) { ++rotations; }, [&](const RotationOp&) { ++rotations; },
          [&](const SingleOp&) { ++singles; }, [&](const PairOp&) { ++pairs; },
          [&](const ParityOp&) { ++phases; }, [&](const FlipOp&) { ++flips; },
          [&](const DenseOp&) { ++larger; });
    }
  }
  std::string more;
  if (flips > 0) more += fmt::format(", {} flips", flips);
  if (larger > 0) more += fmt::format(", {} other matrices", larger);
  if (pass.storeTo != pass.tile) more += "; stored to " + listed(pass.storeTo);
  if (pass.zeros != 0) more += fmt::format("; on 1/{} of the state", bit(countBits(pass.zeros)));
  return fmt::format("bits {}: {} stages, {} phases, {} rotations, {} 2x2, {} 4x4{}",
                     listed(pass.tile), pass.stages.size(), phases, rotations, singles, pairs,
                     more);
}

std::string summaryOf(const Pass& pass) {
  return match(
      pass, [](const TilePass& tiled) { return summaryOfTile(tiled); },
      [](const MatrixPass& wide) { return "one gate on bits " + listed(wide.targets); },
      [](const EvolutionPass& wide) { return "a series on bits " + listed(wide.targets); },
      [](const PermutationPass& moving) {
        return fmt::format("a permutation of bits {}: {} moves", listed(targetsOf(moving)),
                           moving.moves.size());
      });
}

}  // namespace

std::string summarize(const Plan& plan) {
  std::string text = fmt::format("{} qubits, {} passes", plan.qubits, plan.passes.size());
  for (const Pass& pass : plan.passes) text += "\n  " + summaryOf(pass);
  return text;
}

std::string describe(const FusedCircuit& fused) {
  std::string text;
  for (const FusedCircuit::Segment& segment : fused.segments) {
    for (const Step& step : segment.steps) text += lineOf(step);
    if (segment.wide) text += summaryOf(*segment.wide) + "\n";
  }
  return text + "the wires end as qubits " + listed(fused.finalQubit) + "\n";
}

std::string describe(const Tile& tile) {
  std::string text = "tile of wires " + listed(tile.wires);
  for (const int wire : BitsOf(tile.wires)) {
    if (tile.before[wire] != tile.after[wire])
      text += fmt::format("; wire {} moves to {}", wire, tile.after[wire]);
  }
  text += "\n";
  for (const Step* step : tile.steps) text += "  " + lineOf(*step);
  return text;
}

std::string describe(const BlockedTile& blocked) {
  std::string text = describe(blocked.tile);
  for (const auto& [block, steps, flips] : blocked.stages) {
    for (const Step* flip : flips) text += "  " + lineOf(*flip);
    text += "  block of wires " + listed(block) + "\n";
    for (const Step* step : steps) text += "    " + lineOf(*step);
  }
  return text;
}

std::string describe(const TilePass& pass) {
  std::string text =
      fmt::format("pass on bits {}, stored to {}\n", listed(pass.tile), listed(pass.storeTo));
  for (const Stage& stage : pass.stages) {
    for (const FlipOp& flip : stage.flips) text += "  " + textOf(flip, pass.tile) + "\n";
    text += "  stage on bits " + listed(stage.block) + "\n";
    for (const BlockOp& op : stage.ops) text += "    " + textOf(op, stage.block) + "\n";
  }
  return text;
}

}  // namespace paddle
