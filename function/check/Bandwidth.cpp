#include "paddle/function/check/Bandwidth.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <optional>

#include "paddle/math/Array.h"
#include "paddle/math/Runtime.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

double secondsToCopy(const Array& to, const Array& from) {
  if (!to.place().isGpu()) {
    const auto start = std::chrono::steady_clock::now();
    to.copyFrom(from);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  const auto start = runtime::recordTime(Stream().handle());
  to.copyFrom(from, Stream());
  return runtime::secondsBetween(start.get(), runtime::recordTime(Stream().handle()).get());
}

double measure(Place place) {
  // Well past the caches.
  const size_t bytes = size_t{1} << (place.isGpu() ? 29 : 27);
  std::optional<GpuScope> scope;
  if (place.isGpu()) scope.emplace(place.id, Stream(static_cast<CUstream_st*>(nullptr)));
  const Array from(VALUE_TYPE_BYTE, {bytes}, place);
  const Array to(VALUE_TYPE_BYTE, {bytes}, place);
  // Pages that were never written are all one page.
  if (!place.isGpu()) std::memset(from.data(), 1, bytes);
  double least = secondsToCopy(to, from);
  for (int round = 0; round < 3; ++round) least = std::min(least, secondsToCopy(to, from));
  return 2 * static_cast<double>(bytes) / least;
}

}  // namespace

double measuredBandwidth(Place place) {
  static GrowingTable<double> known;
  try {
    if (known.find(place.toString()) == nullptr) known.insert(place.toString(), measure(place));
  } catch (const std::exception&) {
    return 0;
  }
  return *known.find(place.toString());
}

}  // namespace paddle
