// Paddle's tests include this, and need no more from it than gtest and the matrices.
#pragma once

#include <gtest/gtest.h>

#include "paddle/math/SparseMatrix.h"
