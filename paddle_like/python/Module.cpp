#include "paddle_like/python/Module.h"

#include <nanobind/stl/string.h>

#include "paddle/function/check/CrossCheck.h"
#include "paddle/math/Machine.h"

namespace paddle::python {
namespace {

void setCheck(size_t every, bool throws, const std::string& folder) {
  setCrossCheck({every, throws, folder});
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
  module.def("gpu_count", gpuCount);
  module.def("set_cross_check", setCheck);
  module.def("cross_check_summary", checkSummary);
  bindArguments(module);
  bindFunctions(module);
  bindSimulator(module);
}

}  // namespace paddle::python
