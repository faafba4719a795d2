#include "paddle_like/simulator/CompiledCircuit.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include "paddle/function/Function.h"
#include "paddle/function/circuit/AngleEvaluation.h"
#include "paddle/function/circuit/GateAlgebra.h"
#include "paddle/math/Elements.h"
#include "paddle/math/Runtime.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Machine.h"
#include "paddle_like/simulator/ArgumentCopies.h"
#include "paddle_like/simulator/IdleQubits.h"

namespace paddle {
namespace {

using Dims = std::vector<size_t>;

// Amplitudes times gates, which a CPU takes longer for than a warm GPU's whole call.
constexpr double kWorkForGpu = 3e7;
// From this size of a state on, only the function that ran last keeps its scratch states.
constexpr size_t kLargeStateBytes = size_t{1} << 30;
// The most memory for the states that are sampled at once.
constexpr size_t kSampledBytes = size_t{256} << 20;

enum Job { kApply, kApplyToZeros, kUnitary, kSample, kValues, kGradient, kBack, kBackState, kJobs };
constexpr std::array<const char*, kJobs> kFunctionOf = {
    "ApplyCircuit",       "ApplyCircuit",    "ApplyCircuit",    "Sample",
    "CircuitExpectation", "CircuitGradient", "CircuitBackward", "CircuitBackward"};

const Circuit& gatesOf(const Program& program) {
  if (const std::optional<Instruction>& step = program.midCircuit) {
    fail("qubit {} has a {} in mid-circuit, which a compiled circuit cannot have; simulate runs it",
         program.labels ? program.labels->kept[step->qubit] : step->qubit,
         step->kind == Instruction::kMeasure ? "measurement" : "reset");
  }
  if (program.dynamic)
    fail("a compiled circuit cannot have a condition on classical bits; simulate runs it");
  if (program.noisy)
    fail("a compiled circuit cannot have noise, such as a channel; simulate runs it");
  return program.circuits.at(0);
}

// Whether it can be infinite or NaN for parameters of an ordinary size.
bool isPartial(const Angle& angle) {
  const std::vector<AngleOp>& ops = angle.ops();
  for (size_t at = 1; at < ops.size(); ++at) {
    const AngleOp::Kind kind = ops[at].kind;
    if (kind == AngleOp::kAsin || kind == AngleOp::kAcos || kind == AngleOp::kExp ||
        kind == AngleOp::kLog || kind == AngleOp::kSqrt || kind == AngleOp::kPower ||
        (kind == AngleOp::kDivide && ops[at - 1].kind != AngleOp::kNumber))
      return true;
  }
  return false;
}

// The same gates on the high half of twice the qubits, which are the rows of a matrix.
Circuit onRows(const Circuit& circuit) {
  Circuit wide = withoutGates(circuit, 2 * circuit.qubits());
  for (CircuitGate gate : circuit.gates()) {
    for (int& target : gate.targets) target += circuit.qubits();
    gate.controls <<= circuit.qubits();
    wide.add(std::move(gate));
  }
  return wide;
}

// A view with these leading dimensions, which the array's own broadcast to.
Array broadcast(const Array& array, Dims batch) {
  batch.push_back(array.shape().dims().back());
  Strides strides(batch.size());
  for (size_t back = 1; back <= array.ndims(); ++back) {
    if (array.shape().dims().end()[-back] != 1) strides.end()[-back] = array.strides().end()[-back];
  }
  return Array::view(array.data(), array.valueType(), TensorShape(std::move(batch)), strides);
}

bool isFloatOrDouble(ValueType type) {
  return type == VALUE_TYPE_FLOAT || type == VALUE_TYPE_DOUBLE;
}

}  // namespace

struct CompiledCircuit::Functions {
  /// For the CPU, and for the GPU.
  std::array<std::array<std::unique_ptr<FunctionBase>, kJobs>, 2> byDevice;
  Workspace host{DEVICE_TYPE_CPU};
  Workspace gpu{DEVICE_TYPE_GPU};
  /// What was free on the GPU when a call first wanted it.
  std::optional<size_t> gpuBytes;
  Job last = kJobs;
};

// One call of a method: its checked inputs, its place, and the functions that it runs.
class CompiledCircuit::Call {
 public:
  Call(CompiledCircuit& owner, const CircuitInputs& inputs, Job job)
      : owner_(owner),
        job_(job),
        length_(bit(owner.qubits())),
        initial_(inputs.initial ? inputs.initial : owner.start_) {
    const std::vector<std::string>& names = owner.parameters();
    if (!inputs.theta && !names.empty()) fail("the circuit's parameter {} has no value", names[0]);
    theta_ = inputs.theta ? *inputs.theta : Array::view(nullptr, VALUE_TYPE_DOUBLE, {0});
    checkTheta();
    join(theta_, "theta", false, names.size());
    if ((inputs.initial || job == kUnitary) && owner.fixesStart_)
      fail("the circuit resets or initialises qubits, so it has no unitary and no initial state");
    const bool isOfValues = job == kValues || job == kGradient || job == kBack;
    if (isOfValues && owner.observables_.size() == 0) fail("the circuit was given no observables");
    if (owner.lacksIdleQubits_ && (!isOfValues || inputs.initial))
      fail("the program leaves out idle qubits, so it has expectation values but no state");
    if (inputs.initial) join(*inputs.initial, "initial", true, length_);
    home_ = theta_.size() > 0 || !inputs.initial ? theta_.place() : inputs.initial->place();
  }

