// How the library reports a failure.
#pragma once

#include <stdexcept>

namespace paddle {

/// The one type that the library throws: a caller's mistake, a bad file, no GPU or no memory.
class Exception : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace paddle
