// Collective steps that no failure can leave hanging. Each starts with a roll call. A rank that has
// failed answers the next one with its message, and then all of them throw that.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <vector>

#include "paddle_like/ranks/Ranks.h"

namespace paddle {

class Team {
 public:
  /// Null stands for one rank alone.
  explicit Team(Ranks* ranks) : ranks_(ranks != nullptr && ranks->size > 1 ? ranks : nullptr) {}

  int rank() const { return ranks_ != nullptr ? ranks_->rank : 0; }
  int size() const { return ranks_ != nullptr ? ranks_->size : 1; }
  Ranks& ranks() const { return *ranks_; }

  /// The other steps belong inside `work`. It returns on every rank, or throws on every rank.
  void together(const std::function<void()>& work) const;

  /// `trades(attempt)` trades with other ranks, and does all else through `attempt`, which holds a
  /// failure back until the trades are done.
  using Attempt = std::function<void(const std::function<void()>&)>;
  void trading(const std::function<void(const Attempt&)>& trades) const;

  /// Ranks that differ must have zeros wherever another has data.
  template <class T>
  void merge(std::vector<T>& values) const {
    rollCall();
    if (ranks_ != nullptr) ranks_->merge(values.data(), values.size() * sizeof(T));
  }

  /// Each rank's value, in order.
  template <class T>
  std::vector<T> gather(T value) const {
    std::vector<T> all(size());
    all[rank()] = value;
    merge(all);
    return all;
  }

  /// The values of the rank `from`.
  template <class T>
  std::vector<T> broadcast(std::vector<T> values, int from = 0) const {
    const size_t count = gather(values.size())[from];
    if (rank() != from) values.assign(count, T());
    merge(values);
    return values;
  }
  std::string broadcast(const std::string& text) const;

  /// Adds in the order of the ranks, so that all get the same bits.
  std::vector<double> sum(const std::vector<double>& own) const;

  /// Throws the first failure that any rank has.
  void rollCall(const char* failure = nullptr) const;

 private:
  Ranks* ranks_;
};

}  // namespace paddle