  // Checks an input, and broadcasts its batch into the call's.
  void join(const Array& input, const char* name, bool isComplex, size_t length) {
    const Dims& dims = input.shape().dims();
    if (!(isComplex ? isComplexType : isFloatOrDouble)(input.valueType()) || dims.empty() ||
        dims.back() != length) {
      fail("{} is {}, but must be {} (..., {})", name, input.toString(),
           isComplex ? "complex" : "real", length);
    }
    if (batch_.size() + 1 < dims.size())
      batch_.insert(batch_.begin(), dims.size() - 1 - batch_.size(), 1);
    auto extent = batch_.rbegin();
    for (auto own = dims.rbegin() + 1; own != dims.rend(); ++own, ++extent) {
      if (*own != 1 && *extent != 1 && *own != *extent)
        fail("{} is {}, whose batch does not broadcast with theta's", name, input.toString());
      if (*own != 1) *extent = *own;
    }
    note(input);
  }

  // The caller's array if there is one, and else a new one.
  Array result(const Array* given, ValueType type, const Dims& own) {
    Dims dims = batch_;
    dims.insert(dims.end(), own.begin(), own.end());
    const TensorShape shape(std::move(dims));
    if (given == nullptr) return {type, shape, home_};
    const ValueType givenType = given->valueType();
    const bool fits = isComplexType(type) ? isComplexType(givenType)
                      : type == VALUE_TYPE_DOUBLE
                          ? isFloatOrDouble(givenType)
                          : givenType == type || givenType == VALUE_TYPE_INT32;
    if (!fits || given->shape() != shape)
      fail("a result is {} {}, and cannot go into {}", valueTypeName(type), shape.toString(),
           given->toString());
    if (givenType == VALUE_TYPE_INT32 && owner_.qubits() > 31)
      fail("samples of {} qubits do not fit 32 bits", owner_.qubits());
    note(*given);
    return *given;
  }

