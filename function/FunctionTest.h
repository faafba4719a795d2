// What Paddle's tests of functions include. It needs the target paddle_like::testing.
#pragma once

#include "paddle/function/Function.h"
#include "paddle/testing/FunctionCompare.h"
#include "paddle/testing/SparseCheck.h"
