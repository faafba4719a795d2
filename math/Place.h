#pragma once

#include <string>

namespace paddle {

enum DeviceType { DEVICE_TYPE_UNSPECIFIED = 0, DEVICE_TYPE_CPU, DEVICE_TYPE_GPU };

/// Where memory lies: on the host or on one GPU. A null pointer lies nowhere.
struct Place {
  DeviceType type = DEVICE_TYPE_UNSPECIFIED;
  int id = 0;

  static Place cpu() { return {DEVICE_TYPE_CPU, 0}; }
  static Place gpu(int id) { return {DEVICE_TYPE_GPU, id}; }
  /// The calling thread's current GPU.
  static Place gpu();
  static Place current(DeviceType type) { return type == DEVICE_TYPE_GPU ? gpu() : cpu(); }
  /// Asks the CUDA driver, without starting it. Managed memory counts as GPU memory.
  static Place of(const void* address);

  bool isGpu() const { return type == DEVICE_TYPE_GPU; }
  bool operator==(Place other) const { return type == other.type && id == other.id; }
  bool operator!=(Place other) const { return !(*this == other); }
  std::string toString() const { return isGpu() ? "GPU " + std::to_string(id) : "the host"; }
};

}  // namespace paddle
