#pragma once

#include <optional>
#include <string>

namespace paddle {

/// Paddle's status value, for callers of FuncConfig who would rather not catch.
class Error {
 public:
  Error() = default;
  explicit Error(const char* format, ...) __attribute__((format(printf, 2, 3)));

  bool isOK() const { return !message_; }
  /// Null on success.
  const char* msg() const { return message_ ? message_->c_str() : nullptr; }
  /// Throws unless it is a success.
  void check() const;

 private:
  std::optional<std::string> message_;
};

}  // namespace paddle
