// A host buffer, perhaps a device buffer, and which of the two is current.
#pragma once

#include <cstddef>
#include <memory>

namespace paddle {
class Array;
}

namespace acro {

/// Whether this is a build with CUDA on a machine with a GPU.
bool isCudaReady() noexcept;

/// The memory of a Tensor or an IndexVector. Copies share the buffers and their state. Without a
/// GPU, the six calls that map, move and switch do nothing.
template <class T>
class Storage {
 public:
  /// Whether it has a host buffer yet.
  bool IsInitialized() const { return shared_ != nullptr; }
  /// The host's copy, even if that is stale. Null before `Init`.
  T* GetData() const { return shared_ ? shared_->host + offset_ : nullptr; }
  /// The GPU's copy, even if that is stale. Null unless it is mapped.
  T* GetDeviceData() const { return IsMappedToGPU() ? shared_->device + offset_ : nullptr; }
  /// Whichever copy is current.
  T* GetCurrentData() const { return IsOnGPU() ? GetDeviceData() : GetData(); }
  /// The number of elements.
  int GetSize() const { return size_; }
  /// An element of the host's copy, even if that is stale. The index is not checked.
  T& operator[](int flat) const { return shared_->host[offset_ + flat]; }

  /// Replaces borrowed pointers. A device buffer stays if `ddata` is null. Throws for a slice, and
  /// if it owns its host buffer.
  void Retarget(T* hdata, T* ddata = nullptr);

  /// Whether it has a device buffer.
  bool IsMappedToGPU() const { return shared_ && shared_->device != nullptr; }
  /// Whether the device buffer is the current copy.
  bool IsOnGPU() const { return shared_ && shared_->onGpu; }
  /// Allocates a device buffer, and copies nothing. Throws if there is one.
  void MapToGPU();
  /// Makes the GPU's copy current, mapping it and copying to it as needed.
  void MoveToGPU();
  /// The same, without copying.
  void SwitchToGPU();
  /// Drops the device buffer without copying it back, and throws if there is none. It does nothing
  /// to a slice.
  void UnmapFromGPU();
  /// Makes the host's copy current, copying to it if it was not.
  void MoveFromGPU();
  /// The same, without copying.
  void SwitchFromGPU();

 protected:
  /// @cond
  friend class TensorEngine;
  friend class IndexMapping;

  struct Shared {
    size_t size = 0;
    T* host = nullptr;
    T* device = nullptr;
    bool onGpu = false;
    bool scratch = false;
    /// Null for a borrowed buffer.
    std::shared_ptr<void> hostOwner;
    std::shared_ptr<void> deviceOwner;
  };

  void allocate(int size, T* hdata, T* ddata, bool ongpu);
  /// Makes this a view of part of another.
  void viewPart(const Storage& whole, int offset, int size);
  /// Throws if there is no storage yet.
  Shared& shared() const;
  /// A flat view of one side.
  paddle::Array array(bool onGpu) const;
  /// @endcond

 private:
  std::shared_ptr<Shared> shared_;
  int offset_ = 0;
  int size_ = 0;
  bool isPart_ = false;
};

extern template class Storage<double>;
extern template class Storage<int>;

}  // namespace acro
