#include "paddle/function/Error.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "paddle/math/base/Exception.h"

namespace paddle {

Error::Error(const char* format, ...) {
  va_list args;
  va_start(args, format);
  char* text = nullptr;
  const bool formatted = vasprintf(&text, format, args) >= 0;
  va_end(args);
  message_ = formatted ? text : format;
  if (formatted) std::free(text);
}

void Error::check() const {
  if (message_) throw Exception(*message_);
}

}  // namespace paddle
