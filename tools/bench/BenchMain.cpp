#include "paddle/testing/BenchRunner.h"

int main(int argc, char** argv) { return paddle::runBenchmarks(argc, argv); }
