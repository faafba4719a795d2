#include "paddle/function/CallLabel.h"

#include <algorithm>
#include <array>

#include "paddle/math/Runtime.h"

namespace paddle {
namespace {

// It has no destructor, so that a call may still come while the thread ends.
struct Labels {
  std::array<char, 1000> text;
  size_t length;

  void append(std::string_view more) {
    length += more.copy(text.data() + length, text.size() - length);
  }
};
thread_local Labels labels;

}  // namespace

CallLabel::CallLabel(std::string_view text) : outerLength_(labels.length) {
  runtime::pushRange(std::string(text).c_str());
  if (labels.length > 0) labels.append("/");
  labels.append(text);
}

CallLabel::~CallLabel() {
  labels.length = std::min(labels.length, outerLength_);
  runtime::popRange();
}

std::string CallLabel::current() { return {labels.text.data(), labels.length}; }

}  // namespace paddle