  // Calls `work(copies)` in the call's place, with `theta_` and `initial_` ready for a function.
  template <class Work>
  void run(const Work& work) {
    if (!owner_.cache_.functions) owner_.cache_.functions = std::make_shared<Functions>();
    Functions& kept = *owner_.cache_.functions;
    const Place place = choosePlace(kept);
    std::optional<GpuScope> scope;
    if (gpu_ && Place::gpu() != *gpu_) scope.emplace(gpu_->id);
    if (kept.last != job_ && stateBytes() >= kLargeStateBytes) {
      if (gpu_ && runtime::isCapturing(Stream().handle()))
        fail(
            "with states of 1 GiB or more, a CUDA graph can capture only the method that ran last");
      release(kept);
    }
    kept.last = job_;
    kept.host.run([&] {
      kept.gpu.run([&] {
        ArgumentCopies copies(place, kept.host, kept.gpu);
        // A GPU's function takes the parameters from the host too, and does not wait for them.
        ArgumentCopies onHost(Place::cpu(), kept.host, kept.gpu);
        theta_ = (theta_.place().isGpu() ? copies : onHost).input(theta_, VALUE_TYPE_DOUBLE);
        if (initial_) initial_ = copies.input(*initial_, owner_.options_.precision);
        onGpu_ = place.isGpu();
        work(copies);
        copies.finish();
      });
    });
  }

  FunctionBase& function(Job job) const {
    std::unique_ptr<FunctionBase>& kept = owner_.cache_.functions->byDevice[onGpu_ ? 1 : 0][job];
    if (kept) return *kept;
    auto made = FunctionBase::funcRegistrar_.createByType(std::string(kFunctionOf[job]) +
                                                          (onGpu_ ? "-GPU" : "-CPU"));
    FuncConfig config;
    config.set("circuit", job == kUnitary ? onRows(owner_.circuit_) : owner_.circuit_);
    if (job == kApplyToZeros) config.set("fromZeros", true);
    if (job >= kValues) {
      config.set("precision",
                 owner_.options_.precision == VALUE_TYPE_COMPLEX64 ? "single" : "double");
      if (job != kBackState) config.set("observables", owner_.observables_);
    }
    if (job != kSample) made->init(config);
    return *(kept = std::move(made));
  }

  // For the gradient functions.
  void differentiate(const std::optional<Array>& cotangent,
                     const std::vector<Array>& results) const {
    BufferArgs inputs;
    BufferArgs outputs;
    inputs.addArg(theta_);
    if (cotangent) inputs.addArg(*cotangent);
    if (initial_) inputs.addArg(*initial_);
    for (const Array& result : results) outputs.addArg(result);
    function(job_).calc(inputs, outputs);
  }

  void apply(const Array& states) const { apply(theta_, initial_, states); }

  // Large states go a few at a time, each few with a seed of their own.
  void sample(ArgumentCopies& copies, const Array& shots, uint64_t seed) const {
    Dims dims = batch_;
    size_t count = shots.size() / shots.shape().dims().back();
    size_t split = 0;
    for (; count > std::max<size_t>(kSampledBytes / stateBytes(), 1); ++split)
      count /= std::exchange(dims[split], 1);
    dims.push_back(length_);
    const Array states = copies.scratch(owner_.options_.precision, TensorShape(dims));
    std::mt19937_64 seeds(seed);
    const size_t parts = shots.size() / shots.shape().dims().back() / count;
    for (size_t part = 0; part < parts; ++part) {
      const auto partOf = [&](Array array) {
        for (size_t dim = split, rest = part; dim-- > 0; rest /= batch_[dim])
          array = array.slice(dim, rest % batch_[dim], rest % batch_[dim] + 1);
        return array;
      };
      apply(partOf(broadcast(theta_, batch_)),
            initial_ ? std::optional(partOf(broadcast(*initial_, batch_))) : std::nullopt, states);
      function(kSample).init(FuncConfig()
                                 .set("shots", shots.shape().dims().back())
                                 .set("seed", part == 0 ? seed : seeds()));
      calc(kSample, states, partOf(shots));
    }
  }

