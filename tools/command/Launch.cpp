#include "paddle/tools/command/Launch.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <thread>

#include "paddle/math/Exception.h"

#ifdef PADDLE_LIKE_HAS_MPI
#include <omp.h>

#include "paddle_like/ranks/Mpi.h"
#endif

namespace paddle {
namespace {

std::shared_ptr<Ranks> world;

// Null without a launcher. These are what Open MPI, Slurm and MPICH set.
const char* rankInEnvironment() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    if (const char* rank = std::getenv(name)) return rank;
  }
  return nullptr;
}

}  // namespace

const std::shared_ptr<Ranks>& launchedRanks() { return world; }

bool printsResults() { return !world || world->rank == 0; }

#ifdef PADDLE_LIKE_HAS_MPI

std::string mpiVersion() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return {text.data(), std::strcspn(text.data(), ",\n")};
}

void joinRanks() {
  const char* given = rankInEnvironment();
  if (given == nullptr) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  world = mpiRanks(MPI_COMM_WORLD);
  if (given != std::to_string(world->rank))
    throw Exception("the launcher does not belong to this build's MPI, which is " + mpiVersion());
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return;
  const int share = static_cast<int>(std::thread::hardware_concurrency()) / world->localSize;
  omp_set_num_threads(std::clamp(share, 1, omp_get_max_threads()));
}

void leaveRanks() {
  if (!world) return;
  MPI_Barrier(MPI_COMM_WORLD);
  world = nullptr;
  MPI_Finalize();
}

#else

std::string mpiVersion() { return "no"; }

void joinRanks() {
  const char* rank = rankInEnvironment();
  if (rank != nullptr && std::string_view(rank) != "0")
    throw Exception("this build has no MPI, so it cannot run on several ranks");
}

void leaveRanks() {}

#endif

}  // namespace paddle
