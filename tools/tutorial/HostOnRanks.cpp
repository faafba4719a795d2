// Under mpirun, the even ranks and the odd ones each share a circuit of their own.
#include <cmath>
#include <iostream>

#include "paddle_like/paddle_like.h"
#include "paddle_like/ranks/Mpi.h"

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);

  const double angle = 1 + rank % 2;
  paddle::Circuit circuit(10);
  for (int qubit = 0; qubit < 10; ++qubit) circuit.add("ry", {qubit}, {angle});
  paddle::SimulatorOptions options;
  options.ranks = paddle::mpiRanks(half);
  options.observables = "X9 Z0";
  const double value = paddle::Simulator(options).run(circuit).expectations[0];
  MPI_Finalize();
  return std::abs(value - std::sin(angle) * std::cos(angle)) < 1e-12 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
