#include "paddle_like/acro/Storage.h"

#include "paddle/math/Array.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/Machine.h"

namespace acro {
namespace {

using paddle::Array;
using paddle::fail;

// A program may give one pointer for both sides.
template <class T>
void copy(T* to, T* from, size_t size) {
  if (to != from) Array::view(to, {size}).copyFrom(Array::view(from, {size}));
}

}  // namespace

bool isCudaReady() noexcept { return paddle::gpuCount() > 0; }

template <class T>
void Storage<T>::allocate(int size, T* hdata, T* ddata, bool ongpu) {
  if (IsInitialized()) fail("Init: this is initialised already");
  if (size <= 0) fail("Init: the size must be positive, but is {}", size);
  if (ddata != nullptr && hdata == nullptr) fail("Init: device data needs host data too");
  if (ongpu && ddata == nullptr) fail("Init: ongpu needs device data");
  Shared made{static_cast<size_t>(size), hdata, ddata, ongpu};
  if (hdata == nullptr) {
    const paddle::MemoryHandle memory(made.size * sizeof(T), paddle::Place::cpu());
    made.hostOwner = memory.owner();
    made.host = static_cast<T*>(memory.getBuf());
  }
  shared_ = std::make_shared<Shared>(std::move(made));
  size_ = size;
}

template <class T>
void Storage<T>::viewPart(const Storage& whole, int offset, int size) {
  shared_ = whole.shared_;
  offset_ = whole.offset_ + offset;
  size_ = size;
  isPart_ = true;
}

template <class T>
typename Storage<T>::Shared& Storage<T>::shared() const {
  if (!shared_) fail("a tensor or index vector is used before its Init");
  return *shared_;
}

template <class T>
Array Storage<T>::array(bool onGpu) const {
  return Array::view((onGpu ? shared().device : shared().host) + offset_,
                     {static_cast<size_t>(size_)});
}

template <class T>
void Storage<T>::Retarget(T* hdata, T* ddata) {
  Shared& own = shared();
  if (isPart_ || own.hostOwner) fail("Retarget: this {}", isPart_ ? "is a slice" : "owns its data");
  if (hdata == nullptr) fail("Retarget: the host data is null");
  // Where one pointer stood for both sides, the old one must not stay behind.
  if (ddata == nullptr && own.device == own.host) ddata = hdata;
  own.host = hdata;
  if (ddata == nullptr || ddata == own.device) return;
  own.device = ddata;
  own.deviceOwner.reset();
}

template <class T>
void Storage<T>::MapToGPU() {
  if (!isCudaReady()) return;
  if (IsMappedToGPU()) fail("MapToGPU: this is mapped already");
  const paddle::MemoryHandle memory(shared().size * sizeof(T), paddle::Place::gpu());
  shared_->deviceOwner = memory.owner();
  shared_->device = static_cast<T*>(memory.getBuf());
}

template <class T>
void Storage<T>::MoveToGPU() {
  if (!isCudaReady() || IsOnGPU()) return;
  SwitchToGPU();
  copy(shared_->device, shared_->host, shared_->size);
}

template <class T>
void Storage<T>::SwitchToGPU() {
  if (!isCudaReady()) return;
  if (!IsMappedToGPU()) MapToGPU();
  shared_->onGpu = true;
}

template <class T>
void Storage<T>::UnmapFromGPU() {
  if (!isCudaReady() || isPart_) return;
  if (!IsMappedToGPU()) fail("UnmapFromGPU: this is not mapped");
  shared_->deviceOwner.reset();
  shared_->device = nullptr;
  shared_->onGpu = false;
}

template <class T>
void Storage<T>::MoveFromGPU() {
  if (isCudaReady() && IsOnGPU()) copy(shared_->host, shared_->device, shared_->size);
  SwitchFromGPU();
}

template <class T>
void Storage<T>::SwitchFromGPU() {
  if (isCudaReady() && IsOnGPU()) shared_->onGpu = false;
}

template class Storage<double>;
template class Storage<int>;

}  // namespace acro
