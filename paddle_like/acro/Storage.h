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

/// Copies share the buffers and their state. Without a GPU, the six calls that change the state do
/// nothing.
template <class T>
class Storage {
 public:
  bool IsInitialized() const { return shared_ != nullptr; }
  T* GetData() const { return shared_ ? shared_->host + offset_ : nullptr; }
  T* GetDeviceData() const { return IsMappedToGPU() ? shared_->device + offset_ : nullptr; }
  T* GetCurrentData() const { return IsOnGPU() ? GetDeviceData() : GetData(); }
  int GetSize() const { return size_; }
  /// In the host's copy, even if that is stale.
  T& operator[](int flat) const { return shared_->host[offset_ + flat]; }

  /// Replaces borrowed pointers. A device buffer stays if `ddata` is null.
  void Retarget(T* hdata, T* ddata = nullptr);

  bool IsMappedToGPU() const { return shared_ && shared_->device != nullptr; }
  bool IsOnGPU() const { return shared_ && shared_->onGpu; }
  void MapToGPU();
  void MoveToGPU();
  void SwitchToGPU();
  void UnmapFromGPU();
  void MoveFromGPU();
  void SwitchFromGPU();

 protected:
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

 private:
  std::shared_ptr<Shared> shared_;
  int offset_ = 0;
  int size_ = 0;
  bool isPart_ = false;
};

extern template class Storage<double>;
extern template class Storage<int>;

}  // namespace acro
