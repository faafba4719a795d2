// The steps of the three gradient functions, for both devices. plan/Backward.h has the method.
#include <algorithm>

#include "paddle/function/circuit/ops/GradientOps.h"
#include "paddle/function/circuit/run/ChainRule.h"
#include "paddle/math/Copy.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

// Small states run several at once, in at most this much memory.
constexpr size_t kBytesOnCpu = size_t{64} << 20;
constexpr size_t kBytesOnGpu = size_t{256} << 20;

// Past this, the bytes of two states would not fit 64 bits.
constexpr int kMaxQubits = 58;

// Some consecutive items of a call, whose rows lie contiguous in scratch memory.
class Items {
 public:
  Items(const GradientProblem& problem, GradientDevice& device, size_t first, size_t count)
      : problem_(problem),
        device_(device),
        planned_(problem.observables != nullptr ? problem.planned->phaseless() : *problem.planned),
        first_(first),
        count_(count),
        qubits_(planned_.circuit.qubits()),
        parameters_(Array::view(gather<double>(problem.parameters),
                                {count, problem.parameters.row.extent})),
        states_(runOn(takeStates())) {}

  void run() {
    if (problem_.kind == GradientKind::kExpectation) {
      goForwards();
      return findValues();
    }
    // These come first, so that the two ways find their own scratch memory in the same blocks.
    const BackwardPlan& plan = planned_.backward(problem_.type, device_.backwardGeometry);
    void* costates = takeStates();
    auto* byAngle = take<double>(plan.angles.size());
    goForwards();
    startCostates(costates);
    for (const BackwardPart& part : plan.parts)
      goBack(part, {costates, byAngle + part.firstAngle, static_cast<int64_t>(plan.angles.size())});
    if (const size_t count = problem_.parameters.row.extent; count > 0) {
      auto* gradients = take<double>(count);
      device_.applyChainRule(planned_, plan,
                             {{},
                              {},
                              {},
                              {},
                              {},
                              count_,
                              plan.angles.size(),
                              count,
                              parameters_.data<double>(),
                              byAngle,
                              gradients});
      copy(problem_.gradients, gradients, false);
    }
    if (!problem_.initialGradient) return;
    if (!plan.early.gates().empty()) {
      PlannedCircuit& early = planned_.earlyOf(plan);
      device_.run(early, early.plan(problem_.type, false, device_.geometry), runOn(costates),
                  nullptr);
    }
    copy(problem_.initialGradient, costates, false);
  }

 private:
  template <class T>
  T* take(size_t each) const {
    return device_.workspace.take<T>(count_ * each);
  }
  void* takeStates() const { return take<char>(bit(qubits_) * sizeOfValuType(problem_.type)); }

  // Between an argument and scratch memory, in as few evenly spaced pieces as will do.
  void copy(const ItemRows& rows, void* scratch, bool gathers) const {
    const auto bytes = static_cast<int64_t>(sizeOfValuType(rows.array->valueType()));
    for (size_t done = 0; done < count_ && rows.row.extent > 0;) {
      Loops piece = {{rows.row.extent, {rows.row.strides[0], 1}}};
      size_t span = 1;
      for (auto loop = rows.items.rbegin(); loop != rows.items.rend(); ++loop) {
        const size_t turns =
            std::min(loop->extent - (first_ + done) / span % loop->extent, (count_ - done) / span);
        if (turns == 0) break;
        piece.push_back({turns, {loop->strides[0], static_cast<int64_t>(span * rows.row.extent)}});
        span *= turns;
        if (turns < loop->extent) break;
      }
      void* own = static_cast<char*>(rows.array->data()) +
                  loopOffsets(rows.items, first_ + done)[0] * bytes;
      void* packed = static_cast<char*>(scratch) + done * rows.row.extent * bytes;
      if (gathers) {
        for (Loop& loop : piece) std::swap(loop.strides[0], loop.strides[1]);
      }
      copyElements(device_.workspace.device(), gathers ? packed : own, gathers ? own : packed,
                   bytes, piece);
      done += span;
    }
  }

  template <class T>
  T* gather(const ItemRows& rows) const {
    T* scratch = take<T>(rows.row.extent);
    copy(rows, scratch, true);
    return scratch;
  }

  CircuitRun runOn(void* states) const {
    const Loop items{
        count_, {int64_t{1} << qubits_, static_cast<int64_t>(problem_.parameters.row.extent), 1}};
    return {{problem_.type, states, qubits_, 1, {items}}, &parameters_};
  }

