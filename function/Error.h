// Paddle's way to report a failure without an exception.
#pragma once

#include <optional>
#include <string>

namespace paddle {

/// Paddle's status value, for callers of FuncConfig who would rather not catch.
class Error {
 public:
  /// A success.
  Error() = default;
  /// A failure, with a message as `printf` formats it.
  explicit Error(const char* format, ...) __attribute__((format(printf, 2, 3)));

  /// Whether it is a success.
  bool isOK() const { return !message_; }
  /// The message, which lives as long as this object. Null on success.
  const char* msg() const { return message_ ? message_->c_str() : nullptr; }
  /// Throws unless it is a success.
  void check() const;

 private:
  std::optional<std::string> message_;
};

}  // namespace paddle