  void makeUnitaries(ArgumentCopies& copies, const Array& matrices) const {
    const ValueType type = matrices.valueType();
    const Array zeroAndOne = copies.input(Array::of<complex128>({2}, {0, 1}), type);
    const auto fill = [&](const Dims& dims, const Strides& strides, size_t number) {
      const TensorShape shape(dims);
      Array::view(matrices.data(), type, shape, strides)
          .copyFrom(Array::view(zeroAndOne.slice(0, number, number + 1).data(), type, shape,
                                Strides(dims.size())),
                    Stream());
    };
    const size_t size = length_ * length_;
    fill({matrices.size()}, {1}, 0);
    fill({matrices.size() / size, length_},
         {static_cast<int64_t>(size), static_cast<int64_t>(length_ + 1)}, 1);
    Dims dims = batch_;
    dims.push_back(size);
    calc(kUnitary, broadcast(theta_, batch_), matrices.reshape(TensorShape(dims)));
  }

 private:
  size_t stateBytes() const {
    return Array::view(nullptr, owner_.options_.precision, {length_}).bytes();
  }

  void checkTheta() const {
    const std::vector<std::string>& names = owner_.parameters();
    const size_t count = theta_.ndims() > 0 ? theta_.shape().dims().back() : names.size();
    if (count < names.size()) {
      fail("the circuit's parameter {} has no value: theta is {}, and there are {} parameters",
           names[count], theta_.toString(), names.size());
    }
    if (count > names.size())
      fail("theta is {}, but the circuit has only {} parameters", theta_.toString(), names.size());
    if (theta_.size() == 0 || !isFloatOrDouble(theta_.valueType())) return;
    std::optional<GpuScope> scope;
    if (theta_.place().isGpu()) {
      scope.emplace(theta_.place().id);
      if (runtime::isCapturing(Stream().handle())) return;
      // The values come to the host only to be named, or where finite ones can make a bad angle.
      const NonFinite found = findNonFinite(theta_);
      if (!found.nan && !found.infinity && owner_.partialAngles_.empty()) return;
    }
    const Array packed = theta_.hostContiguous();
    visitTypeAmong<float, double>(packed.valueType(), [&](auto zero) {
      const auto* values = packed.data<decltype(zero)>();
      for (size_t at = 0; at < packed.size(); ++at) {
        if (!std::isfinite(values[at]))
          fail("the parameter {} is {}, not a finite number", names[at % count], values[at]);
      }
      for (size_t first = 0; first < packed.size(); first += count) {
        for (const Angle& angle : owner_.partialAngles_) {
          const double x = evaluateAngle(angle, [&](int index) { return values[first + index]; });
          if (std::isfinite(x)) continue;
          std::set<std::string> used;
          for (const AngleOp& op : angle.ops()) {
            if (op.kind == AngleOp::kParameter)
              used.insert(fmt::format("{}={}", names[op.parameter], values[first + op.parameter]));
          }
          fail("with {} an angle is {}, not a finite number", fmt::join(used, ", "), x);
        }
      }
    });
  }

  void note(const Array& array) {
    if (array.size() == 0 || !array.place().isGpu()) return;
    if (gpu_ && *gpu_ != array.place())
      fail("the arrays are on {} and on {}", gpu_->toString(), array.place().toString());
    gpu_ = array.place();
  }

