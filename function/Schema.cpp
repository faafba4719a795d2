#include "paddle/function/Schema.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "paddle/function/Suggest.h"
#include "paddle/math/Overlap.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

template <class Item>
std::vector<std::string> namesOf(const std::vector<Item>& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Item& item : items) names.push_back(item.name);
  return names;
}

bool hasType(const ConfigValue& value, KeyType type) {
  switch (type) {
    case KeyType::kBool:
      return value.as<bool>().has_value();
    case KeyType::kInteger:
      return value.as<int64_t>() || value.as<uint64_t>();
    case KeyType::kReal:
      return value.as<double>().has_value();
    case KeyType::kComplex:
      return value.as<complex128>().has_value();
    case KeyType::kIntegerList:
      return value.as<std::vector<int64_t>>().has_value();
    case KeyType::kRealList:
      return value.as<std::vector<double>>().has_value();
    case KeyType::kText:
      return value.as<std::string>().has_value();
    case KeyType::kObject:
      break;
  }
  return true;
}

// One argument of a call.
struct Given {
  const char* role;
  const ArgSchema& schema;
  size_t number;
  const BufferArg& arg;

  Given(const char* ownRole, const std::vector<ArgSchema>& schemas, const BufferArgs& args,
        size_t i)
      : role(ownRole), schema(schemas[std::min(i, schemas.size() - 1)]), number(i), arg(args[i]) {}

  std::string name() const {
    return fmt::format("{} {}", role,
                       schema.has(ArgSchema::kRepeats) ? std::to_string(number) : schema.name);
  }
};

void checkSignature(const char* role, const std::vector<ArgSchema>& schemas,
                    const BufferArgs& args) {
  if (!takesCount(schemas, args.size())) {
    fail("takes {}, but got {}", countText(schemas, role), args.size());
  }
  for (size_t i = 0; i < args.size(); ++i) {
    const Given given(role, schemas, args, i);
    const ArgSchema& schema = given.schema;
    const BufferArg& arg = args[i];
    if (arg.isSparseArg() && !schema.has(ArgSchema::kMayBeSparse)) {
      fail("{} must be dense, but is {}", given.name(), arg.toString());
    }
    if (std::count(schema.types.begin(), schema.types.end(), arg.valueType()) == 0) {
      fail("{} is {}, but must be one of: {}", given.name(), arg.toString(),
           typeNames(schema.types));
    }
  }
}

void checkReachable(const Given& given, Place place) {
  const BufferArg& arg = given.arg;
  arg.forEachPart([&](const Array& part) {
    if (part.size() == 0) return;
    if (part.data() == nullptr) fail("{} ({}) has no data", given.name(), arg.toString());
    if (part.place() != place &&
        (part.place().isGpu() || !given.schema.has(ArgSchema::kMayBeOnHost))) {
      fail("{} ({}) is in memory on {}, but the function runs on {}", given.name(), arg.toString(),
           part.place().toString(), place.toString());
    }
    const size_t alignment = alignOfValueType(part.valueType());
    if ((reinterpret_cast<uintptr_t>(part.data()) & (alignment - 1)) != 0) {
      fail("{} ({}) is at the address {}, which is not a multiple of {}", given.name(),
           arg.toString(), part.data(), alignment);
    }
  });
}

// A call writes only an output's values, so it may share a sparse pattern with an input.
void checkApart(const Given& output, const Given& other) {
  other.arg.forEachPart([&](const Array& part) {
    if (!overlaps(output.arg.array(), part)) return;
    fail("{} ({} at {}) overlaps {} ({} at {})", output.name(), output.arg.toString(),
         output.arg.data(), other.name(), other.arg.toString(), part.data());
  });
}

}  // namespace

const char* keyTypeName(KeyType type) {
  constexpr std::array<const char*, 8> kNames = {
      "true or false",      "an integer", "a real number", "a real or complex number",
      "a list of integers", "text",       "a C++ object",  "a list of real numbers"};
  return kNames.at(static_cast<size_t>(type));
}

bool takesCount(const std::vector<ArgSchema>& args, size_t count) {
  if (count > args.size()) return !args.empty() && args.back().has(ArgSchema::kRepeats);
  return count == args.size() || (count < args.size() && args[count].has(ArgSchema::kOptional));
}

