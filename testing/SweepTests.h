// The sweep as gtests, for a host that has a main function of its own.
#pragma once

#include <string>

#include "paddle/function/Case.h"

namespace paddle {

/// Asserts that the function `actualName` answers a case as `expectedName` does, under --seed.
void expectAgreement(const std::string& expectedName, const std::string& actualName,
                     const Case& item);

/// Adds a gtest for each case of each function in the registry, named as in
/// "MulOp/CpuVsRef.CASE" and "MulOp/GpuVsCpu.CASE". Call it before `runTests`.
void registerSweepTests();

}  // namespace paddle
