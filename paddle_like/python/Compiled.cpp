// Compiled circuits. Python makes their results' arrays, in the caller's library.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "paddle/function/ProgressScope.h"
#include "paddle/math/Runtime.h"
#include "paddle/math/base/Machine.h"
#include "paddle_like/python/Module.h"
#include "paddle_like/simulator/CompiledCircuit.h"

namespace paddle::python {
namespace {

// Listening for signals makes a GPU call wait for the device, which only a large one hides.
constexpr int kQubitsToListen = 26;

enum class Method { kState, kExpectation, kValueAndGrad, kBackward, kSample, kUnitary };

// For any number of calls at once: each borrows a copy that no other is using, so the GIL is the
// only lock.
class Compiled {
 public:
  Compiled(const Program& program, const ObservableList& observables, int device, bool single)
      : model_(program, observables,
               {static_cast<DeviceType>(device),
                single ? VALUE_TYPE_COMPLEX64 : VALUE_TYPE_COMPLEX128}),
        takesGpu_(device != DEVICE_TYPE_CPU) {}
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;

  // `inputs` has theta, the initial states and the cotangent, each of which may be None.
  void run(Method method, const nb::tuple& inputs, const nb::list& outputs,
           std::optional<uint64_t> seed, int gpu, uintptr_t stream) {
    Owners owners;
    const auto input = [&](size_t at) {
      return inputs[at].is_none() ? std::nullopt : std::optional(viewOf(inputs[at], false, owners));
    };
    const CircuitInputs given(input(0), input(1));
    const std::optional<Array> cotangent = input(2);
    std::vector<Array> results;
    for (const nb::handle output : outputs) results.push_back(viewOf(output, true, owners));

    if (idle_.empty()) idle_.push_back(std::make_unique<CompiledCircuit>(model_));
    const auto giveBack = [this](CompiledCircuit* circuit) { idle_.emplace_back(circuit); };
    const std::unique_ptr<CompiledCircuit, decltype(giveBack)> own(idle_.back().release(),
                                                                   giveBack);
    idle_.pop_back();
    const WithoutGil released;
    const DeviceScope device(gpu, stream);
    std::optional<ProgressScope> progress;
    if (!(takesGpu_ && (gpu >= 0 || gpuCount() > 0)) ||
        (model_.qubits() >= kQubitsToListen &&
         !(gpu >= 0 && runtime::isCapturing(Stream().handle()))))
      progress.emplace(SignalListener());
    const Array& first = results.at(0);
    switch (method) {
      case Method::kState:
        own->state(given, first);
        break;
      case Method::kExpectation:
        own->expectation(given, first);
        break;
      case Method::kValueAndGrad:
        own->valueAndGradient(given, {{first, results.at(1)}});
        break;
      case Method::kBackward:
        own->backward(given, cotangent.value(),
                      {{first, results.size() > 1 ? std::optional(results[1]) : std::nullopt}});
        break;
      case Method::kSample:
        own->sample(given, first.shape().dims().back(), seed, first);
        break;
      case Method::kUnitary:
        own->unitary(given, first);
        break;
    }
  }

 private:
  CompiledCircuit model_;
  bool takesGpu_;
  std::vector<std::unique_ptr<CompiledCircuit>> idle_;
};

}  // namespace

void bindCompiled(nb::module_& module) {
  nb::class_<ObservableList>(module, "ObservableList")
      .def(nb::init<>())
      .def("add", [](ObservableList& list, const std::string& sums) { list.add(sums); })
      .def("add_matrix", [](ObservableList& list, const Sparse& matrix, const std::string& sum) {
        const WithoutGil released;
        list.add(matrix.matrix, sum);
      });
  module.def("weighted_sum", weightedSum);
  nb::enum_<Method>(module, "Method")
      .value("STATE", Method::kState)
      .value("EXPECTATION", Method::kExpectation)
      .value("VALUE_AND_GRAD", Method::kValueAndGrad)
      .value("BACKWARD", Method::kBackward)
      .value("SAMPLE", Method::kSample)
      .value("UNITARY", Method::kUnitary);
  nb::class_<Compiled>(module, "Compiled")
      .def(nb::init<const Program&, const ObservableList&, int, bool>())
      .def("run", &Compiled::run, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
           nb::arg(), nb::call_guard<CallScope>());
}

}  // namespace paddle::python
