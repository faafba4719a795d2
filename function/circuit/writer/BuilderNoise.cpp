// ProgramBuilder's channels, and how a model's errors attach.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "paddle/function/circuit/writer/ProgramBuilder.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {

void ProgramBuilder::addChannel(const Channel& channel, const Qubits& qubits) {
  if (controls_ != 0) fail("a channel cannot have controls");
  if (qubits.size() != static_cast<size_t>(channel.qubits()))
    fail("a channel on {} qubits is given {}", channel.qubits(), qubits.size());
  requireRoom(1);
  out_.gates.push_back({wiresOf(qubits), 0, channel});
}

void ProgramBuilder::addErrors(const std::string& name, const Qubits& qubits) {
  if (!out_.noise) return;
  for (const Channel& error : out_.noise->errorsOf(name, qubits)) {
    if (qubits.size() != static_cast<size_t>(error.qubits())) {
      fail("the noise model's error for {} acts on {} qubits, but that operation has {}", name,
           error.qubits(), qubits.size());
    }
    matched_ = true;
    addChannel(error, qubits);
  }
}

void ProgramBuilder::delay(size_t qubit, double seconds, double ticks) {
  if (!out_.noise) return;
  const std::optional<Channel> relaxation = out_.noise->relaxationOf(qubit, seconds, ticks);
  addErrors("delay", {qubit});
  if (!relaxation) return;
  matched_ = true;
  addChannel(*relaxation, {qubit});
}

void ProgramBuilder::misread(Misread misread) {
  constexpr size_t kMaxBits = 10;
  const size_t count = misread.bits.size();
  if (count > kMaxBits || misread.probabilities.size() != size_t{1} << 2 * count) {
    fail("a readout error needs at most {} bits and 4^bits probabilities, but has {} and {}",
         kMaxBits, count, misread.probabilities.size());
  }
  for (const size_t place : misread.bits) checkBits(place, 1);
  const ptrdiff_t side = ptrdiff_t{1} << count;
  for (auto row = misread.probabilities.begin(); row != misread.probabilities.end(); row += side) {
    if (*std::min_element(row, row + side) < 0 ||
        !(std::abs(std::accumulate(row, row + side, 0.0) - 1) < 1e-7))
      fail("each row of a readout error needs probabilities that add up to 1");
  }
  append({Instruction::kMisread, out_.misreads.size()});
  out_.misreads.push_back(std::move(misread));
}

Program withNoise(const Circuit& circuit, bool measureAll, const Reading& reading) {
  ProgramBuilder builder(circuit.qubits(), reading.noise);
  for (const std::string& name : circuit.parameters()) builder.addParameter(name);
  size_t next = 0;
  for (const NamedGate& named : circuit.namedGates()) {
    while (next < named.end) builder.add(circuit.gates()[next++]);
    builder.addErrors(named.name, {named.qubits.begin(), named.qubits.end()});
  }
  while (next < circuit.gates().size()) builder.add(circuit.gates()[next++]);
  if (measureAll) {
    const size_t first = builder.addRegister(circuit.qubits());
    for (int qubit = 0; qubit < circuit.qubits(); ++qubit)
      builder.measure(qubit, first + qubit, false);
  }
  return std::move(builder).finish(reading);
}

}  // namespace paddle
