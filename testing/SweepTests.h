// The sweep as gtests, for a host that has a main function of its own.
#pragma once

#include <string>

#include "paddle/function/Case.h"

namespace paddle {

/// Asserts that the function `actualName` answers a case as `expectedName` does, under --seed.
/// A failure also tells of the smallest case that still fails.
void expectAgreement(const std::string& expectedName, const std::string& actualName,
                     const Case& item);

/// Adds a gtest for each case of each function that the host has registered, named as in
/// "RowDot/CpuVsRef.CASE" and "RowDot/GpuVsCpu.CASE". Call it before `runTests`.
void registerSweepTests();

/// The same for the built-in functions. `runTests` calls it under --builtins.
void registerBuiltinSweepTests();

}  // namespace paddle
