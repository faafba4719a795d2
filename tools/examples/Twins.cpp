// Runs a dense product, a sparse product, a gate and a circuit on every device, and compares the
// results.
#include <chrono>
#include <cmath>
#include <cstdio>

#include "paddle_like/paddle_like.h"

namespace {

using namespace paddle;  // NOLINT(google-build-using-namespace)

struct Job {
  const char* title;
  std::string type;
  FuncConfig config;
  std::vector<AnyArray> inputs;
  Array output;
};

// Returns the result of one call, and prints the time of a second, warm one.
Array runOn(Place place, const Job& job) {
  const std::string name = job.type + (place.isGpu() ? "-GPU" : "-CPU");
  const auto function = FunctionBase::funcRegistrar_.createByType(name);
  function->init(job.config);
  BufferArgs inputs;
  BufferArgs outputs;
  for (const AnyArray& input : job.inputs) inputs.addArg(copyTo(input, place));
  outputs.addArg(job.output.to(place), ASSIGN_TO);
  function->calc(inputs, outputs);
  Array result = outputs[0].array().to(Place::cpu());

  const auto start = std::chrono::steady_clock::now();
  function->calc(inputs, outputs);
  if (place.isGpu()) Stream().synchronize();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("  %-9s %9.3f ms", place.isGpu() ? place.toString().c_str() : "CPU", time.count());
  return result;
}

bool agreesWithTwins(const Job& job) {
  std::printf("%s\n", job.title);
  const Array onCpu = runOn(Place::cpu(), job);
  std::printf("\n");
  bool agrees = true;
  for (int id = 0; id < gpuCount(); ++id) {
    const GpuScope scope(id);
    const Comparison comparison =
        compareArrays(onCpu, runOn(Place::gpu(), job), Tolerance::of(onCpu.valueType()));
    std::printf("   differs from the CPU by %.1e of the norm\n", comparison.error);
    agrees = agrees && comparison.passed;
  }
  return agrees;
}

Circuit fourierTransform(int qubits) {
  Circuit circuit(qubits);
  for (int q = qubits - 1; q >= 0; --q) {
    circuit.add("h", {q});
    for (int c = q - 1; c >= 0; --c) circuit.add("cp", {c, q}, {std::ldexp(M_PI, c - q)});
  }
  for (int q = 0; q < qubits / 2; ++q) circuit.add("swap", {q, qubits - 1 - q});
  return circuit;
}

bool runJobs() {
  Random random(1);
  const auto floats = [&](size_t rows, size_t cols) {
    return random.array(VALUE_TYPE_FLOAT, {rows, cols});
  };
  const SparseArray sparse(VALUE_TYPE_FLOAT, 100000, 100000, 1600000, FLOAT_VALUE, SPARSE_CSR);
  random.fill(sparse);
  const auto h = static_cast<float>(std::sqrt(0.5));
  const std::vector<Job> jobs = {{"Dense product, 2048 x 2048 x 2048, float32",
                                  "MulOp",
                                  FuncConfig(),
                                  {floats(2048, 2048), floats(2048, 2048)},
                                  floats(2048, 2048)},
                                 {"Sparse product, 1.6 million entries times 32 columns, float32",
                                  "MulOp",
                                  FuncConfig(),
                                  {sparse, floats(100000, 32)},
                                  floats(100000, 32)},
                                 {"Hadamard gate on qubit 3 of 24, complex64",
                                  "ApplyGate",
                                  FuncConfig().set("targets", {3}),
                                  {Array::of<complex64>({2, 2}, {h, h, h, -h})},
                                  random.array(VALUE_TYPE_COMPLEX64, {size_t{1} << 24})},
                                 {"Quantum Fourier transform on 24 qubits, 312 gates, complex64",
                                  "ApplyCircuit",
                                  FuncConfig().set("circuit", fourierTransform(24)),
                                  {},
                                  random.array(VALUE_TYPE_COMPLEX64, {size_t{1} << 24})}};

  const CpuInfo cpu = cpuInfo();
  std::printf("CPU: %d threads, %s, OpenBLAS core %s\n", cpu.threads,
              cpu.vectorInstructions.c_str(), cpu.blasCore.c_str());
  for (int id = 0; id < gpuCount(); ++id) std::printf("GPU %d: %s\n", id, gpuInfo(id).name.c_str());
  if (gpuCount() == 0)
    std::printf("GPU: none (%s), so there is no twin to compare\n", whyNoGpu().c_str());
  bool agree = true;
  for (const Job& job : jobs) agree = agreesWithTwins(job) && agree;
  return agree;
}

}  // namespace

int main() {
  try {
    return runJobs() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
