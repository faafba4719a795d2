// The source of each kernel. Writing it needs no GPU and no CUDA toolkit. It is made from the
// lowered code alone, so nothing of the caller's text, and no name, gets into it.
#pragma once

#include "paddle/function/map/gpu/Threading.h"

namespace paddle::map {

/// The kernel is called `map`. Its one argument is a list of words, of which each call sets some.
struct GpuKernel {
  /// The first words.
  enum Word { kParts, kPartials, kCounters };

  std::string source;
  Threading threading;
  std::vector<int64_t> words;
  /// Words that take a buffer's address, and pairs that take the one element of a host's buffer.
  std::vector<std::pair<size_t, int>> addresses, hostValues;
  /// Words that take a number's bits.
  std::vector<std::pair<size_t, Instruction>> numbers;
  /// What each block leaves for the last of its group.
  size_t partialBytes = 0;
};

/// `arrays` are the call's arguments, of which single inputs on the host go by value. A pass over
/// single elements that follows a reduction to one has no kernel of its own: the thread that writes
/// the totals goes on with it.
std::vector<GpuKernel> writeKernels(const Schedule& schedule,
                                    const std::vector<const Array*>& arrays, size_t inputCount);

/// The definitions that every kernel uses, after the constants of its threading.
extern const char* const kPrelude;

}  // namespace paddle::map
