// How a host adds a class of its own to the registry.
#pragma once

#include "paddle/function/Function.h"

/// At namespace scope, registers a subclass of FunctionBase under a name such as "RowDot-CPU".
#define REGISTER_FUNC(name, ...) \
  PADDLE_AT_START(::paddle::FunctionBase::funcRegistrar_.registerClass<__VA_ARGS__>(name))

/// @cond
#define PADDLE_AT_START(...) PADDLE_AT_START_AS(__COUNTER__, __VA_ARGS__)
#define PADDLE_AT_START_AS(number, ...) PADDLE_AT_START_NUMBERED(number, __VA_ARGS__)
#define PADDLE_AT_START_NUMBERED(number, ...) \
  [[maybe_unused]] static const bool kRegistered##number = (__VA_ARGS__, true)
/// @endcond
