#include "paddle/math/Workspace.h"

#include "paddle/math/Runtime.h"

namespace paddle {

void* Workspace::take(size_t bytes) {
  const Place place = Place::current(device_);
  const bool capturing = place.isGpu() && runtime::isCapturing(Stream().handle());
  if (place.isGpu() && !usedGpu_) awaitLastUse(place, capturing);

  if (taken_ == blocks_.size()) blocks_.push_back({MemoryHandle(bytes, place)});
  Block& block = blocks_[taken_++];
  if (block.memory.getSize() < bytes || block.memory.place() != place) {
    if (block.inGraph) retired_.push_back(block.memory);
    block = {MemoryHandle(0, Place::cpu())};  // so that the old and the new need not both fit
    block = {MemoryHandle(bytes, place)};
  }
  block.inGraph = block.inGraph || capturing;
  return block.memory.getBuf();
}

void Workspace::awaitLastUse(Place place, bool capturing) {
  // A graph cannot wait for an event from outside it.
  if (lastUse_ && !capturing) runtime::wait(Stream().handle(), lastUse_.get());
  if (place != lastPlace_) {
    lastUse_ = runtime::createEvent();
    lastPlace_ = place;
  }
  usedGpu_ = true;
}

void Workspace::markEndOfUse() {
  CUstream_st* stream = Stream().handle();
  if (!runtime::isCapturing(stream)) runtime::record(lastUse_.get(), stream);
}

}  // namespace paddle
