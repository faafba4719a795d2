// One call of any function in one line.
#pragma once

#include <initializer_list>
#include <type_traits>

#include "paddle/function/BufferArg.h"
#include "paddle/function/FuncConfig.h"

namespace paddle {

/// An item in the braced lists of paddle::call(): an array, a matrix or a vector, dense or sparse,
/// or a BufferArg, as in `BufferArg(c, ADD_TO)`.
class CallItem {
 public:
  /// Refers to `item`, which lasts to the end of the statement.
  template <class T, class = decltype(std::declval<BufferArgs&>().addArg(std::declval<const T&>()))>
  CallItem(const T& item) : item_(&item), add_(add<T>) {}

  /// Appends it. If it has no ArgType of its own, it gets `argType`.
  void addTo(BufferArgs& list, ArgType argType) const { add_(list, item_, argType); }

 private:
  template <class T>
  static void add(BufferArgs& list, const void* item, ArgType argType) {
    if constexpr (std::is_base_of_v<BufferArg, T>) {
      list.addArg(*static_cast<const T*>(item));
    } else {
      list.addArg(*static_cast<const T*>(item), argType);
    }
  }

  const void* item_;
  void (*add_)(BufferArgs&, const void*, ArgType);
};

/// Calls a function such as "MulOp" on the device where its arrays lie, which is a GPU if any of
/// them is on one. A name that ends in -CPU, -GPU or -REF is taken as it is. Each thread keeps the
/// functions that it has called, with their plans and scratch memory, so the next call is warm.
///@{
void call(const std::string& name, const BufferArgs& inputs, const BufferArgs& outputs,
          const FuncConfig& config = {});
void call(const std::string& name, std::initializer_list<CallItem> inputs,
          std::initializer_list<CallItem> outputs, const FuncConfig& config = {});
///@}

/// Frees what paddle::call() keeps for this thread. A CUDA graph that captured such a call must not
/// be launched afterwards, nor after the thread has ended.
void releaseCallMemory();

}  // namespace paddle
