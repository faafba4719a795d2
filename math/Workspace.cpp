#include "paddle/math/Workspace.h"

#include "paddle/math/Runtime.h"

namespace paddle {

void* Workspace::take(size_t bytes) {
  const Place place = Place::current(device_);
  if (place.isGpu() && !usedGpu_) awaitLastUse(place);

  if (taken_ == blocks_.size()) blocks_.emplace_back(bytes, place);
  MemoryHandle& block = blocks_[taken_++];
  if (block.getSize() < bytes || block.place() != place) {
    block = MemoryHandle(0, Place::cpu());  // so that the old and the new need not both fit
    block = MemoryHandle(bytes, place);
  }
  if (place.isGpu()) keepForGraph(block.owner());
  return block.getBuf();
}

void Workspace::keepForGraph(std::shared_ptr<const void> memory) {
  if (runtime::isCapturing(Stream().handle())) keptForGraphs_.insert(std::move(memory));
}

void Workspace::awaitLastUse(Place place) {
  // A graph cannot wait for an event from outside it.
  CUstream_st* stream = Stream().handle();
  if (lastUse_ && !runtime::isCapturing(stream)) runtime::wait(stream, lastUse_.get());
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
