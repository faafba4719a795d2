#include "paddle_like/python/Module.h"

#include <dlfcn.h>
#include <nanobind/stl/string.h>
#include <omp.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <utility>

#include "paddle/function/check/CrossCheck.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Machine.h"

namespace paddle::python {
namespace {

// How long an exit waits for other threads' calls.
constexpr std::chrono::seconds kPatience{1};

// These are polled, since a lock or a condition variable would not survive a fork.
std::atomic<int> threadsInCalls{0};
std::atomic<int> threadsComputing{0};
std::atomic<int> forks{0};
std::atomic<bool> ending{false};

struct ThreadState {
  int callDepth = 0;
  bool computes = false;
  bool endsInterpreter = false;
  bool keptOpenMpThreads = false;
};
thread_local ThreadState thisThread;

void nap() { std::this_thread::sleep_for(std::chrono::microseconds(200)); }

bool mustSleep() { return ending && !thisThread.endsInterpreter; }

[[noreturn]] void sleepForGood() {
  if (thisThread.callDepth > 0) --threadsInCalls;
  for (;;) pause();
}

void startComputing() {
  for (++threadsComputing; forks > 0; ++threadsComputing) {
    --threadsComputing;
    nap();
  }
  thisThread.computes = true;
}

// Comes before every request for the GIL.
void stopComputing() {
  if (std::exchange(thisThread.computes, false)) --threadsComputing;
  if (mustSleep()) sleepForGood();
}

void endOtherCalls() {
  ending = true;
  PyThreadState* const state = PyEval_SaveThread();
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (threadsInCalls > 0 && std::chrono::steady_clock::now() < deadline) nap();
  PyEval_RestoreThread(state);
  if (threadsInCalls == 0) return;
  // A long call is abandoned. Registered last, this runs before the destructors of OpenBLAS and of
  // our statics, and keeps them from running under it.
  const auto leave = [](int status, void* /*argument*/) {
    if (threadsComputing == 0) return;
    std::fflush(nullptr);
    _exit(status);
  };
  on_exit(leave, nullptr);
}

// Any `atexit` function may still wait for a thread that calls us. Python drops their arguments
// after the last of them has run, and before it starts to kill threads.
void watchExit() {
  const nb::capsule argument(&ending, [](void* /*pointer*/) noexcept {
    if (thisThread.endsInterpreter) endOtherCalls();
  });
  nb::module_::import_("atexit").attr("register")(
      nb::cpp_function([](nb::handle /*argument*/) { thisThread.endsInterpreter = true; }),
      argument);
}

// Null before OpenMP 5.0. PyTorch 2.6 brings such a library, with which a module that links to this
// function does not load.
decltype(&omp_pause_resource_all) pauseOpenMp = nullptr;

// A child has only the thread that forked, and would wait for OpenMP's others for ever.
void watchForks() {
  Dl_info openMp;
  dladdr(reinterpret_cast<void*>(&omp_get_max_threads), &openMp);
  pauseOpenMp = reinterpret_cast<decltype(pauseOpenMp)>(
      dlsym(dlopen(openMp.dli_fname, RTLD_LAZY | RTLD_NOLOAD), "omp_pause_resource_all"));
  const auto before = [] {
    ++forks;
    while (threadsComputing > (thisThread.computes ? 1 : 0)) nap();
    thisThread.keptOpenMpThreads = pauseOpenMp == nullptr || pauseOpenMp(omp_pause_soft) != 0;
  };
  const auto inParent = [] { --forks; };
  const auto inChild = [] {
    forks = 0;
    threadsInCalls = thisThread.callDepth > 0 ? 1 : 0;
    threadsComputing = thisThread.computes ? 1 : 0;
    if (thisThread.keptOpenMpThreads) omp_set_num_threads(1);
  };
  pthread_atfork(before, inParent, inChild);
}

// For the package's progress bars. It returns false if a listener has raised an exception.
bool reportProgress(double share) {
  const nb::object progress = nb::steal(PyImport_ImportModule("paddle_like._progress"));
  return progress.is_valid() &&
         nb::steal(PyObject_CallMethod(progress.ptr(), "report", "d", share)).is_valid();
}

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

CallScope::CallScope() {
  if (mustSleep()) {
    PyEval_SaveThread();
    sleepForGood();
  }
  if (thisThread.callDepth++ == 0) ++threadsInCalls;
}

CallScope::~CallScope() {
  if (--thisThread.callDepth == 0) --threadsInCalls;
}

WithoutGil::WithoutGil() {
  startComputing();
  state_ = PyEval_SaveThread();
}

WithoutGil::~WithoutGil() {
  stopComputing();
  PyEval_RestoreThread(state_);
}

void SignalListener::operator()(double share) {
  if (Clock::now() < next_) return;
  const bool computed = thisThread.computes;
  stopComputing();
  const nb::gil_scoped_acquire gil;
  const bool failed = PyErr_CheckSignals() != 0 || !reportProgress(share);
  if (computed) startComputing();
  if (failed) throw nb::python_error();
  next_ = Clock::now() + kInterval;
}

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  // A daemon thread may still hold functions when the interpreter ends.
  nb::set_leak_warnings(false);
  const nb::exception<Exception> error(module, "Error", PyExc_RuntimeError);
  module.attr("version") = libraryVersion();
  watchExit();
  watchForks();
  module.def("gpu_count", gpuCount);
  module.def("set_cross_check", setCheck);
  module.def("cross_check_summary", checkSummary);
  bindArguments(module);
  bindBuilder(module);
  bindCompiled(module);
  bindDebugging(module);
  bindFunctions(module);
  bindSimulator(module);
}

}  // namespace paddle::python
