#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Machine.h"
#include "paddle/tools/command/Command.h"
#include "paddle/tools/command/Launch.h"

namespace paddle {
namespace {

int info(const std::vector<std::string>& operands) {
  if (!operands.empty()) fail("info takes no arguments, but got {:?}", operands[0]);
  fmt::print("version: {}\n", libraryVersion());
  if (gpuCount() == 0) fmt::print("GPU: none ({})\n", whyNoGpu());
  for (int id = 0; id < gpuCount(); ++id) {
    const GpuInfo gpu = gpuInfo(id);
    fmt::print("GPU {}: {}, compute capability {}.{}, {} MiB\n", id, gpu.name, gpu.major, gpu.minor,
               gpu.memoryBytes >> 20);
  }
  const CpuInfo cpu = cpuInfo();
  fmt::print("BLAS core: {} ({})\n", cpu.blasCore, cpu.blasConfig);
  if (cpu.blasCore == "Prescott" && cpu.vectorInstructions.rfind("AVX", 0) == 0) {
    fmt::print("  OpenBLAS does not know this processor; OPENBLAS_CORETYPE={} makes it faster\n",
               cpu.vectorInstructions == "AVX2" ? "Haswell" : "SkylakeX");
  }
  fmt::print("vector instructions: {}\nthreads: {}\n", cpu.vectorInstructions, cpu.threads);
  fmt::print("MPI: {}\n", mpiVersion());
  return 0;
}

}  // namespace

Command infoCommand() {
  return {"info",
          "",
          "Shows the version, the GPUs, and what the CPU code runs on.",
          {},
          "paddle_like info",
          info};
}

}  // namespace paddle