  void goForwards() {
    const Plan& plan = planned_.plan(problem_.type, !problem_.initial, device_.geometry);
    if (problem_.initial) {
      copy(problem_.initial, states_.state, true);
    } else {
      const auto* zero =
          static_cast<const char*>(device_.zeroAndOne(planned_, plan, problem_.type));
      const size_t bytes = sizeOfValuType(problem_.type);
      const DeviceType device = device_.workspace.device();
      copyElements(device, states_.state, zero, bytes, {{count_ << qubits_, {1, 0}}});
      copyElements(device, states_.state, zero + bytes, bytes,
                   {{count_, {int64_t{1} << qubits_, 0}}});
    }
    device_.run(planned_, plan, states_, nullptr);
  }

  void findValues() {
    ProductObservables& observables = *problem_.observables;
    const size_t count = observables.paulis().count();
    auto* values = take<double>(count);
    ExpectationProblem paulis{states_, {values, count, 1}, &observables.paulis()};
    paulis.batch[0].strides[1] = static_cast<int64_t>(count);
    device_.findValues(paulis);
    for (size_t which = 0; which < observables.matrices().size(); ++which) {
      const size_t own = observables.matrices()[which].observable;
      device_.addMatrix(observables,
                        {problem_.type,
                         qubits_,
                         count_,
                         states_.state,
                         {nullptr, count, own, 0},
                         nullptr,
                         values + own,
                         static_cast<int64_t>(count)},
                        which);
    }
    copy(problem_.values, values, false);
  }

  void startCostates(void* costates) {
    if (problem_.observables == nullptr) return copy(problem_.cotangent, costates, true);
    const Workspace::Reuse reuse(device_.workspace);
    ProductObservables& observables = *problem_.observables;
    const ObservableWeights weights{
        problem_.cotangent ? gather<double>(problem_.cotangent) : nullptr,
        observables.paulis().count(), first_, 1};
    const ObservableProduct product{problem_.type,
                                    qubits_,
                                    count_,
                                    states_.state,
                                    weights,
                                    costates,
                                    problem_.values ? take<double>(1) : nullptr};
    device_.applyPaulis(observables, product);
    for (size_t which = 0; which < observables.matrices().size(); ++which)
      device_.addMatrix(observables, product, which);
    if (problem_.values) copy(problem_.values, product.sums, false);
  }

  void goBack(const BackwardPart& part, const Costates& costates) {
    if (part.hamiltonian) {
      device_.applyPaulis(*part.hamiltonian, {problem_.type,
                                              qubits_,
                                              count_,
                                              states_.state,
                                              {},
                                              nullptr,
                                              costates.products - 1,
                                              costates.rowStride,
                                              costates.first,
                                              part.controls});
    }
    device_.run(planned_, part.plan, states_, &costates);
    if (!part.correction) return;
    visitTypeAmong<complex64, complex128>(problem_.type, [&](auto zero) {
      states_.applyMatrix<decltype(zero)>(*part.correction, device_.applyGate, device_.workspace);
    });
  }

  const GradientProblem& problem_;
  GradientDevice& device_;
  PlannedCircuit& planned_;
  size_t first_;
  size_t count_;
  int qubits_;
  Array parameters_;
  CircuitRun states_;
};

}  // namespace

void runAdjointMethod(const GradientProblem& problem, GradientDevice& device) {
  PlannedCircuit& planned =
      problem.observables != nullptr ? problem.planned->phaseless() : *problem.planned;
  // A circuit is refused before any output is written.
  const size_t angles = problem.kind == GradientKind::kExpectation
                            ? 0
                            : planned.backward(problem.type, device.backwardGeometry).angles.size();
  const size_t numbers =
      4 * angles + 2 * problem.parameters.row.extent +
      (problem.observables != nullptr ? problem.observables->paulis().count() : 0);
  const int qubits = planned.circuit.qubits();
  if (qubits > kMaxQubits) fail("out of memory: two states of {} qubits", qubits);
  const size_t each = bit(qubits + 1) * sizeOfValuType(problem.type) + sizeof(double) * numbers;
  const size_t most = std::max<size_t>(
      (device.workspace.device() == DEVICE_TYPE_GPU ? kBytesOnGpu : kBytesOnCpu) / each, 1);
  for (size_t first = 0; first < problem.items; first += most) {
    const Workspace::Reuse reuse(device.workspace);
    Items(problem, device, first, std::min(most, problem.items - first)).run();
  }
}

}  // namespace paddle
