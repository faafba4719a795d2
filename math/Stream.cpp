#include "paddle/math/Stream.h"

#include <map>
#include <memory>

#include "paddle/math/Runtime.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"
#include "paddle/math/base/Machine.h"

namespace paddle {
namespace {

thread_local CUstream_st* currentStream = nullptr;

CUstream_st* ownStream(hl_stream_t name) {
  thread_local std::map<std::pair<int, hl_stream_t>, std::shared_ptr<CUstream_st>> streams;
  std::shared_ptr<CUstream_st>& stream = streams[{Place::gpu().id, name}];
  if (!stream) stream = runtime::createStream();
  return stream.get();
}

CUstream_st* sharedStream(hl_stream_t name) {
  static GrowingTable<std::shared_ptr<CUstream_st>> streams;
  const std::string key = std::to_string(Place::gpu().id * HPPL_STREAM_END + name);
  if (streams.find(key) == nullptr) streams.insert(key, runtime::createStream());
  return streams.find(key)->get();
}

}  // namespace

CUstream_st* Stream::handle() const {
  if (name_ == HPPL_STREAM_END) return handle_;
  if (name_ == HPPL_STREAM_DEFAULT) return currentStream;
  return name_ >= HPPL_THREAD_STREAM_1 ? ownStream(name_) : sharedStream(name_);
}

void Stream::synchronize() const {
  if (gpuCount() > 0) runtime::synchronize(handle());
}

GpuScope::GpuScope(Stream stream) : GpuScope(Place::gpu().id, stream) {}

GpuScope::GpuScope(int gpu) : outerGpu_(Place::gpu().id), gpu_(gpu), outerStream_(currentStream) {
  if (gpu == outerGpu_) return;
  if (gpu < 0 || gpu >= gpuCount()) {
    fail("there is no GPU {}: this machine has {}, numbered from 0", gpu, gpuCount());
  }
  runtime::selectGpu(gpu);
  currentStream = nullptr;
}

GpuScope::GpuScope(int gpu, Stream stream) : GpuScope(gpu) { currentStream = stream.handle(); }

GpuScope::~GpuScope() {
  currentStream = outerStream_;
  if (gpu_ != outerGpu_) runtime::restoreGpu(outerGpu_);
}

}  // namespace paddle
