#include "paddle/function/circuit/writer/AerNoise.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>

#include "paddle/function/circuit/DenseMatrix.h"
#include "paddle/function/circuit/NoiseModel.h"
#include "paddle/function/circuit/StandardGates.h"
#include "paddle/function/gates/GateOp.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/io/File.h"

namespace paddle {
namespace {

using nlohmann::json;
using Matrix = Channel::Matrix;

// That of `pl.save_noise`. Aer's own dictionary has none.
constexpr int kFormat = 1;

const json& listIn(const json& object, const char* key) {
  const json& list = object.at(key);
  if (!list.is_array()) fail("{} must be a list, but is a {}", key, list.type_name());
  return list;
}

// An entry is a number, or a pair of a real and an imaginary part.
Matrix matrixOf(const json& rows) {
  Matrix matrix;
  for (const json& row : rows) {
    if (row.size() != rows.size()) fail("a matrix of an error is not square");
    for (const json& entry : row) {
      matrix.push_back(entry.is_array() ? complex128(entry.at(0), entry.at(1))
                                        : complex128(entry.get<double>()));
    }
  }
  return matrix;
}

Channel channelOfInstruction(const json& instruction) {
  const auto name = instruction.at("name").get<std::string>();
  const json parameters = instruction.value("params", json::array());
  if (instruction.contains("condition")) fail("an error's {} has a condition", name);
  if (name == "reset") return Channel::resetError(1);
  if (name == "kraus" || name == "unitary") {
    std::vector<Matrix> operators;
    for (const json& rows : parameters) operators.push_back(matrixOf(rows));
    return Channel(std::move(operators));
  }
  if (name == "pauli") {
    const auto letters = parameters.at(0).get<std::string>();
    return Channel::pauli({{{letters.rbegin(), letters.rend()}, 1}});
  }
  const StandardGate* gate = findStandardGate(name);
  if (gate == nullptr) fail("the instruction {:?} in an error is not supported", name);
  gate->checkCounts(instruction.at("qubits").size(), parameters.size());
  std::vector<Angle> angles;
  for (const json& angle : parameters) angles.emplace_back(angle.get<double>());
  const std::vector<int> qubits = listBits(lowBits(static_cast<int>(gate->qubits())));
  std::vector<CircuitGate> parts;
  gate->expand(qubits, angles, 0, parts);
  return Channel({dense::ofGates(parts.data(), parts.data() + parts.size(), qubits)});
}

// A list of circuits, of which one happens. An error that names no qubit has `qubits` of them.
Channel channelOf(const json& error, int qubits) {
  const json& circuits = listIn(error, "instructions");
  const json& probabilities = listIn(error, "probabilities");
  if (circuits.size() != probabilities.size())
    fail("an error has {} circuits and {} probabilities", circuits.size(), probabilities.size());
  for (const json& circuit : circuits) {
    for (const json& instruction : circuit) {
      for (const json& qubit : instruction.at("qubits"))
        qubits = std::max(qubits, std::min(qubit.get<int>(), kMaxGateTargets) + 1);
    }
  }
  if (qubits > kMaxGateTargets) fail("an error acts on more than {} qubits", kMaxGateTargets);
  std::map<json, Channel> made;
  std::vector<std::pair<double, Channel>> parts;
  for (size_t at = 0; at < circuits.size(); ++at) {
    Channel channel({dense::identity(qubits)});
    for (const json& instruction : circuits[at]) {
      if (instruction.at("name") == "id" || instruction.at("name") == "barrier") continue;
      auto found = made.find(instruction);
      if (found == made.end())
        found = made.emplace(instruction, channelOfInstruction(instruction)).first;
      channel = channel.then(found->second, instruction.at("qubits"));
    }
    parts.emplace_back(probabilities[at], std::move(channel));
  }
  return Channel::mixture(parts);
}

void addReadout(const json& error, const NoiseModel::Qubits& qubits, NoiseModel& model) {
  const auto rows = error.at("probabilities").get<std::vector<std::vector<double>>>();
  if (rows.size() != 2 || qubits.size() > 1) {
    fail(
        "a readout error on several qubits is not supported, since each measurement reads one "
        "qubit");
  }
  for (const std::vector<double>& row : rows) {
    if (row.size() != 2 || !(std::abs(row[0] + row[1] - 1) < 1e-7))
      fail("each row of a readout error needs two probabilities that add up to 1");
  }
  model.addReadout(rows[0][1], rows[1][0],
                   qubits.empty() ? std::nullopt : std::optional(qubits[0]));
}

void addError(const json& error, NoiseModel& model) {
  std::vector<NoiseModel::Qubits> places = error.value("gate_qubits", json::array());
  if (places.empty()) places.emplace_back();
  if (error.at("type") == "roerror") {
    for (const NoiseModel::Qubits& qubits : places) addReadout(error, qubits, model);
    return;
  }
  if (error.at("type") != "qerror" || error.contains("noise_qubits"))
    fail("an error of the type {}, or on other qubits than its gate's, is not supported",
         error["type"].dump());
  const Channel channel = channelOf(error, std::max(1, static_cast<int>(places[0].size())));
  for (const json& operation : listIn(error, "operations")) {
    for (const NoiseModel::Qubits& qubits : places) model.add(channel, operation, qubits);
  }
}

// JSON has no infinity, so null stands for it.
std::vector<double> timesIn(const json& delays, const char* key) {
  std::vector<double> times;
  for (const json& time : listIn(delays, key))
    times.push_back(time.is_null() ? INFINITY : time.get<double>());
  return times;
}

NoiseModel modelOf(const json& whole) {
  if (!whole.contains("errors")) fail("a noise model must be an object with the list \"errors\"");
  if (whole.value("format", kFormat) != kFormat)
    fail("the noise model has the format {}, but this version reads {}", whole["format"].dump(),
         kFormat);
  NoiseModel model;
  size_t number = 0;
  for (const json& error : listIn(whole, "errors")) {
    try {
      addError(error, model);
    } catch (const std::exception& cause) {
      fail("error {} of the noise model: {}", number, cause.what());
    }
    ++number;
  }
  if (whole.contains("delays")) {
    const json& delays = whole["delays"];
    const json dt = delays.value("dt", json());
    model.setRelaxation({timesIn(delays, "t1"), timesIn(delays, "t2"), delays.at("excited"),
                         dt.is_null() ? std::nullopt : std::optional(dt.get<double>())});
  }
  return model;
}

template <class Read>
auto readJson(const std::string& text, const Read& read) {
  try {
    return read(json::parse(text));
  } catch (const json::exception& error) {
    fail("the noise is not JSON as Aer writes it: {}", error.what());
  }
}

}  // namespace

Channel channelFromAer(const std::string& json, int qubits) {
  return readJson(json, [&](const nlohmann::json& error) { return channelOf(error, qubits); });
}

NoiseModel NoiseModel::fromJson(const std::string& text) { return readJson(text, modelOf); }

NoiseModel NoiseModel::read(const std::string& path) {
  std::ifstream stream = openFile(path);
  try {
    return fromJson({std::istreambuf_iterator<char>(stream), {}});
  } catch (const Exception& error) {
    fail("{}: {}", path, error.what());
  }
}

}  // namespace paddle
