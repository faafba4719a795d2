// Runs a dense product, a sparse product, a gate and a circuit on the CPU, and compares each result
// with the reference's and with each GPU's.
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

// Returns the result of one call, and prints a call's time. `twin` is CPU, GPU or REF.
Array run(const std::string& twin, const Job& job) {
  const Place place = twin == "GPU" ? Place::gpu() : Place::cpu();
  const auto function = FunctionBase::funcRegistrar_.createByType(job.type + "-" + twin);
  function->init(job.config);
  BufferArgs inputs;
  BufferArgs outputs;
  for (const AnyArray& input : job.inputs) inputs.addArg(copyTo(input, place));
  outputs.addArg(job.output.to(place), ASSIGN_TO);
  const auto timeCall = [&] {
    const auto start = std::chrono::steady_clock::now();
    function->calc(inputs, outputs);
    if (place.isGpu()) Stream().synchronize();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start);
  };
  auto time = timeCall();
  Array result = outputs[0].array().to(Place::cpu());
  // A first call also plans and allocates. The reference does neither.
  if (twin != "REF") time = timeCall();
  std::printf("  %-9s %9.3f ms", (place.isGpu() ? place.toString() : twin).c_str(), time.count());
  return result;
}

bool agreesWithTwins(const Job& job) {
  std::printf("%s\n", job.title);
  const Array onCpu = run("CPU", job);
  std::printf("\n");
  const auto agreesWith = [&](const std::string& twin) {
    const Comparison comparison =
        compareArrays(run(twin, job), onCpu, Tolerance::of(onCpu.valueType()));
    std::printf("   differs from the CPU by %.1e of the norm\n", comparison.error);
    return comparison.passed;
  };
  bool agrees = agreesWith("REF");
  for (int id = 0; id < gpuCount(); ++id) {
    const GpuScope scope(id);
    agrees = agreesWith("GPU") && agrees;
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
  const std::vector<Job> jobs = {{"Dense product, 512 x 512 x 512, float32",
                                  "MulOp",
                                  FuncConfig(),
                                  {floats(512, 512), floats(512, 512)},
                                  floats(512, 512)},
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
                                 {"Quantum Fourier transform on 20 qubits, 220 gates, complex64",
                                  "ApplyCircuit",
                                  FuncConfig().set("circuit", fourierTransform(20)),
                                  {},
                                  random.array(VALUE_TYPE_COMPLEX64, {size_t{1} << 20})}};

  const CpuInfo cpu = cpuInfo();
  std::printf("CPU: %d threads, %s, OpenBLAS core %s\n", cpu.threads,
              cpu.vectorInstructions.c_str(), cpu.blasCore.c_str());
  for (int id = 0; id < gpuCount(); ++id) std::printf("GPU %d: %s\n", id, gpuInfo(id).name.c_str());
  if (gpuCount() == 0) std::printf("GPU: none (%s)\n", whyNoGpu().c_str());
  std::printf("REF: the reference, which is each function's definition in double precision\n");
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
