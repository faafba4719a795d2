// Plans that the sweep's cases are too small for, or that the planner would not choose for them.
#include "paddle/function/Call.h"
#include "paddle/function/circuit/RandomCircuit.h"
#include "paddle/function/circuit/gpu/CircuitGpu.h"
#include "paddle/function/circuit/gpu/Encoder.h"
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

// The second has more tile factors than one launch has room for.
TEST(PlanOnGpu, WithTileFactorsAgreesWithTheCpu) {
  PADDLE_NEEDS_GPU();
  constexpr int kQubits = 20;
  Random random(testSeed());
  Circuit controlled(kQubits);
  for (int count = 0; count < 200; ++count) {
    controlled.add("h", {count % 7});
    for (int control = 16; control < kQubits; ++control)
      controlled.add("cp", {control, count % 7}, {random.uniform(0, 6)});
  }
  for (const ValueType type : {VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128}) {
    for (const Circuit& circuit : {bench_circuits::circuitOf("qft", kQubits), controlled}) {
      const Plan plan = planCircuit(circuit, gpuGeometry(type, kQubits));
      int factors = 0;
      for (const Pass& pass : plan.passes) {
        for (const GpuLaunch& launch : encodePass(plan, std::get<TilePass>(pass), type, 1 << 17))
          factors += launch.tileFactors;
      }
      EXPECT_GT(factors, 0);
      const Array expected = random.array(type, {2, bit(kQubits)});
      const Array state = expected.to(Place::gpu());
      call("ApplyCircuit-CPU", {}, {expected}, FuncConfig().set("circuit", circuit));
      call("ApplyCircuit-GPU", {}, {state}, FuncConfig().set("circuit", circuit));
      TensorCheckErr(expected, state, {INFINITY, 0, type == VALUE_TYPE_COMPLEX64 ? 1e-5 : 1e-13});
    }
  }
}

TEST(PlanOnGpu, ScaledShearsAreAsAccurateAsPlainOnes) {
  PADDLE_NEEDS_GPU();
  constexpr int kQubits = 16;
  constexpr ValueType kType = VALUE_TYPE_COMPLEX64;
  Random random(testSeed());
  const Circuit circuit = randomLayers(kQubits, 100, random);
  const Array start = random.array(kType, {bit(kQubits)});
  const Array exact = start.convert(VALUE_TYPE_COMPLEX128);
  call("ApplyCircuit-CPU", {}, {exact}, FuncConfig().set("circuit", circuit));
  const auto errorOf = [&](bool scalesShears) {
    Geometry geometry = gpuGeometry(kType, kQubits);
    geometry.scalesShears = scalesShears;
    const Plan plan = planCircuit(circuit, geometry);
    const Array state = start.to(Place::gpu());
    const GpuProgram program(plan, kType);
    Workspace workspace(DEVICE_TYPE_GPU);
    runPlanOnGpu(plan, program, {statesOf(state, "output"), nullptr}, workspace);
    const complex128* wanted = exact.data<complex128>();
    double squares = 0;
    for (const complex128 found : state.toVector<complex64>())
      squares += std::norm(found - *wanted++);
    return std::sqrt(squares);
  };
  const double ratio = errorOf(true) / errorOf(false);
  RecordProperty("ratio", std::to_string(ratio));
  EXPECT_LT(ratio, 1.25);
}

}  // namespace
}  // namespace paddle
