// How a host adds a function of its own to the registry.
#pragma once

#include "paddle/function/Function.h"

/// At namespace scope, registers a subclass of FunctionBase under a name such as "RowDot-CPU".
#define REGISTER_FUNC(name, ...) PADDLE_REGISTER_AS(__COUNTER__, name, __VA_ARGS__)

/// @cond
#define PADDLE_REGISTER_AS(number, ...) PADDLE_REGISTER_NUMBERED(number, __VA_ARGS__)
#define PADDLE_REGISTER_NUMBERED(number, name, ...)        \
  [[maybe_unused]] static const bool kRegistered##number = \
      (::paddle::FunctionBase::funcRegistrar_.registerClass<__VA_ARGS__>(name), true)
/// @endcond
