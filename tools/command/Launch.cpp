#include "paddle/tools/command/Launch.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "paddle/math/base/Fail.h"
#include "paddle_like/simulator/Team.h"

#ifdef PADDLE_LIKE_HAS_MPI
#include <omp.h>

#include "paddle_like/ranks/Mpi.h"
#endif

namespace paddle {
namespace {

std::shared_ptr<Ranks> world;

// 0 for a variable that is not set.
int64_t numberIn(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::strtoll(text, nullptr, 10) : 0;
}

// What a launcher has told this process.
struct Launch {
  int64_t rank = 0;
  /// A lower bound, since not every launcher gives it.
  int64_t size = 1;
  /// Whether it also offers MPI a way to find the others.
  bool connects = false;
};

Launch launchInEnvironment() {
  // Open MPI's, PMIx's and MPICH's come first, since mpirun's ranks inherit those of Slurm.
  for (const auto& [rank, size] : {std::pair{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                   {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
                                   {"PMI_RANK", "PMI_SIZE"}}) {
    if (std::getenv(rank) != nullptr)
      return {numberIn(rank), std::max(numberIn(size), numberIn(rank) + 1), true};
  }
  // SLURM_NTASKS is no sign of srun: a batch script has it too. The shell of `srun --pty` is alone.
  const int64_t task = numberIn("SLURM_PROCID");
  const bool isShell = std::getenv("SLURM_PTY_PORT") != nullptr;
  return {task, std::max(isShell ? 0 : numberIn("SLURM_STEP_NUM_TASKS"), task + 1), false};
}

}  // namespace

const std::shared_ptr<Ranks>& launchedRanks() { return world; }

bool printsResults() { return !world || world->rank == 0; }

void requireSameOnAllRanks(const std::string& what, const std::string& value) {
  const Team team(world.get());
  const std::string first = team.broadcast(value);
  if (value != first)
    fail("{} is {} here, but {} on rank 0; all ranks must agree", what, value, first);
  team.rollCall();
}

#ifdef PADDLE_LIKE_HAS_MPI

std::string mpiVersion() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return {text.data(), std::strcspn(text.data(), ",\n")};
}

void joinRanks() {
  const Launch launch = launchInEnvironment();
  if (!launch.connects && launch.size > 1) {
    fail(
        "srun started several tasks without PMI, so each would run the whole circuit alone; use "
        "srun --mpi=pmix, --mpi=pmi2 or mpirun, or srun -n 1 for a run of its own");
  }
  if (!launch.connects) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  world = mpiRanks(MPI_COMM_WORLD);
  if (launch.rank != world->rank || launch.size > world->size)
    fail("the launcher does not belong to this build's MPI, which is {}", mpiVersion());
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
  if (launchInEnvironment().size > 1)
    fail("this build has no MPI, so it cannot run on several ranks");
}

void leaveRanks() {}

#endif

}  // namespace paddle
