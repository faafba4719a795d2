#include "paddle/testing/bench/BenchRunner.h"

int main(int argc, char** argv) { return paddle::runBenchmarks(argc, argv); }
