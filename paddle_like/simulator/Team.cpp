#include "paddle_like/simulator/Team.h"

#include <algorithm>
#include <cstring>

#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

// Every rank has thrown it.
class SharedFailure : public Exception {
 public:
  using Exception::Exception;
};

}  // namespace

void Team::rollCall(const char* failure) const {
  if (ranks_ == nullptr) return;
  // A message's length, with its terminator.
  std::vector<uint32_t> lengths(size());
  lengths[rank()] = failure != nullptr ? std::strlen(failure) + 1 : 0;
  ranks_->merge(lengths.data(), lengths.size() * sizeof(uint32_t));
  const auto first =
      std::find_if(lengths.begin(), lengths.end(), [](uint32_t length) { return length > 0; });
  if (first == lengths.end()) return;
  std::vector<char> message(*first);
  if (first - lengths.begin() == rank()) std::copy_n(failure, *first, message.begin());
  ranks_->merge(message.data(), message.size());
  const bool everywhere = std::count(lengths.begin(), lengths.end(), 0) == 0;
  throw SharedFailure(everywhere
                          ? message.data()
                          : fmt::format("rank {}: {}", first - lengths.begin(), message.data()));
}

void Team::together(const std::function<void()>& work) const {
  try {
    work();
  } catch (const SharedFailure&) {
    throw;
  } catch (const std::bad_alloc&) {
    rollCall("out of memory on the host");
    throw;
  } catch (const std::exception& error) {
    rollCall(error.what());
    throw;
  } catch (...) {
    try {
      rollCall("stopped by the host program");
    } catch (const SharedFailure&) {  // NOLINT(bugprone-empty-catch): the host gets its own back
    }
    throw;
  }
  rollCall();
}

void Team::trading(const std::function<void(const Attempt&)>& trades) const {
  std::exception_ptr failure;
  const Attempt attempt = [&](const std::function<void()>& step) {
    try {
      if (!failure) step();
    } catch (...) {
      failure = std::current_exception();
    }
  };
  rollCall();
  trades(attempt);
  if (failure) std::rethrow_exception(failure);
}

std::string Team::broadcast(const std::string& text) const {
  const std::vector<char> bytes = broadcast(std::vector(text.begin(), text.end()));
  return {bytes.begin(), bytes.end()};
}

std::vector<double> Team::sum(const std::vector<double>& own) const {
  std::vector<double> all(own.size() * size());
  std::copy(own.begin(), own.end(), all.begin() + static_cast<ptrdiff_t>(own.size() * rank()));
  merge(all);
  std::vector<double> sums(own.size());
  for (size_t i = 0; i < all.size(); ++i) sums[i % own.size()] += all[i];
  return sums;
}

}  // namespace paddle
