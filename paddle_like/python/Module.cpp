#include "paddle_like/python/Module.h"

#include <nanobind/stl/string.h>
#include <omp.h>

#include "paddle/function/check/CrossCheck.h"
#include "paddle/math/Fail.h"
#include "paddle/math/Machine.h"

namespace paddle::python {
namespace {

// What is not given stays as it was.
void setCheck(size_t every, const nb::dict& changes) {
  CrossCheckOptions options = crossCheckOptions();
  options.every = every;
  const auto change = [&](const char* key, auto& value) {
    if (changes.contains(key) && !nb::try_cast(changes[key], value))
      fail("{} cannot be {}", key, nb::repr(changes[key]).c_str());
  };
  change("throws", options.throws);
  change("folder", options.folder);
  change("max_bytes", options.maxBytes);
  change("max_reference_ops", options.maxReferenceOps);
  setCrossCheck(options);
}

nb::tuple checkSummary() {
  const CrossCheckSummary summary = crossCheckSummary();
  return nb::make_tuple(summary.checked, summary.mismatches, summary.tooLarge, summary.skipped);
}

}  // namespace

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  // A daemon thread may still hold functions when the interpreter ends.
  nb::set_leak_warnings(false);
  const nb::exception<Exception> error(module, "Error", PyExc_RuntimeError);
  module.attr("version") = libraryVersion();
  module.def("end_threads", [] { omp_pause_resource_all(omp_pause_soft); });
  module.def("gpu_count", gpuCount);
  module.def("set_cross_check", setCheck);
  module.def("cross_check_summary", checkSummary);
  bindArguments(module);
  bindFunctions(module);
  bindSimulator(module);
}

}  // namespace paddle::python
