// A GPU's call is timed by two events on its stream, which are read some calls later, so that the
// host never waits for the device.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <utility>

#include "paddle/function/CallLabel.h"
#include "paddle/function/check/Bandwidth.h"
#include "paddle/function/check/Debug.h"
#include "paddle/function/check/Watchers.h"
#include "paddle/math/Runtime.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

// Past this many, new shapes of a function share one row, so that memory does not grow.
constexpr size_t kMaxRows = 10000;
// How often finished events are read.
constexpr size_t kCallsPerCollection = 64;

class Total {
 public:
  void add(double more) {
    for (double old = value_; !value_.compare_exchange_weak(old, old + more);) {
    }
  }
  void clear() { value_ = 0; }
  double value() const { return value_; }

 private:
  std::atomic<double> value_{0};
};

struct Work {
  Total seconds, bytes, operations;
};

struct Row {
  Row(ProfileRow ownNames, Place ownPlace) : names(std::move(ownNames)), place(ownPlace) {}

  ProfileRow names;
  Place place;
  std::atomic<size_t> calls{0};
  Work first, later;
};

// One call, before it is added to its row.
struct Sample {
  Row* row;
  size_t generation;
  double bytes;
  double operations;
  bool isFirst = false;
  std::shared_ptr<CUevent_st> start, end;
  Sample* next = nullptr;
};

GrowingTable<std::unique_ptr<Row>> rows;
std::atomic<size_t> rowCount{0};
// Counts the fresh starts, so that a call from before one is left out.
std::atomic<size_t> generation{0};
std::atomic<Sample*> onGpu{nullptr};

// The process that prints the profile when it ends, or 0.
std::atomic<pid_t> printer{0};

void printProfile() {
  if (printer.exchange(0) != getpid()) return;
  try {
    printNotice("the profile of this process\n" + profileText());
  } catch (const std::exception& error) {
    printNotice(fmt::format("there is no profile: {}", error.what()));
  }
}

std::atomic<bool>& profileIsOn() {
  return lasting([] {
    const bool on = numberInEnvironment("PADDLE_LIKE_PROFILE", 0) != 0;
    if (on && printer.exchange(getpid()) == 0) std::atexit(printProfile);
    return std::atomic(on);
  });
}

Row& rowFor(const WatchedCall& call, Place place) {
  ProfileRow names{CallLabel::current(), call.name,
                   call.inputs.toString() + " -> " + call.outputs.toString()};
  const auto keyOf = [&] {
    return fmt::format("{} {} {} {}", place.id, names.function, names.arguments, names.label);
  };
  std::string key = keyOf();
  if (rows.find(key) == nullptr && rowCount >= kMaxRows) {
    names = {"", call.name, "other shapes and labels"};
    key = keyOf();
  }
  if (rows.find(key) == nullptr && rows.insert(key, std::make_unique<Row>(names, place)))
    ++rowCount;
  return **rows.find(key);
}

// A broadcast element counts once.
double bytesOf(const BufferArg& arg) {
  double bytes = 0;
  arg.forEachPart([&](const Array& part) {
    double own = part.size() == 0 ? 0 : sizeOfValuType(part.valueType());
    for (size_t dim = 0; dim < part.ndims(); ++dim)
      own *= part.strides()[dim] == 0 ? 1 : static_cast<double>(part.shape()[dim]);
    bytes += own;
  });
  return bytes;
}

double bytesMoved(const WatchedCall& call) {
  const std::vector<bool> read = outputsRead(call);
  double bytes = 0;
  for (size_t i = 0; i < call.inputs.size(); ++i) bytes += bytesOf(call.inputs[i]);
  for (size_t i = 0; i < call.outputs.size(); ++i)
    bytes += (read[i] ? 2 : 1) * bytesOf(call.outputs[i]);
  return bytes;
}

void add(const Sample& sample, double seconds) {
  if (sample.generation != generation) return;
  Work& work = sample.isFirst ? sample.row->first : sample.row->later;
  work.seconds.add(seconds);
  work.bytes.add(sample.bytes);
  work.operations.add(sample.operations);
}

void push(Sample* sample) {
  sample->next = onGpu;
  while (!onGpu.compare_exchange_weak(sample->next, sample)) {
  }
}