  Place choosePlace(Functions& kept) const {
    const DeviceType device = owner_.options_.device;
    if (device == DEVICE_TYPE_CPU) return Place::cpu();
    if (gpu_) return *gpu_;
    if (device == DEVICE_TYPE_GPU) return Place::gpu();
    double states = job_ == kUnitary ? static_cast<double>(length_) : 1;
    for (const size_t extent : batch_) states *= static_cast<double>(extent);
    const double sweeps = job_ == kGradient ? 4.0 * static_cast<double>(owner_.observables_.size())
                          : job_ >= kBack   ? 4
                                            : 1;
    const auto gates = static_cast<double>(owner_.circuit_.gates().size() + 50);
    if (std::ldexp(states * sweeps * gates, owner_.qubits()) < kWorkForGpu || gpuCount() == 0)
      return Place::cpu();
    if (!kept.gpuBytes) kept.gpuBytes = gpuFreeBytes();
    // Beside the scratch states, there may be a copy of each state that comes or goes.
    const bool movesStates = initial_ || job_ < kSample || job_ == kBackState;
    const double needed = (job_ > kValues ? 2 : 1) + (evolves(owner_.circuit_) ? 2 : 0) +
                          (movesStates ? 3 * states : 0);
    return needed * static_cast<double>(stateBytes()) < 0.95 * static_cast<double>(*kept.gpuBytes)
               ? Place::gpu()
               : Place::cpu();
  }

  static void release(Functions& kept) {
    for (auto& functions : kept.byDevice) {
      for (const std::unique_ptr<FunctionBase>& function : functions) {
        if (function) function->releaseMemory();
      }
    }
    kept.host.release();
    kept.gpu.release();
  }

  void calc(Job job, const Array& input, const Array& output) const {
    BufferArgs inputs;
    BufferArgs outputs;
    inputs.addArg(input);
    outputs.addArg(output);
    function(job).calc(inputs, outputs);
  }

  void apply(const Array& theta, const std::optional<Array>& initial, const Array& states) const {
    const Dims batch(states.shape().dims().begin(), states.shape().dims().end() - 1);
    if (initial) states.copyFrom(broadcast(*initial, batch), Stream());
    calc(initial ? kApply : kApplyToZeros, theta.ndims() == 1 ? theta : broadcast(theta, batch),
         states);
  }

