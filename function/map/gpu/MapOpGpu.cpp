#include <cstring>

#include "paddle/function/map/MapOp.h"
#include "paddle/function/map/gpu/Kernel.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Log.h"
#include "paddle/math/gpu/Compiler.h"

namespace paddle {
namespace map {
namespace {

struct Launch {
  GpuKernel kernel;
  cudaKernel_t code;
  size_t blocks;
};

void launch(const Launch& own, const std::vector<int64_t>& words, bool startsEarly) {
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{static_cast<unsigned>(own.blocks),
                                  static_cast<unsigned>(own.kernel.threading.threads()),
                                  0,
                                  Stream().handle(),
                                  &early,
                                  startsEarly ? 1U : 0U};
  void* arguments[] = {const_cast<int64_t*>(words.data())};
  checkCuda(cudaLaunchKernelExC(&config, static_cast<const void*>(own.code), arguments),
            "launching a generated kernel");
}

std::vector<int64_t> wordsOf(const GpuKernel& kernel, const MapProblem& problem,
                             const std::vector<void*>& buffers) {
  std::vector<int64_t> words = kernel.words;
  for (const auto& [at, buffer] : kernel.addresses)
    words[at] = reinterpret_cast<int64_t>(buffers[buffer]);
  for (const auto& [at, buffer] : kernel.hostValues)
    std::memcpy(&words[at], buffers[buffer], problem.arrays[buffer]->bytes());
  for (const auto& [at, number] : kernel.numbers) words[at] = bitsOf(number, *problem.numbers);
  return words;
}

const MemoryHandle& countersOf(const MapProblem& problem) {
  const auto found = problem.counters->find(Place::gpu().id);
  if (found != problem.counters->end()) return found->second;
  const MemoryHandle counters(kMaxSplitGroups * sizeof(unsigned), Place::gpu());
  checkCuda(cudaMemsetAsync(counters.getBuf(), 0, counters.getSize(), Stream().handle()),
            "clearing memory");
  return problem.counters->emplace(Place::gpu().id, counters).first->second;
}

std::vector<Launch> launchesOf(std::vector<GpuKernel> kernels) {
  std::vector<std::string> sources;
  sources.reserve(kernels.size());
  for (GpuKernel& kernel : kernels) {
    CALL_LOG(3) << kernel.source;
    sources.push_back(std::move(kernel.source));
  }
  std::vector<Launch> launches;
  for (cudaKernel_t code : loadKernels(sources, "map")) {
    GpuKernel& kernel = kernels[launches.size()];
    int each = 0;
    checkCuda(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            &each, static_cast<const void*>(code), static_cast<int>(kernel.threading.threads()), 0),
        "asking how many blocks fit");
    const size_t parts =
        kernel.threading.partsFor(std::max(each, 1) * gpuAttribute(cudaDevAttrMultiProcessorCount));
    kernel.words[GpuKernel::kParts] = static_cast<int64_t>(parts);
    const size_t blocks = kernel.threading.groups * parts;
    if (blocks > INT32_MAX) fail("a pass needs {} thread blocks, and the limit is 2^31", blocks);
    kernel.partialBytes *= parts > 1 ? blocks : 0;
    launches.push_back({std::move(kernel), code, blocks});
  }
  return launches;
}

Runner prepare(const MapProblem& first) {
  for (size_t i = 0; i < first.planned->graph.inputCount(); ++i) {
    const Array& array = *first.arrays[i];
    if (array.size() > 1 && !array.place().isGpu()) {
      fail("input {} ({}) is on the host, from where the GPU takes only a single element",
           first.schema->inputs[i].name, array.toString());
    }
  }
  Schedule schedule = makeSchedule(first.planned->graph);
  CALL_LOG(1) << "  " << schedule.toString();
  std::vector<Launch> launches =
      launchesOf(writeKernels(schedule, first.arrays, first.planned->graph.inputCount()));
  const size_t scratchBytes = schedule.scratchBytes(first.arrays.size());
  size_t partialBytes = 0;
  for (const Launch& own : launches) partialBytes = std::max(partialBytes, own.kernel.partialBytes);
  const bool startsEarly = gpuAttribute(cudaDevAttrComputeCapabilityMajor) >= 9;
  return [=, schedule = std::move(schedule), launches = std::move(launches)](
             const MapProblem& problem, Workspace& workspace) {
    // Taking the partial totals also orders this call's use of the counters after the last one's.
    const size_t bytes = scratchBytes + partialBytes;
    char* scratch = bytes > 0 ? workspace.take<char>(bytes) : nullptr;
    void* counters = partialBytes > 0 ? countersOf(problem).getBuf() : nullptr;
    const std::vector<void*> buffers = schedule.locate(problem.addresses(), scratch);
    for (const Launch& own : launches) {
      std::vector<int64_t> words = wordsOf(own.kernel, problem, buffers);
      words[GpuKernel::kPartials] = reinterpret_cast<int64_t>(scratch + scratchBytes);
      words[GpuKernel::kCounters] = reinterpret_cast<int64_t>(counters);
      launch(own, words, startsEarly);
    }
  };
}

}  // namespace
}  // namespace map

void MapOp::gpu(const MapProblem& problem, Workspace& workspace) {
  map::Runner& runner = problem.planned->runners[Place::gpu().id];
  if (!runner) runner = map::prepare(problem);
  runner(problem, workspace);
}

}  // namespace paddle
