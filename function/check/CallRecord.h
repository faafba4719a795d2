// A call as it was before it ran, with its data, strides, alignment and aliasing.
#pragma once

#include "paddle/function/BufferArg.h"
#include "paddle/function/FuncConfig.h"

namespace paddle {

struct CallRecord {
  static constexpr size_t kAlignment = 64;

  /// A stretch of memory. Arrays that share memory lie in the same block.
  struct Block {
    /// A uint8 vector on the host.
    Array bytes;
    /// Its address, modulo kAlignment.
    size_t misalignment = 0;
    /// Whether a GPU function took it from host memory.
    bool staysOnHost = false;
  };

  struct Part {
    ValueType type = VALUE_TYPE_FLOAT;
    TensorShape shape;
    Strides strides;
    /// Empty for an array without data.
    std::optional<size_t> block;
    /// Of the element whose indices are all 0, in bytes.
    size_t offset = 0;
  };

  struct Argument {
    /// As `BufferArg::forEachPart` gives them.
    std::vector<Part> parts;
    ValueType type = VALUE_TYPE_FLOAT;
    TensorShape shape;
    /// Empty for a dense argument.
    std::optional<SparseFormat> format;
    ArgType argType = UNSPECIFIED;
    bool transposed = false;
  };

  size_t bytes() const;

  std::string function;
  FuncConfig config;
  std::vector<Block> blocks;
  std::vector<Argument> inputs, outputs;
};

/// The bytes that a record of the call would hold. The gaps in a strided array count.
size_t bytesSpanned(const BufferArgs& inputs, const BufferArgs& outputs);

/// Waits for the current stream if any argument is on a GPU.
CallRecord recordCall(const std::string& function, const FuncConfig& config,
                      const BufferArgs& inputs, const BufferArgs& outputs);

/// A record's arguments, in new memory for a function of the given device.
struct LiveCall {
  LiveCall(const CallRecord& record, DeviceType device);

  std::vector<Array> blocks;
  BufferArgs inputs, outputs;
};

}  // namespace paddle