  CompiledCircuit& owner_;
  Job job_;
  size_t length_;
  Array theta_;
  std::optional<Array> initial_;
  Dims batch_;
  /// Where new results go.
  Place home_;
  /// The GPU of those arrays that are on one.
  std::optional<Place> gpu_;
  bool onGpu_ = false;
};

CompiledCircuit::CompiledCircuit(const Program& program, const ObservableList& observables,
                                 const CompileOptions& options)
    : circuit_(gatesOf(program)),
      observables_(observables),
      options_(options),
      fixesStart_(program.resetsFirst || program.start),
      lacksIdleQubits_(program.labels && program.labels->declared > program.labels->kept.size()) {
  if (!isComplexType(options.precision))
    fail("the precision must be complex64 or complex128, not {}", valueTypeName(options.precision));
  if (options.device == DEVICE_TYPE_GPU) requireGpu();
  if (observables.size() > 0) {
    const std::string text = checkedObservables(program, observables.text());
    if (lacksIdleQubits_ && observables.matrices().empty()) observables_ = text;
  }
  for (const ObservableList::Matrix& matrix : observables.matrices()) {
    if (lacksIdleQubits_ || matrix.entries.shape()[0] != bit(qubits())) {
      fail("observable {} is {}, but the circuit has {} qubits", matrix.observable,
           matrix.entries.toString(), lacksIdleQubits_ ? program.labels->declared : qubits());
    }
  }
  for (const CircuitGate& gate : circuit_.gates()) {
    const Angle* angle = angleOf(gate);
    if (angle != nullptr && isPartial(*angle)) partialAngles_.push_back(*angle);
  }
  if (!program.start) return;
  std::vector<complex128> amplitudes(bit(qubits()));
  for (size_t i = 0; i < program.start->amplitudes.size(); ++i)
    amplitudes[scatterBits(i, program.start->qubits)] = program.start->amplitudes[i];
  start_ = Array::view(amplitudes.data(), {amplitudes.size()}).convert(options.precision);
}

Array CompiledCircuit::state(const CircuitInputs& inputs, const std::optional<Array>& into) {
  Call call(*this, inputs, kApply);
  Array states = call.result(into ? &*into : nullptr, options_.precision, {bit(qubits())});
  call.run([&](ArgumentCopies& copies) { call.apply(copies.output(states, options_.precision)); });
  return states;
}

Array CompiledCircuit::expectation(const CircuitInputs& inputs, const std::optional<Array>& into) {
  Call call(*this, inputs, kValues);
  Array values = call.result(into ? &*into : nullptr, VALUE_TYPE_DOUBLE, {observables_.size()});
  call.run([&](ArgumentCopies& copies) {
    call.differentiate({}, {copies.output(values, VALUE_TYPE_DOUBLE)});
  });
  return values;
}

ValuesAndGradients CompiledCircuit::valueAndGradient(
    const CircuitInputs& inputs, const std::optional<ValuesAndGradients>& into) {
  Call call(*this, inputs, kGradient);
  ValuesAndGradients both{
      call.result(into ? &into->values : nullptr, VALUE_TYPE_DOUBLE, {observables_.size()}),
      call.result(into ? &into->gradients : nullptr, VALUE_TYPE_DOUBLE,
                  {observables_.size(), parameters().size()})};
  call.run([&](ArgumentCopies& copies) {
    call.differentiate({}, {copies.output(both.values, VALUE_TYPE_DOUBLE),
                            copies.output(both.gradients, VALUE_TYPE_DOUBLE)});
  });
  return both;
}

InputGradients CompiledCircuit::backward(const CircuitInputs& inputs, const Array& cotangent,
                                         const std::optional<InputGradients>& into) {
  const bool isOfState = isComplexType(cotangent.valueType());
  Call call(*this, inputs, isOfState ? kBackState : kBack);
  call.join(cotangent, "the cotangent", isOfState, isOfState ? bit(qubits()) : observables_.size());
  if (into && into->initial && !inputs.initial)
    fail("there is no initial state to differentiate by");
  InputGradients gradients{
      call.result(into ? &into->theta : nullptr, VALUE_TYPE_DOUBLE, {parameters().size()})};
  if (into ? into->initial.has_value() : inputs.initial.has_value()) {
    gradients.initial =
        call.result(into ? &*into->initial : nullptr, options_.precision, {bit(qubits())});
  }
  call.run([&](ArgumentCopies& copies) {
    std::vector outputs = {copies.output(gradients.theta, VALUE_TYPE_DOUBLE)};
    if (gradients.initial) outputs.push_back(copies.output(*gradients.initial, options_.precision));
    call.differentiate(copies.input(cotangent, isOfState ? options_.precision : VALUE_TYPE_DOUBLE),
                       outputs);
  });
  return gradients;
}

Array CompiledCircuit::sample(const CircuitInputs& inputs, size_t shots,
                              std::optional<uint64_t> seed, const std::optional<Array>& into) {
  Call call(*this, inputs, kSample);
  Array samples = call.result(into ? &*into : nullptr, VALUE_TYPE_INT64, {shots});
  if (samples.size() == 0) return samples;
  if (!seed) {
    std::random_device source;
    seed = uint64_t{source()} << 32 | source();
  }
  call.run([&](ArgumentCopies& copies) {
    call.sample(copies, copies.output(samples, VALUE_TYPE_INT64), *seed);
  });
  return samples;
}

Array CompiledCircuit::unitary(const CircuitInputs& inputs, const std::optional<Array>& into) {
  if (inputs.initial) fail("a unitary takes no initial state");
  if (2 * qubits() > Circuit::kMaxQubits) fail("out of memory: a unitary of {} qubits", qubits());
  Call call(*this, inputs, kUnitary);
  Array matrices =
      call.result(into ? &*into : nullptr, options_.precision, {bit(qubits()), bit(qubits())});
  if (matrices.size() == 0) return matrices;
  call.run([&](ArgumentCopies& copies) {
    call.makeUnitaries(copies, copies.output(matrices, options_.precision, true));
  });
  return matrices;
}

}  // namespace paddle
