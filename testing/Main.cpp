#include "paddle/testing/SweepTests.h"
#include "paddle/testing/TestMain.h"

int main(int argc, char** argv) {
  paddle::registerSweepTests();
  return paddle::runTests(argc, argv);
}
