#include <gflags/gflags.h>

#include <cstring>

#include "paddle/function/Function.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/io/File.h"
#include "paddle/tools/command/Command.h"
#include "paddle/tools/command/Files.h"
#include "paddle/tools/command/Progress.h"
#include "paddle/tools/command/Replay.h"
#include "paddle/tools/command/Text.h"

DEFINE_string(in, "", "the input files, in order, separated by commas: .npy, .mtx or .mtx.gz");
DEFINE_string(out, "", "the output files");
DEFINE_string(init, "", "the outputs' starting contents: a C to scale, a sparse pattern, a state");
DEFINE_bool(add_to, false, "adds to the outputs, instead of assigning them");
DEFINE_string(replay, "", "repeats the call that is saved in this folder; NAME is then optional");
DEFINE_uint32(repeat, 0, "with --replay, times this many further calls, and compares their bits");

namespace paddle {
namespace {

void checkCount(const char* flag, const Paths& paths, const std::vector<ArgSchema>& args) {
  if (takesCount(args, paths.size())) return;
  fail("--{} must name {}, but names {}", flag, countText(args, "file"), paths.size());
}

std::vector<AnyArray> zeroOutputs(const FunctionSchema& schema, const FuncConfig& config,
                                  const BufferArgs& inputs) {
  schema.checkInputs(inputs);
  std::vector<AnyArray> outputs;
  for (const OutputSpec& spec : schema.outputSpecs(config, inputs)) {
    const Array output(spec.type, spec.shape);
    std::memset(output.data(), 0, output.bytes());
    outputs.emplace_back(output);
  }
  return outputs;
}

// Errors from the function itself already start with its name.
template <class Work>
auto naming(const std::string& name, const Work& work) {
  try {
    return work();
  } catch (const Exception& error) {
    fail("{}: {}", name, error.what());
  }
}

int run(const std::vector<std::string>& operands) {
  if (!FLAGS_replay.empty()) {
    if (operands.size() > 1 ||
        (operands.size() == 1 && operands[0].find('=') != std::string::npos) || !FLAGS_in.empty() ||
        !FLAGS_init.empty() || FLAGS_add_to)
      fail(
          "--replay brings the keys and the data, so it goes only with a name, --out and --repeat");
    return replay(FLAGS_replay, operands.empty() ? "" : operands[0], splitList(FLAGS_out),
                  FLAGS_repeat);
  }
  if (FLAGS_repeat > 0) fail("--repeat times a saved call, so it needs --replay");
  if (operands.empty()) fail("run needs a function's name, such as MulOp-CPU");
  const std::string& name = operands[0];
  const auto function = FunctionBase::funcRegistrar_.createByType(name);
  if (function->schema() == nullptr) fail("{} has no schema, so it cannot run on files", name);
  const FunctionSchema& schema = *function->schema();
  const FuncConfig config = naming(name, [&] {
    return parseConfig({operands.begin() + 1, operands.end()}, schema);
  });
  // A key may name files, as a circuit's includes do.
  const FilesRead read;
  function->init(config);

  Paths sources = splitList(FLAGS_in);
  const Paths starts = splitList(FLAGS_init);
  const Paths targets = splitList(FLAGS_out);
  const Place place = naming(name, [&] {
    checkCount("in", sources, schema.inputs);
    checkCount("out", targets, schema.outputs);
    if (!starts.empty() || !schema.makesOutputs()) checkCount("init", starts, schema.outputs);
    checkTargets(targets, read.paths());
    return Place::current(deviceOfFunction(name));
  });

  Progress progress;
  const auto inputCount = static_cast<ptrdiff_t>(sources.size());
  sources.insert(sources.end(), starts.begin(), starts.end());
  std::vector<AnyArray> arrays = readArrays(sources, schema.inputs, inputCount);
  std::vector<AnyArray> inputs(arrays.begin(), arrays.begin() + inputCount);
  std::vector<AnyArray> outputs(arrays.begin() + inputCount, arrays.end());
  progress.show("computing", 1, 3);
  naming(name, [&] {
    if (starts.empty()) outputs = zeroOutputs(schema, config, argsOf(inputs, UNSPECIFIED));
    if (targets.size() != outputs.size())
      fail("the call has {} outputs, but --out names {}", outputs.size(), targets.size());
    for (size_t i = 0; i < targets.size(); ++i)
      checkResultFits(targets[i], outputs[i], sources, arrays);
    arrays.clear();
    if (!place.isGpu()) return;
    for (AnyArray& array : inputs) array = copyTo(array, place);
    for (AnyArray& array : outputs) array = copyTo(array, place);
  });
  function->calc(argsOf(inputs, UNSPECIFIED), argsOf(outputs, FLAGS_add_to ? ADD_TO : ASSIGN_TO));
  progress.show("writing", 2, 3);
  writeArrays(targets, outputs);
  return 0;
}

}  // namespace

Command runCommand() {
  return {"run",
          "NAME --in=FILE,... --out=FILE,... [--init=FILE,...] [KEY=VALUE ...]",
          "Calls one function of the registry on files.",
          {"in", "out", "init", "add_to", "replay", "repeat"},
          "paddle_like run MulOp-CPU --in=a.mtx,b.npy --out=c.npy scaleAB=1.5 aTrans=true",
          run};
}

}  // namespace paddle
