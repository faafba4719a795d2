// Plans that only states of gigabytes get by themselves.
#include "paddle/function/Call.h"
#include "paddle/function/circuit/RandomCircuit.h"
#include "paddle/function/circuit/gpu/CircuitGpu.h"
#include "paddle/function/circuit/gpu/GpuGeometry.h"
#include "paddle/function/circuit/plan/Planner.h"
#include "paddle/math/base/Bits.h"
#include "paddle/testing/Support.h"
#include "paddle/testing/bench/BenchCircuits.h"

namespace paddle {
namespace {

TEST(PlanOnGpu, InHalfLinesAgreesWithTheCpu) {
  PADDLE_NEEDS_GPU();
  constexpr ValueType kType = VALUE_TYPE_COMPLEX128;
  Random random(testSeed());
  for (const Circuit& circuit :
       {randomCircuit(15, 400, 0, false, random), randomCircuit(19, 300, 0, true, random),
        bench_circuits::circuitOf("grid", 22), bench_circuits::circuitOf("volume", 22)}) {
    Geometry geometry = gpuGeometry(kType, circuit.qubits());
    --geometry.lowBits;
    const Plan plan = planCircuit(circuit, geometry);
    EXPECT_TRUE(std::any_of(plan.passes.begin(), plan.passes.end(), [&](const Pass& pass) {
      const auto* tiled = std::get_if<TilePass>(&pass);
      return tiled != nullptr && !hasBit(maskOf(tiled->tile), geometry.lowBits);
    }));
    const Array expected = random.array(kType, {bit(circuit.qubits())});
    const Array state = expected.to(Place::gpu());
    call("ApplyCircuit-CPU", {}, {expected}, FuncConfig().set("circuit", circuit));
    const GpuProgram program(plan, kType);
    Workspace workspace(DEVICE_TYPE_GPU);
    runPlanOnGpu(plan, program, {statesOf(state, "output"), nullptr}, workspace);
    TensorCheckErr(expected, state, {INFINITY, 0, 1e-13});
  }
}

}  // namespace
}  // namespace paddle
