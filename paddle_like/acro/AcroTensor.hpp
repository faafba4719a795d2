// Acrotensor's interface, on top of the registry. Every error throws a std::runtime_error.
#pragma once

#include <string>
#include <vector>

#include "paddle_like/acro/IndexMapping.h"
#include "paddle_like/acro/Tensor.h"
#include "paddle_like/acro/TensorEngine.h"
