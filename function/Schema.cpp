#include "paddle/function/Schema.h"

#include <algorithm>
#include <array>

#include "paddle/function/Suggest.h"
#include "paddle/math/Fail.h"
#include "paddle/math/Overlap.h"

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
    case KeyType::kText:
      return value.as<std::string>().has_value();
    case KeyType::kObject:
      break;
  }
  return true;
}

void checkSignature(const char* role, const std::vector<ArgSchema>& schemas,
                    const BufferArgs& args) {
  if (!takesCount(schemas, args.size())) {
    fail("takes {} {}{} ({}), but got {}", schemas.size(), role, schemas.size() == 1 ? "" : "s",
         schemas.empty() ? "none" : fmt::to_string(fmt::join(namesOf(schemas), ", ")), args.size());
  }
  for (size_t i = 0; i < args.size(); ++i) {
    const ArgSchema& schema = schemas[i];
    const BufferArg& arg = args[i];
    if (arg.isSparseArg() && !schema.has(ArgSchema::kMayBeSparse)) {
      fail("{} {} must be dense, but is {}", role, schema.name, arg.toString());
    }
    if (std::count(schema.types.begin(), schema.types.end(), arg.valueType()) == 0) {
      fail("{} {} is {}, but must be one of: {}", role, schema.name, arg.toString(),
           typeNames(schema.types));
    }
  }
}

// Calls `visit` on each array that an argument's data lies in.
template <class Visit>
void forEachPart(const BufferArg& arg, const Visit& visit) {
  if (!arg.isSparseArg()) return visit(arg.array());
  const SparseArray& matrix = arg.sparse().sparseArray();
  visit(matrix.offsets());
  visit(matrix.indices());
  if (matrix.valueKind() == FLOAT_VALUE) visit(matrix.values());
}

void checkReachable(const char* role, const ArgSchema& schema, const BufferArg& arg, Place place) {
  forEachPart(arg, [&](const Array& part) {
    if (part.size() == 0) return;
    if (part.data() == nullptr) fail("{} {} ({}) has no data", role, schema.name, arg.toString());
    if (part.place() != place && (part.place().isGpu() || !schema.has(ArgSchema::kMayBeOnHost))) {
      fail("{} {} ({}) is in memory on {}, but the function runs on {}", role, schema.name,
           arg.toString(), part.place().toString(), place.toString());
    }
    const size_t alignment = alignOfValueType(part.valueType());
    if ((reinterpret_cast<uintptr_t>(part.data()) & (alignment - 1)) != 0) {
      fail("{} {} ({}) is at the address {}, which is not a multiple of {}", role, schema.name,
           arg.toString(), part.data(), alignment);
    }
  });
}

// A call writes only an output's values, so it may share a sparse pattern with an input.
void checkApart(const ArgSchema& schema, const BufferArg& output, const char* otherRole,
                const ArgSchema& otherSchema, const BufferArg& other) {
  forEachPart(other, [&](const Array& part) {
    if (!overlaps(output.array(), part)) return;
    fail("output {} ({} at {}) overlaps {} {} ({} at {})", schema.name, output.toString(),
         output.data(), otherRole, otherSchema.name, other.toString(), part.data());
  });
}

}  // namespace

const char* keyTypeName(KeyType type) {
  constexpr std::array<const char*, 7> kNames = {
      "true or false",      "an integer", "a real number", "a real or complex number",
      "a list of integers", "text",       "a C++ object"};
  return kNames.at(static_cast<size_t>(type));
}

bool takesCount(const std::vector<ArgSchema>& args, size_t count) {
  return count == args.size() || (count < args.size() && args[count].has(ArgSchema::kOptional));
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

void FunctionSchema::checkConfig(const FuncConfig& config) const {
  for (const auto& [name, value] : config.values()) {
    const KeyType type = key(name).type;
    if (!hasType(value, type)) {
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

void FunctionSchema::checkMemory(const BufferArgs& inputArgs, const BufferArgs& outputArgs,
                                 Place place) const {
  for (size_t i = 0; i < inputArgs.size(); ++i)
    checkReachable("input", inputs[i], inputArgs[i], place);
  for (size_t o = 0; o < outputs.size(); ++o) {
    const BufferArg& output = outputArgs[o];
    checkReachable("output", outputs[o], output, place);
    if (overlapsItself(output.array())) {
      fail("output {} ({}) has the strides ({}), so its elements overlap each other or interleave",
           outputs[o].name, output.toString(), fmt::join(output.array().strides(), ", "));
    }
    if (output.isSparseArg() &&
        (overlaps(output.array(), output.sparse().sparseArray().offsets()) ||
         overlaps(output.array(), output.sparse().sparseArray().indices()))) {
      fail("the values of output {} ({}) overlap its own pattern", outputs[o].name,
           output.toString());
    }
    for (size_t i = 0; i < inputArgs.size(); ++i) {
      checkApart(outputs[o], output, "input", inputs[i], inputArgs[i]);
    }
    for (size_t i = 0; i < o; ++i) {
      checkApart(outputs[o], output, "output", outputs[i], outputArgs[i]);
    }
  }
}

}  // namespace paddle