std::string countText(const std::vector<ArgSchema>& args, const char* noun) {
  const bool open = takesCount(args, args.size() + 1);
  return fmt::format("{}{} {}{} ({})", args.size(), open ? " or more" : "", noun,
                     args.size() == 1 && !open ? "" : "s",
                     args.empty() ? "none" : fmt::to_string(fmt::join(namesOf(args), ", ")));
}

std::string typeNames(const std::vector<ValueType>& types) {
  std::vector<const char*> names(types.size());
  std::transform(types.begin(), types.end(), names.begin(), valueTypeName);
  return fmt::to_string(fmt::join(names, ", "));
}

const KeySchema& FunctionSchema::key(const std::string& name) const {
  for (const KeySchema& known : keys) {
    if (known.name == name) return known;
  }
  fail("unknown key {:?}{}", name, keys.empty() ? "; it takes none" : suggest(name, namesOf(keys)));
}

const ArgSchema& FunctionSchema::output(size_t number) const {
  return outputs.at(std::min(number, outputs.size() - 1));
}

bool FunctionSchema::makesOutputs() const {
  const auto isInPlace = [](const ArgSchema& arg) { return arg.has(ArgSchema::kInPlace); };
  return outputSpecs && !(shapes && std::any_of(outputs.begin(), outputs.end(), isInPlace));
}

std::string outputName(const FunctionSchema* schema, size_t number) {
  const bool isNamed = schema != nullptr && !schema->output(number).has(ArgSchema::kRepeats);
  return "output " + (isNamed ? schema->output(number).name : std::to_string(number));
}

void FunctionSchema::checkConfig(const FuncConfig& config) const {
  for (const auto& [name, value] : config.values()) {
    const KeyType type = key(name).type;
    if (!key(name).mayBeObject && !hasType(value, type)) {
      fail("the key {} must be {}, but is {}", name, keyTypeName(type), value.toString());
    }
  }
  for (const KeySchema& known : keys) {
    if (known.fallback.empty() && !config.has(known.name)) {
      fail("the key {} is missing; it is {}", known.name, keyTypeName(known.type));
    }
  }
}

void FunctionSchema::checkInputs(const BufferArgs& args) const {
  checkSignature("input", inputs, args);
}

void FunctionSchema::checkOutputs(const BufferArgs& args) const {
  checkSignature("output", outputs, args);
}

void FunctionSchema::checkAssigned(const BufferArgs& args,
                                   const std::vector<OutputSpec>& specs) const {
  for (size_t i = 0; i < args.size(); ++i) {
    const Given given("output", outputs, args, i);
    if (args[i].valueType() != specs[i].type || args[i].shape() != specs[i].shape) {
      fail("{} is {}, but must be {} {}", given.name(), args[i].toString(),
           valueTypeName(specs[i].type), specs[i].shape.toString());
    }
    if (args[i].getArgType() == ADD_TO) fail("{} cannot be ADD_TO", given.name());
  }
}

void FunctionSchema::checkMemory(const BufferArgs& inputArgs, const BufferArgs& outputArgs,
                                 Place place) const {
  for (size_t i = 0; i < inputArgs.size(); ++i)
    checkReachable({"input", inputs, inputArgs, i}, place);
  for (size_t o = 0; o < outputArgs.size(); ++o) {
    const Given given("output", outputs, outputArgs, o);
    const BufferArg& output = given.arg;
    checkReachable(given, place);
    if (overlapsItself(output.array())) {
      fail("{} ({}) has the strides ({}), so its elements overlap each other or interleave",
           given.name(), output.toString(), fmt::join(output.array().strides(), ", "));
    }
    if (output.isSparseArg() &&
        (overlaps(output.array(), output.sparse().sparseArray().offsets()) ||
         overlaps(output.array(), output.sparse().sparseArray().indices()))) {
      fail("the values of {} ({}) overlap its own pattern", given.name(), output.toString());
    }
    const bool mayOverlap = given.schema.has(ArgSchema::kMayOverlap);
    for (size_t i = 0; i < inputArgs.size() && !mayOverlap; ++i)
      checkApart(given, {"input", inputs, inputArgs, i});
    for (size_t i = 0; i < o; ++i) {
      const Given earlier("output", outputs, outputArgs, i);
      if (!mayOverlap || !earlier.schema.has(ArgSchema::kMayOverlap)) checkApart(given, earlier);
    }
  }
}

}  // namespace paddle
