// Collective steps that no failure can leave hanging.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <vector>

#include "paddle_like/simulator/Ranks.h"

namespace paddle {

/// Runs steps on all ranks, so that a failure on one ends them all. Each step starts with a roll
/// call. A rank that has failed answers the next one with its message, and then all of them throw
/// that. Every rank must take the same steps in the same order.
class Team {
 public:
  /// Borrows `ranks`, which must outlive it. Null stands for one rank alone.
  explicit Team(Ranks* ranks) : ranks_(ranks != nullptr && ranks->size > 1 ? ranks : nullptr) {}

  /// This process's number, from 0.
  int rank() const { return ranks_ != nullptr ? ranks_->rank : 0; }
  /// The number of ranks.
  int size() const { return ranks_ != nullptr ? ranks_->size : 1; }
  /// What it was made from. Only a team of more than one rank has it.
  Ranks& ranks() const { return *ranks_; }

  /// Runs `work`, and returns on every rank or throws on every rank. The other steps belong inside
  /// `work`.
  void together(const std::function<void()>& work) const;

  /// Runs a piece of work, and holds its failure back until the trades are done.
  using Attempt = std::function<void(const std::function<void()>&)>;
  /// Calls `trades(attempt)`, which uses Ranks::trade() and does all else through `attempt`.
  void trading(const std::function<void(const Attempt&)>& trades) const;

  /// Gives every rank the bitwise or of all ranks' values, of which each has as many.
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
  /// The text of rank 0.
  std::string broadcast(const std::string& text) const;

  /// Adds in the order of the ranks, so that all get the same bits.
  std::vector<double> sum(const std::vector<double>& own) const;

  /// Throws the first failure that any rank has.
  void rollCall(const char* failure = nullptr) const;

 private:
  Ranks* ranks_;
};

}  // namespace paddle
