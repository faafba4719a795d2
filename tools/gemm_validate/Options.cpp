#include "paddle/tools/gemm_validate/Options.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <sstream>

#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

const std::map<std::string, ValueType> kTypes = {
    {"F32", VALUE_TYPE_FLOAT}, {"F16", VALUE_TYPE_FLOAT16}, {"QASYMM8", VALUE_TYPE_BYTE}};

template <class Number>
Number numberOf(const std::string& flag, const std::string& text) {
  if (text.empty()) fail("{0} needs a value, as in {0}=5", flag);
  Number number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] =
      std::from_chars(text.data() + (text[0] == '+' && text[1] != '-' ? 1 : 0), end, number);
  if (error != std::errc() || stop != end || !std::isfinite(static_cast<double>(number)))
    fail("{} is {:?}, which is not {} in range", flag, text,
         std::is_integral_v<Number> ? "an integer" : "a number");
  return number;
}

bool truthOf(const std::string& flag, const std::string& text) {
  if (text != "0" && text != "1" && text != "false" && text != "true")
    fail("{} is {:?}, but must be 0 or 1", flag, text);
  return text == "1" || text == "true";
}

}  // namespace

GemmOptions::GemmOptions(const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) read(argument);
}

void GemmOptions::read(const std::string& argument) {
  const size_t equals = argument.find('=');
  const std::string flag = argument.substr(0, equals);
  std::string value = equals == std::string::npos ? "" : argument.substr(equals + 1);
  const std::map<std::string, int*> counts = {
      {"--m", &m}, {"--n", &n}, {"--k", &k}, {"--b", &batch}, {"--iterations", &iterations}};
  const std::map<std::string, int*> integers = {
      {"--offset_i0", offsets.data()}, {"--offset_i1", &offsets[1]}, {"--offset_o", &offsets[2]}};
  const std::map<std::string, float*> reals = {{"--alpha", &alpha},
                                               {"--beta", &beta},
                                               {"--scale_i0", scales.data()},
                                               {"--scale_i1", &scales[1]},
                                               {"--scale_o", &scales[2]}};
  const std::map<std::string, bool*> switches = {
      {"--add_bias", &bias}, {"--validate", &validate}, {"--help", &help}};
  if (counts.count(flag) > 0) {
    *counts.at(flag) = numberOf<int>(flag, value);
    if (*counts.at(flag) <= 0) fail("{} is {}, but must be positive", flag, value);
  } else if (integers.count(flag) > 0) {
    *integers.at(flag) = numberOf<int>(flag, value);
  } else if (reals.count(flag) > 0) {
    *reals.at(flag) = numberOf<float>(flag, value);
    if (flag.rfind("--scale", 0) == 0 && *reals.at(flag) <= 0)
      fail("{} is {}, but must be positive", flag, value);
  } else if (switches.count(flag) > 0) {
    *switches.at(flag) = equals == std::string::npos || truthOf(flag, value);
  } else if (argument == "--no-add_bias") {
    bias = false;
  } else if (flag == "--seed") {
    seed = numberOf<uint64_t>(flag, value);
  } else if (flag == "--type") {
    std::transform(value.begin(), value.end(), value.begin(),
                   [](unsigned char c) { return std::toupper(c); });
    if (kTypes.count(value) == 0) fail("--type is {:?}, but must be F32, F16 or QASYMM8", value);
    type = kTypes.at(value);
  } else if (flag == "--device") {
    if (value != "auto" && value != "cpu" && value != "gpu")
      fail("--device is {:?}, but must be auto, cpu or gpu", value);
    device = value;
  } else if (flag == "--example_args") {
    std::istringstream list(value);
    for (std::string inner; std::getline(list, inner, ',');) read(inner);
  } else {
    fail("unknown flag {:?}; --help lists them", argument);
  }
}

std::string GemmOptions::parameterBlock() const {
  const auto named = std::find_if(kTypes.begin(), kTypes.end(),
                                  [&](const auto& entry) { return entry.second == type; });
  std::string text =
      fmt::format("Datatype : {}\nM : {}\nN : {}\nK : {}\nB : {}\n", named->first, m, n, k, batch);
  if (type != VALUE_TYPE_BYTE)
    return text + fmt::format("Alpha : {:f}\nBeta : {:f}\n", alpha, beta);
  size_t i = 0;
  for (const char* name : {"Src0", "Src1", "Dst"}) {
    text += fmt::format("Scale_{0} : {1:f}\nOffset_{0} : {2}\n", name, scales.at(i), offsets.at(i));
    ++i;
  }
  return text + fmt::format("Bias : {:d}\n", bias);
}

const char* GemmOptions::usage() {
  return R"(Checks a matrix product against its reference. The exit status is 0 for a pass, 1 for a
mismatch, and 2 for a bad flag or a product that cannot run. GLOG_v=1 shows the path taken.

  --type=F32|F16|QASYMM8             default F32
  --m=7 --n=3 --k=5 --b=1            the extents, and the number of products
  --alpha=1 --beta=0                 for the float types: D = alpha A B + beta C
  --offset_i0 --offset_i1 --offset_o for QASYMM8, default 10; an input's is minus its zero point
  --scale_i0 --scale_i1 --scale_o    for QASYMM8, default 1/255
  --add_bias, --no-add_bias          for QASYMM8, default on
  --device=auto|cpu|gpu              auto takes a GPU if there is one
  --seed=S                           default random
  --iterations=1                     the timed calls, after a first one
  --validate=0                       skips the comparison
  --example_args=--m=64,--type=f16   the same flags, in Arm's wrapper
)";
}

}  // namespace paddle
