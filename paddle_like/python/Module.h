// The parts of the extension module paddle_like._core. The package's Python code is its only user.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <chrono>
#include <optional>

#include "paddle/math/AnyArray.h"

namespace paddle::python {

namespace nb = nanobind;

/// What keeps Python's arrays alive.
using Owners = std::vector<nb::ndarray<nb::ro>>;

struct Sparse {
  SparseArray matrix;
  Owners owners;
  /// Whether a position is stored twice, once that has been asked.
  std::optional<bool> repeats;
};

/// Views an object that DLPack can read and whose type we have, and adds it to `owners`. Returns
/// nothing for any other.
std::optional<Array> tryViewOf(nb::handle source, bool writable, Owners& owners);

/// The same, but it throws for any other.
Array viewOf(nb::handle source, bool writable, Owners& owners);

/// A GpuScope, unless `gpu` is -1, which stands for the host.
class DeviceScope {
 public:
  DeviceScope(int gpu, uintptr_t stream) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Python knows a stream by its address
    if (gpu >= 0) scope_.emplace(gpu, reinterpret_cast<CUstream_st*>(stream));
  }

 private:
  std::optional<GpuScope> scope_;
};

/// Marks a call from Python that may give up the GIL, if only by running Python code.
///
/// An ending interpreter kills each daemon thread that asks for the GIL, which C++ frames do not
/// survive, and then the process destroys what such a thread computes with. So the exit lets the
/// marked calls end first, and their threads go to sleep for good.
class CallScope {
 public:
  CallScope();
  ~CallScope();
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
};

/// Releases the GIL while it lives, also as an `nb::call_guard`. Unlike `nb::gil_scoped_release`,
/// it is safe at exit. A fork waits for it, so that no child inherits a lock that is held: never
/// wait inside it for a thread that needs the GIL.
class WithoutGil {
 public:
  WithoutGil();
  ~WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  CallScope call_;
  PyThreadState* state_ = nullptr;
};

/// A listener for progress, within `WithoutGil`. It throws what a signal's handler raises. An exit
/// or a fork waits only until its next call.
class SignalListener {
 public:
  void operator()(double share);

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{50};

  Clock::time_point next_ = Clock::now() + kInterval;
};

/// An object with `__dlpack__`, which shares the array's memory. It also keeps `owner` alive.
nb::object exportArray(const Array& array, std::shared_ptr<const void> owner = nullptr);

void bindArguments(nb::module_& module);
/// The classes with which the importers write a program.
void bindBuilder(nb::module_& module);
/// Plugins, the sweep, the watchers other than the cross-check, and saved calls.
void bindDebugging(nb::module_& module);
void bindCompiled(nb::module_& module);
void bindFunctions(nb::module_& module);
void bindSimulator(nb::module_& module);

}  // namespace paddle::python
