// CUDA streams, and the choice of a thread's GPU and stream, without a CUDA header.
#pragma once

#include "paddle/math/ValueType.h"

// What a cudaStream_t points to, so that a host needs no CUDA header.
struct CUstream_st;

namespace paddle {

/// Paddle's streams. The default is the thread's current stream; 1 to 4 are shared by all threads.
/// They all take turns with CUDA's default stream.
enum hl_stream_t {
  HPPL_STREAM_DEFAULT = 0,  ///< The thread's current stream.
  HPPL_STREAM_1,            ///< Shared by all threads.
  HPPL_STREAM_2,            ///< Shared by all threads.
  HPPL_STREAM_3,            ///< Shared by all threads.
  HPPL_STREAM_4,            ///< Shared by all threads.
  HPPL_THREAD_STREAM_1,     ///< The calling thread's own.
  HPPL_THREAD_STREAM_2,     ///< The calling thread's own.
  HPPL_THREAD_STREAM_3,     ///< The calling thread's own.
  HPPL_THREAD_STREAM_4,     ///< The calling thread's own.
  HPPL_STREAM_END,          ///< The number of names.
};

/// Names a stream, and does not own it: one of Paddle's, or the caller's own `cudaStream_t`.
class Stream {
 public:
  /// One of Paddle's streams, or by default the thread's current one.
  Stream(hl_stream_t name = HPPL_STREAM_DEFAULT) : name_(name) {}
  /// The caller's `cudaStream_t`, which must outlive its use.
  Stream(CUstream_st* handle) : handle_(handle) {}

  /// The `cudaStream_t`, on the current GPU.
  CUstream_st* handle() const;
  /// Waits for the stream's work. Without a GPU there is none.
  void synchronize() const;

 private:
  hl_stream_t name_ = HPPL_STREAM_END;
  CUstream_st* handle_ = nullptr;
};

/// Paddle's name for Stream::synchronize().
inline void hl_stream_synchronize(hl_stream_t stream) { Stream(stream).synchronize(); }

/// While it lives, this thread's GPU calls, copies and allocations use the given GPU and stream.
/// Outside any scope they use CUDA's current device and default stream.
class GpuScope {
 public:
  /// Uses `stream` on the current GPU.
  explicit GpuScope(Stream stream);
  /// The same. Without this, a stream's name would convert to a GPU's number.
  explicit GpuScope(hl_stream_t stream) : GpuScope(Stream(stream)) {}
  /// Keeps the current stream if `gpu` is already current, and else takes its default stream.
  explicit GpuScope(int gpu);
  /// Uses `stream`, which must belong to `gpu`. Throws if there is no such GPU.
  GpuScope(int gpu, Stream stream);
  /// Returns to the former GPU and stream, without waiting for any work.
  ~GpuScope();
  GpuScope(const GpuScope&) = delete;
  GpuScope& operator=(const GpuScope&) = delete;

 private:
  int outerGpu_;
  int gpu_;
  CUstream_st* outerStream_;
};

}  // namespace paddle

// Set by the target paddle_like::compat. Every header that Paddle code includes leads here.
#ifdef PADDLE_LIKE_COMPAT
#include <algorithm>
#include <iomanip>

// NOLINTBEGIN(misc-unused-using-decls)
using paddle::hl_stream_synchronize, paddle::hl_stream_t, paddle::real;
using paddle::HPPL_STREAM_1, paddle::HPPL_STREAM_2, paddle::HPPL_STREAM_3, paddle::HPPL_STREAM_4;
using paddle::HPPL_STREAM_DEFAULT, paddle::HPPL_STREAM_END;
using paddle::HPPL_THREAD_STREAM_1, paddle::HPPL_THREAD_STREAM_2;
using paddle::HPPL_THREAD_STREAM_3, paddle::HPPL_THREAD_STREAM_4;
// NOLINTEND(misc-unused-using-decls)
#endif
