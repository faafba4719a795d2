// Everything that a host program needs.
#pragma once

#include "paddle/function/Call.h"
#include "paddle/function/CallLabel.h"
#include "paddle/function/Function.h"
#include "paddle/function/Plugin.h"
#include "paddle/function/Register.h"
#include "paddle/function/check/CrossCheck.h"
#include "paddle/function/check/Debug.h"
#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/function/kernel/Kernel.h"
#include "paddle/math/Compare.h"
#include "paddle/math/Machine.h"
#include "paddle/math/Random.h"
#include "paddle/math/Workspace.h"
#include "paddle/math/io/MatrixMarket.h"
#include "paddle/math/io/Npy.h"
#include "paddle_like/simulator/Simulator.h"
