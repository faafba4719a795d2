// Stands in for CUDA's graphs in a build without a CUDA toolkit.
#include "paddle/math/CudaGraph.h"
#include "paddle/math/base/Machine.h"

namespace paddle {

CudaGraph::CudaGraph(const std::function<void()>& /*calls*/) { requireGpu(); }
void CudaGraph::launch() const { requireGpu(); }

}  // namespace paddle
