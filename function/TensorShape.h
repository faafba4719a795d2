// Paddle's path to this header.
#pragma once

#include "paddle/math/Stream.h"
#include "paddle/math/TensorShape.h"
