// The main function of the library's own tests, whose sweep covers the built-in functions unasked.
#include <gflags/gflags.h>

#include "paddle/testing/SweepTests.h"
#include "paddle/testing/TestMain.h"

int main(int argc, char** argv) {
  gflags::SetCommandLineOptionWithMode("builtins", "true", gflags::SET_FLAGS_DEFAULT);
  paddle::registerSweepTests();
  return paddle::runTests(argc, argv);
}
