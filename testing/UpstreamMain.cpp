// Paddle's own tests assume a GPU.
#include "paddle/testing/TestMain.h"

int main(int argc, char** argv) { return paddle::runTests(argc, argv, true); }
