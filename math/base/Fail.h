// For source files only: public headers stay free of fmt.
#pragma once

#include <fmt/format.h>

#include <utility>

#include "paddle/math/base/Exception.h"

namespace paddle {

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Exception(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace paddle
