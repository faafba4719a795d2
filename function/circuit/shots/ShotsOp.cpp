#include "paddle/function/circuit/shots/ShotsOp.h"

#include <algorithm>

#include "paddle/function/Twins.h"
#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/function/measure/Observables.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

constexpr int64_t kMaxShots = int64_t{1} << 30;

ShotProgram programIn(const FuncConfig& config) {
  if (config.has("program") == config.has("qasm"))
    fail("exactly one of the keys program and qasm must be set");
  ShotProgram own{config.has("qasm") ? parseQasm(config.get<std::string>("qasm"), "qasm")
                                     : config.get<Program>("program")};
  const Program& program = own.program;
  if (!program.parameters.empty())
    fail("the program's parameter {} has no value", program.parameters[0]);
  if (const std::string obstacle = obstacleToShots(program); !obstacle.empty())
    fail("the program has {}; a Simulator runs it", obstacle);
  const std::string text = config.find<std::string>("observables").value_or("");
  if (text.empty()) return own;
  const Observables observables(text);
  if (observables.qubits() >> program.qubits != 0)
    fail("the observables name a qubit past the program's {}", program.qubits);
  if (program.onlyObserved && program.onlyObserved->empty())
    fail(
        "the program leaves out the gates that no measurement depends on, so it has no "
        "observables");
  own.terms = observables.terms();
  return own;
}

size_t shotsIn(const FuncConfig& config) {
  const auto shots = config.get<int64_t>("shots");
  if (shots < 0 || shots > kMaxShots)
    fail("the key shots is {}, but must be from 0 to {}", shots, kMaxShots);
  return shots;
}

std::vector<OutputSpec> specsOf(const ShotProgram& own, size_t shots) {
  return {{VALUE_TYPE_INT64, {shots, own.program.memory.size()}},
          {VALUE_TYPE_DOUBLE, {shots, own.observables()}},
          {VALUE_TYPE_INT32, {1}}};
}

FunctionSchema makeSchema() {
  FunctionSchema schema{
      "Runs shots of a program with noise, measurements and classical control, in complex128. It "
      "takes one of the keys program and qasm.",
      {{"program", KeyType::kObject, "none", "a paddle::Program without parameters"},
       {"qasm", KeyType::kText, "none", "OpenQASM 2 or 3"},
       {"shots", KeyType::kInteger, "", "how many to run"},
       {"seed", KeyType::kInteger, "a new one for each call", "any 64-bit integer"},
       {"firstShot", KeyType::kInteger, "0",
        "the number of the first, which chooses its random stream"},
       {"observables", KeyType::kText, "none",
        "sums of Pauli products, as Expectation takes them"}},
      {},
      {{"bits", {VALUE_TYPE_INT64}, "(shots, W), each shot's classical memory in W words"},
       {"values", {VALUE_TYPE_DOUBLE}, "(shots, O), before the final measurements"},
       {"failure", {VALUE_TYPE_INT32}, "(1): 0, or 1 plus the number of the program's message"}},
      [](const FuncConfig& config, const BufferArgs&) {
        return specsOf(programIn(config), shotsIn(config));
      },
      ShotsOp::cases};
  schema.seedKey = "seed";
  // After a failure, the twins have finished different shots.
  schema.crossCheck.scratch = [](const FuncConfig&, const BufferArgs&, const BufferArgs& outputs) {
    return outputs[2].array().toVector<int32_t>()[0] != 0 ? std::vector<int64_t>{0, 1}
                                                          : std::vector<int64_t>();
  };
  // An expectation value is small where its terms cancel.
  schema.crossCheck.termSizes = [](const FuncConfig& config, const BufferArgs&,
                                   const BufferArgs& outputs) {
    const ShotProgram own = programIn(config);
    std::vector<double> each(own.observables());
    for (const PauliTerm& term : own.terms) each[term.observable] += std::abs(term.weight);
    std::vector<double> sizes(outputs[0].array().size());
    for (size_t shot = shotsIn(config); shot > 0; --shot)
      sizes.insert(sizes.end(), each.begin(), each.end());
    return sizes;
  };
  return schema;
}

// Any integer, signed or not.
uint64_t wordIn(const FuncConfig& config, const std::string& key) {
  if (!config.has(key)) return 0;
  const ConfigValue& value = config.values().at(key);
  return value.as<uint64_t>().value_or(value.as<int64_t>().value_or(0));
}

}  // namespace

ShotJob ShotsProblem::jobOf(const ShotTables& tables, int workers, size_t bytes,
                            Workspace& workspace) const {
  const size_t states = bytes / workers / (sizeof(Amplitude) << tables.qubits);
  int depth = 0;
  while ((shots + workers - 1) / workers >> depth > 1) ++depth;
  return {tables,
          seed,
          firstShot,
          shots,
          static_cast<int>(std::min<size_t>(std::max<size_t>(states, 1) - 1, depth)),
          workspace.take<uint64_t>(shots),
          workspace.take<int>(shots),
          workspace.take<int>(shots),
          workspace.take<uint64_t>(bits->size()),
          workspace.take<double>(values->size())};
}

void ShotsProblem::deliver(const ShotJob& job, const int32_t* failed) const {
  if (bits->size() > 0)
    bits->copyFrom(Array::view(job.bits, VALUE_TYPE_INT64, bits->shape()), Stream());
  if (values->size() > 0) values->copyFrom(Array::view(job.values, values->shape()), Stream());
  failure->copyFrom(Array::view(failed, {1}), Stream());
}

const FunctionSchema& ShotsOp::schema() {
  return lasting([] { return makeSchema(); });
}

void ShotsOp::configure(const FuncConfig& config) {
  const size_t shots = shotsIn(config);
  own_ = std::make_shared<ShotProgram>(programIn(config));
  shots_ = shots;
  seed_ = wordIn(config, "seed");
  firstShot_ = wordIn(config, "firstShot");
}

ShotsProblem ShotsOp::validate(const BufferArgs& /*inputs*/, const BufferArgs& outputs) const {
  schema().checkAssigned(outputs, specsOf(*own_, shots_));
  return {own_.get(),          seed_,
          firstShot_,          static_cast<int>(shots_),
          &outputs[0].array(), &outputs[1].array(),
          &outputs[2].array()};
}

size_t ShotsOp::ops(const ShotsProblem& problem) {
  const Program& program = problem.own->program;
  size_t steps = program.instructions.size();
  for (const Circuit& circuit : program.circuits) steps += circuit.gates().size();
  return (16 * steps << program.qubits) * problem.shots;
}

void addShotsOp(FunctionTable& table) { addTwins(table, "RunShots", ShotsOp()); }

}  // namespace paddle
