// Plugins, the sweep, the watchers and saved calls.
#include <fmt/ranges.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>

#include "paddle/function/CallLabel.h"
#include "paddle/function/Plugin.h"
#include "paddle/function/Suggest.h"
#include "paddle/function/check/CrossCheck.h"
#include "paddle/function/check/Debug.h"
#include "paddle/function/check/Replay.h"
#include "paddle/function/check/SavedCall.h"
#include "paddle/function/circuit/Program.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Machine.h"
#include "paddle/testing/Shrink.h"
#include "paddle_like/python/Module.h"

namespace paddle::python {
namespace {

std::string pathOf(const nb::bytes& path) { return {path.c_str(), path.size()}; }

// The counts of the cases that passed and that were skipped, and a text for each that failed.
std::tuple<size_t, size_t, std::vector<std::string>> sweep(const std::string& type, uint64_t seed) {
  const std::vector<std::string> types = functionTypes();
  if (std::count(types.begin(), types.end(), type) == 0)
    fail("unknown function {:?}{}", type, suggest(type, types));
  const WithoutGil released;
  SignalListener listener;
  const std::vector<Case> cases = casesOf(type);
  size_t passed = 0;
  size_t skipped = 0;
  std::vector<std::string> failures;
  for (const TwinPair& pair : pairsOf(type)) {
    if (deviceOfFunction(pair.actual) == DEVICE_TYPE_GPU && gpuCount() == 0) {
      skipped += cases.size();
      continue;
    }
    for (const Case& item : cases) {
      listener(0);
      const CaseRun run = runAndShrink(pair.expected, pair.actual, item, seed);
      passed += run.faults.empty() ? 1 : 0;
      if (run.faults.empty()) continue;
      failures.push_back(fmt::format("{} fails the case {}:\n  {}", pair.actual, item.name,
                                     fmt::join(run.faults, "\n  ")));
    }
  }
  return {passed, skipped, failures};
}

nb::list rowsOfProfile() {
  std::vector<ProfileRow> rows;
  {
    const WithoutGil released;
    rows = profileRows();
  }
  nb::list list;
  for (const ProfileRow& row : rows) {
    list.append(nb::make_tuple(row.label, row.function, row.arguments, row.calls, row.seconds,
                               row.firstSeconds, row.bytesPerSecond, row.operationsPerSecond,
                               row.bandwidthShare));
  }
  return list;
}

// The first of the types that the value converts to.
template <class... Types>
nb::object firstOf(const ConfigValue& value) {
  nb::object found = nb::none();
  const auto attempt = [&](const auto& held) { return held && (found = nb::cast(*held), true); };
  (attempt(value.as<Types>()) || ...);
  return found;
}

nb::object keyOf(const ConfigValue& value) {
  if (std::optional<Program> program = value.as<Program>()) return nb::cast(*program);
  if (std::optional<Circuit> circuit = value.as<Circuit>()) return nb::cast(Program(*circuit));
  if (value.isList())
    return firstOf<std::vector<int64_t>, std::vector<double>, std::vector<complex128>>(value);
  if (value.isSameAs(ConfigValue(true)) || value.isSameAs(ConfigValue(false)))
    return firstOf<bool>(value);
  return firstOf<std::string, int64_t, uint64_t, double, complex128>(value);
}

// It shares the memory, and keeps all of the call's alive.
nb::object exportPart(const Array& part, const std::shared_ptr<LiveCall>& live) {
  return exportArray(part.size() == 0 ? Array(part.valueType(), part.shape()) : part, live);
}

// For each, a dense array and its transposed flag, or a sparse matrix's description.
nb::list exportArguments(const BufferArgs& args, const std::shared_ptr<LiveCall>& live) {
  nb::list list;
  for (size_t i = 0; i < args.size(); ++i) {
    const BufferArg& arg = args[i];
    nb::list parts;
    arg.forEachPart([&](const Array& part) { parts.append(exportPart(part, live)); });
    list.append(nb::make_tuple(
        parts, arg.isSparseArg() ? sparseFormatName(arg.sparse().sparseArray().format()) : "",
        arg.shape().dims(), valueTypeName(arg.valueType()), arg.isTransposed()));
  }
  return list;
}

nb::tuple contentsOf(const CallRecord& record) {
  nb::dict keys;
  for (const auto& [name, value] : record.config.values()) keys[name.c_str()] = keyOf(value);
  const auto live = std::make_shared<LiveCall>(record, DEVICE_TYPE_CPU);
  const bool adds = !record.outputs.empty() && record.outputs[0].argType == ADD_TO;
  return nb::make_tuple(record.function, keys, exportArguments(live->inputs, live),
                        exportArguments(live->outputs, live), adds);
}

auto replay(const CallRecord& record, const std::string& name, size_t repeats) {
  const WithoutGil released;
  Replay call(record, name);
  call.run();
  const std::string nonFinite = call.nonFinite();
  const auto [twin, fault] =
      call.judge(repeats > 0 ? CrossCheckOptions().maxReferenceOps : INFINITY);
  const Replay::Timing timing = call.repeat(repeats);
  return std::tuple(twin, fault, nonFinite, timing.seconds, timing.changed);
}

struct Label {
  explicit Label(const std::string& text) : scope(std::in_place, text) {}
  std::optional<CallLabel> scope;
};

}  // namespace

void bindDebugging(nb::module_& module) {
  module.def("load_plugin", [](const nb::bytes& path) { return loadPlugin(pathOf(path)); });
  module.def("sweep", sweep);
  module.def("set_nan_trap", setNanTrap);
  module.def("save_nth_call", saveNthCall);
  module.def("set_profile", setProfile);
  module.def("profile_rows", rowsOfProfile);
  module.def("profile_text", profileText, nb::call_guard<WithoutGil>());
  nb::class_<Label>(module, "Label").def(nb::init<std::string>()).def("close", [](Label& label) {
    label.scope.reset();
  });
  nb::class_<CallRecord>(module, "SavedCall")
      .def("__init__",
           [](CallRecord* self, const nb::bytes& folder) {
             new (self) CallRecord(loadCall(pathOf(folder)));
           })
      .def("contents", contentsOf)
      .def("replay", replay);
}

}  // namespace paddle::python
