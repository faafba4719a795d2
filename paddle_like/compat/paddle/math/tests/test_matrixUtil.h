// Paddle's path to this header.
#pragma once

#include "paddle/testing/SparseCheck.h"
