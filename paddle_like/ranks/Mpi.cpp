#include "paddle_like/ranks/Mpi.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "paddle/math/base/Exception.h"

namespace paddle {
namespace {

// A wrong yes is a crash inside MPI, so it cannot be tried out. A wrong no only costs a copy.
bool transportTakesGpuMemory() {
  if (const char* told = std::getenv("PADDLE_LIKE_MPI_CUDA")) return std::strcmp(told, "1") == 0;
  // The library that runs may not be the one that was built against.
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  // Before version 5, Open MPI answers whether it was built with CUDA, whatever carries messages.
  constexpr std::string_view kOpenMpi = "Open MPI v";
  if (std::string_view(version.data()).rfind(kOpenMpi, 0) == 0 &&
      std::strtol(&version[kOpenMpi.size()], nullptr, 10) < 5) {
    return false;
  }
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  return query != nullptr && query() != 0;
}

class MpiRanks final : public Ranks {
 public:
  explicit MpiRanks(MPI_Comm communicator) {
    MPI_Comm_dup(communicator, &own_);
    // No rank could be told of a failure in MPI itself.
    MPI_Comm_set_errhandler(own_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(own_, &rank);
    MPI_Comm_size(own_, &size);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(own_, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &localRank);
    MPI_Comm_size(machine, &localSize);
    MPI_Comm_free(&machine);
    takesGpuMemory = transportTakesGpuMemory();
  }

  ~MpiRanks() override {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended == 0) MPI_Comm_free(&own_);
  }

  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;

  void merge(void* data, size_t bytes) override {
    constexpr size_t kPart = size_t{1} << 24;
    for (size_t done = 0; done < bytes; done += kPart) {
      MPI_Allreduce(MPI_IN_PLACE, static_cast<char*>(data) + done,
                    static_cast<int>(std::min(kPart, bytes - done)), MPI_BYTE, MPI_BOR, own_);
    }
  }

  std::function<void()> trade(int peer, const void* sent, size_t sentBytes, void* received,
                              size_t receivedBytes) override {
    std::array<MPI_Request, 2> requests{};
    MPI_Irecv(received, static_cast<int>(receivedBytes), MPI_BYTE, peer, 0, own_, requests.data());
    MPI_Isend(sent, static_cast<int>(sentBytes), MPI_BYTE, peer, 0, own_, &requests[1]);
    return [requests]() mutable { MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE); };
  }

 private:
  MPI_Comm own_ = MPI_COMM_NULL;
};

}  // namespace

std::shared_ptr<Ranks> mpiRanks(MPI_Comm communicator) {
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0) throw Exception("mpiRanks needs MPI_Init to have been called");
  return std::make_shared<MpiRanks>(communicator);
}

}  // namespace paddle
