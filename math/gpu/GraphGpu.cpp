#include "paddle/math/CudaGraph.h"
#include "paddle/math/Runtime.h"
#include "paddle/math/gpu/Cuda.h"

namespace paddle {

CudaGraph::CudaGraph(const std::function<void()>& calls) {
  // CUDA's default stream cannot be recorded.
  const int gpu = Place::gpu().id;
  const std::shared_ptr<CUstream_st> stream = runtime::createStream();
  const GpuScope scope(gpu, stream.get());
  checkCuda(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal),
            "starting to record a graph");
  cudaGraph_t recorded = nullptr;
  try {
    calls();
  } catch (...) {
    if (cudaStreamEndCapture(stream.get(), &recorded) == cudaSuccess) cudaGraphDestroy(recorded);
    cudaGetLastError();
    throw;
  }
  checkCuda(cudaStreamEndCapture(stream.get(), &recorded), "recording a graph");
  const std::shared_ptr<CUgraph_st> owner(recorded, cudaGraphDestroy);
  cudaGraphExec_t runnable = nullptr;
  checkCuda(cudaGraphInstantiate(&runnable, recorded), "instantiating a graph");
  graph_.reset(runnable, cudaGraphExecDestroy);
}

void CudaGraph::launch() const {
  checkCuda(cudaGraphLaunch(graph_.get(), Stream().handle()), "launching a graph");
}

}  // namespace paddle
