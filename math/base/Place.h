// Devices, and where memory lies.
#pragma once

#include <string>

namespace paddle {

/// A kind of device.
enum DeviceType {
  DEVICE_TYPE_UNSPECIFIED = 0,  ///< None, or the library's choice.
  DEVICE_TYPE_CPU,              ///< The host.
  DEVICE_TYPE_GPU,              ///< A CUDA device.
};

/// Where memory lies: on the host or on one GPU. A null pointer lies nowhere.
struct Place {
  DeviceType type = DEVICE_TYPE_UNSPECIFIED;  ///< Unspecified for nowhere.
  int id = 0;                                 ///< CUDA's number for the GPU, and else 0.

  /// The host.
  static Place cpu() { return {DEVICE_TYPE_CPU, 0}; }
  /// The GPU of this number, which is not checked here.
  static Place gpu(int id) { return {DEVICE_TYPE_GPU, id}; }
  /// The calling thread's current GPU. Throws if there is none.
  static Place gpu();
  /// The current GPU for DEVICE_TYPE_GPU, and else the host.
  static Place current(DeviceType type) { return type == DEVICE_TYPE_GPU ? gpu() : cpu(); }
  /// Where an address lies. It asks the CUDA driver, without starting it. Managed memory counts as
  /// GPU memory.
  static Place of(const void* address);

  /// Whether it is any GPU.
  bool isGpu() const { return type == DEVICE_TYPE_GPU; }
  /// Places are equal if they are the same device.
  ///@{
  bool operator==(Place other) const { return type == other.type && id == other.id; }
  bool operator!=(Place other) const { return !(*this == other); }
  ///@}

  /// Such as "GPU 0" or "the host".
  std::string toString() const { return isGpu() ? "GPU " + std::to_string(id) : "the host"; }
};

}  // namespace paddle
