#include "paddle/function/circuit/NoiseModel.h"

#include <cmath>

#include "paddle/math/base/Fail.h"

namespace paddle {

NoiseModel& NoiseModel::add(const Channel& error, const std::string& operation,
                            const Qubits& qubits) {
  if (!qubits.empty() && qubits.size() != static_cast<size_t>(error.qubits())) {
    fail("an error of {} acts on {} qubits, but is attached to {}", operation, error.qubits(),
         qubits.size());
  }
  errors_[operation][qubits].push_back(error);
  return *this;
}

NoiseModel& NoiseModel::addReadout(double oneForZero, double zeroForOne,
                                   std::optional<size_t> qubit) {
  for (const double probability : {oneForZero, zeroForOne}) {
    if (!(probability >= 0 && probability <= 1))
      fail("a readout error's probability is {}, but must be from 0 to 1", probability);
  }
  const Readout readout = {1 - oneForZero, oneForZero, zeroForOne, 1 - zeroForOne};
  if (!readouts_.emplace(qubit, readout).second)
    fail("there are two readout errors for {}", qubit ? fmt::format("qubit {}", *qubit) : "all");
  return *this;
}

NoiseModel& NoiseModel::setRelaxation(Relaxation relaxation) {
  const size_t qubits = relaxation.t1.size();
  if (relaxation.excited.empty()) relaxation.excited.resize(qubits);
  if (relaxation.t2.size() != qubits || relaxation.excited.size() != qubits)
    fail("relaxation needs T1, T2 and the excited population for the same number of qubits");
  if (relaxation.dt && !(*relaxation.dt > 0))
    fail("dt is {}, but must be positive", *relaxation.dt);
  relaxation_ = std::move(relaxation);
  return *this;
}

NoiseModel NoiseModel::onQubits(Qubits qubits) const {
  NoiseModel narrow = *this;
  narrow.numbers_ = std::move(qubits);
  return narrow;
}

size_t NoiseModel::onDevice(size_t qubit) const {
  if (!numbers_) return qubit;
  if (qubit >= numbers_->size())
    fail("the circuit has a qubit {}, but the noise model is for {}", qubit, numbers_->size());
  return (*numbers_)[qubit];
}

const std::vector<Channel>& NoiseModel::errorsOf(const std::string& operation,
                                                 const Qubits& qubits) const {
  const auto named = errors_.find(operation);
  if (named == errors_.end()) return none_;
  Qubits own = qubits;
  for (size_t& qubit : own) qubit = onDevice(qubit);
  auto found = named->second.find(own);
  if (found == named->second.end()) found = named->second.find({});
  return found == named->second.end() ? none_ : found->second;
}

std::optional<NoiseModel::Readout> NoiseModel::readoutOf(size_t qubit) const {
  auto found = readouts_.find(onDevice(qubit));
  if (found == readouts_.end()) found = readouts_.find(std::nullopt);
  return found == readouts_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Channel> NoiseModel::relaxationOf(size_t qubit, double seconds, double ticks) const {
  if (!relaxation_ && !names("delay")) {
    fail(
        "the circuit has a delay, but the noise model says nothing of delays. Aer's to_dict loses "
        "their relaxation, which pl.save_noise keeps");
  }
  if (!relaxation_ || relaxation_->t1.empty()) return std::nullopt;
  const Relaxation& own = *relaxation_;
  qubit = onDevice(qubit);
  if (qubit >= own.t1.size())
    fail("qubit {} has a delay, but the noise model has T1 for {} qubits", qubit, own.t1.size());
  if (std::isnan(seconds) || std::isnan(ticks))
    fail("a delay's length is not known before scheduling, so its noise is not");
  if (ticks != 0 && !own.dt) fail("a delay is in units of dt, but the noise model has no dt");
  const double time = seconds + ticks * own.dt.value_or(0);
  if (time == 0 || (std::isinf(own.t1[qubit]) && std::isinf(own.t2[qubit]))) return std::nullopt;
  return Channel::thermalRelaxation(own.t1[qubit], own.t2[qubit], time, own.excited[qubit]);
}

std::vector<std::string> NoiseModel::operations() const {
  std::vector<std::string> all;
  all.reserve(errors_.size() + 2);
  for (const auto& entry : errors_) all.push_back(entry.first);
  if (!readouts_.empty() && !names("measure")) all.emplace_back("measure");
  if (relaxation_ && !relaxation_->t1.empty() && !names("delay")) all.emplace_back("delay");
  return all;
}

}  // namespace paddle
