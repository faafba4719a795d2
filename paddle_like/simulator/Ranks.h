// What a Simulator needs of the processes that share its state.
#pragma once

#include <cstddef>
#include <functional>

namespace paddle {

/// The processes that share a simulation, as one of them sees it. paddle_like/ranks/Mpi.h makes one
/// of an MPI communicator.
class Ranks {
 public:
  virtual ~Ranks() = default;

  /// All ranks call it with as many bytes, and get the bitwise or of them all.
  virtual void merge(void* data, size_t bytes) = 0;
  /// Starts to send to `peer` and to receive from it, and returns what waits for both. The peer
  /// does the same, with the sizes exchanged. Each size is below 2^31, and may be 0.
  virtual std::function<void()> trade(int peer, const void* sent, size_t sentBytes, void* received,
                                      size_t receivedBytes) = 0;

  int rank = 0;  ///< This process's number, from 0.
  int size = 1;  ///< The number of processes.
  /// This process's number among those on its machine. It picks the GPU, so a host that runs
  /// several communicators on one machine may change it.
  int localRank = 0;
  /// The number of processes on this machine.
  int localSize = 1;
  /// Whether `trade` takes a GPU's memory.
  bool takesGpuMemory = false;
};

}  // namespace paddle