// Adds the GPU's calls that have finished, or with `wait` all of them.
void collect(bool wait) {
  for (Sample* rest = onGpu.exchange(nullptr); rest != nullptr;) {
    std::unique_ptr<Sample> sample(std::exchange(rest, rest->next));
    if (wait || runtime::hasPassed(sample->end.get())) {
      add(*sample, runtime::secondsBetween(sample->start.get(), sample->end.get()));
    } else {
      push(sample.release());
    }
  }
}

std::string rateText(double perSecond) {
  return perSecond > 0 ? fmt::format("{:.1f}", perSecond / 1e9) : "-";
}

}  // namespace

bool isProfileOn() { return profileIsOn(); }

void setProfile(bool on) {
  if (on) {
    ++generation;
    rows.forEachKey([](const std::string& key) {
      Row& row = **rows.find(key);
      row.calls = 0;
      for (Work* work : {&row.first, &row.later}) {
        for (Total* total : {&work->seconds, &work->bytes, &work->operations}) total->clear();
      }
    });
  }
  profileIsOn() = on;
  mayBeWatched = true;
}

void runProfiled(const WatchedCall& call, const CallWork& work) {
  if (isCaptured(call)) {
    CALL_LOG(1) << "  the profile does not see it: a CUDA graph is being captured";
    return work();
  }
  const Place place = Place::current(deviceOfFunction(call.name));
  auto sample = std::make_unique<Sample>(Sample{&rowFor(call, place), generation});
  // These come after the call, since counting may do planning that belongs to its time.
  const auto count = [&] {
    sample->bytes = bytesMoved(call);
    sample->operations = static_cast<double>(call.function.ops(call.inputs, call.outputs));
    sample->isFirst = sample->row->calls++ == 0;
  };
  if (!place.isGpu()) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    count();
    return add(*sample, time.count());
  }
  sample->start = runtime::recordTime(Stream().handle());
  work();
  sample->end = runtime::recordTime(Stream().handle());
  count();
  push(sample.release());
  static std::atomic<size_t> gpuCalls{0};
  const size_t number = ++gpuCalls;
  // CUDA's runtime has started by now. This handler comes after its own, and so runs before it.
  if (number == 1 && printer != 0) std::atexit(printProfile);
  if (number % kCallsPerCollection == 0) collect(false);
}

std::vector<ProfileRow> profileRows() {
  collect(true);
  std::vector<ProfileRow> found;
  rows.forEachKey([&](const std::string& key) {
    const Row& row = **rows.find(key);
    ProfileRow shown = row.names;
    shown.calls = row.calls;
    if (shown.calls == 0) return;
    shown.firstSeconds = row.first.seconds.value();
    shown.seconds = shown.firstSeconds + row.later.seconds.value();
    const Work& warm = shown.calls > 1 ? row.later : row.first;
    if (warm.seconds.value() > 0) {
      shown.bytesPerSecond = warm.bytes.value() / warm.seconds.value();
      shown.operationsPerSecond = warm.operations.value() / warm.seconds.value();
    }
    const double bandwidth = measuredBandwidth(row.place);
    shown.bandwidthShare = bandwidth > 0 ? shown.bytesPerSecond / bandwidth : 0;
    found.push_back(std::move(shown));
  });
  std::sort(found.begin(), found.end(),
            [](const ProfileRow& a, const ProfileRow& b) { return a.seconds > b.seconds; });
  return found;
}

std::string profileText() {
  constexpr std::string_view kColumns = "{:>8} {:>10} {:>9} {:>8} {:>9} {:>8}  {}";
  std::string text = fmt::format(kColumns, "calls", "total ms", "first ms", "GB/s", "bandwidth",
                                 "Gop/s", "function");
  for (const ProfileRow& row : profileRows()) {
    text +=
        "\n" +
        fmt::format(kColumns, row.calls, fmt::format("{:.3f}", 1e3 * row.seconds),
                    fmt::format("{:.3f}", 1e3 * row.firstSeconds), rateText(row.bytesPerSecond),
                    row.bandwidthShare > 0 ? fmt::format("{:.0f}%", 100 * row.bandwidthShare) : "-",
                    rateText(row.operationsPerSecond),
                    fmt::format("{}{} {}", row.label.empty() ? "" : row.label + ": ", row.function,
                                row.arguments));
  }
  return text;
}

}  // namespace paddle
