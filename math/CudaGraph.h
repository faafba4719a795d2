// Many GPU calls in one launch, without a CUDA header.
#pragma once

#include <functional>
#include <memory>

struct CUgraphExec_st;

namespace paddle {

/// A recording of GPU calls, which runs again without the host's work for each. It keeps their
/// addresses and keys, so their arrays and function objects must outlive it. Copies are shallow.
class CudaGraph {
 public:
  /// Records what `calls` puts on the current stream, and runs none of it. The same calls must have
  /// been made once before, and none may wait for the GPU. Throws if they do, or without a GPU.
  explicit CudaGraph(const std::function<void()>& calls);

  /// Runs the calls on the current stream, and does not wait for them.
  void launch() const;

 private:
  std::shared_ptr<CUgraphExec_st> graph_;
};

}  // namespace paddle
