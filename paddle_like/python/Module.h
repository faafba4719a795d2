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
};

/// Views an object that DLPack can read, and adds it to `owners`. Throws for any other.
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

/// A listener for progress, without the GIL. It throws what a signal's handler raises.
class SignalListener {
 public:
  void operator()(double /*share*/) {
    if (Clock::now() < next_) return;
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    next_ = Clock::now() + kInterval;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{50};

  Clock::time_point next_ = Clock::now() + kInterval;
};

/// An object with `__dlpack__`, which shares the array's memory.
nb::object exportArray(const Array& array);

void bindArguments(nb::module_& module);
void bindFunctions(nb::module_& module);
void bindSimulator(nb::module_& module);

}  // namespace paddle::python
