#include "paddle/function/check/SavedCall.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "paddle/function/Function.h"
#include "paddle/function/check/SavedConfig.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/io/File.h"
#include "paddle/math/io/Npy.h"

namespace paddle {
namespace {

using nlohmann::json;

// Every earlier format stays readable.
constexpr int kFormat = 2;
constexpr std::array<const char*, 3> kArgTypes = {"UNSPECIFIED", "ASSIGN_TO", "ADD_TO"};

std::string blockPath(const std::string& folder, size_t number) {
  return fmt::format("{}/block{}.npy", folder, number);
}

// Paddle's shape without elements is null.
json saveShape(const TensorShape& shape) {
  return shape == TensorShape() ? json() : json(shape.dims());
}

TensorShape loadShape(const json& saved) {
  return saved.is_null() ? TensorShape() : TensorShape(saved.get<std::vector<size_t>>());
}

template <class Value, class Name>
Value named(const json& saved, const std::vector<Value>& values, const Name& nameOf) {
  for (const Value value : values) {
    if (saved == nameOf(value)) return value;
  }
  fail("the name {} is unknown", saved.dump());
}

ValueType loadType(const json& saved) {
  return named<ValueType>(saved, {kValueTypes.begin(), kValueTypes.end()}, valueTypeName);
}

json saveArguments(const std::vector<CallRecord::Argument>& arguments) {
  json saved = json::array();
  for (const CallRecord::Argument& arg : arguments) {
    json parts = json::array();
    for (const CallRecord::Part& part : arg.parts) {
      parts.push_back({{"type", valueTypeName(part.type)},
                       {"shape", saveShape(part.shape)},
                       {"strides", part.strides},
                       {"block", part.block ? json(*part.block) : json()},
                       {"offset", part.offset}});
    }
    saved.push_back({{"parts", parts},
                     {"type", valueTypeName(arg.type)},
                     {"shape", saveShape(arg.shape)},
                     {"sparse", arg.format ? json(sparseFormatName(*arg.format)) : json()},
                     {"argType", kArgTypes.at(arg.argType)},
                     {"transposed", arg.transposed}});
  }
  return saved;
}

CallRecord::Part loadPart(const json& saved, const std::vector<CallRecord::Block>& blocks) {
  CallRecord::Part part{loadType(saved.at("type")),
                        loadShape(saved.at("shape")),
                        saved.at("strides"),
                        {},
                        saved.at("offset")};
  if (part.strides.size() != part.shape.ndims())
    fail("an array needs one stride for each dimension");
  if (part.shape.getElements() == 0 || saved.at("block").is_null()) return part;
  part.block = saved.at("block").get<size_t>();
  if (*part.block >= blocks.size()) fail("there is no block {}", *part.block);
  const int bytes = sizeOfValuType(part.type);
  long double begin = part.offset;
  long double end = begin + bytes;
  for (size_t dim = 0; dim < part.shape.ndims(); ++dim)
    (part.strides[dim] < 0 ? begin : end) += (part.shape[dim] - 1.0L) * part.strides[dim] * bytes;
  if (begin < 0 || end > blocks[*part.block].bytes.size())
    fail("an array of the shape {} does not fit in block {}", part.shape.toString(), *part.block);
  return part;
}

std::vector<CallRecord::Argument> loadArguments(const json& saved,
                                                const std::vector<CallRecord::Block>& blocks) {
  std::vector<CallRecord::Argument> arguments;
  for (const json& entry : saved) {
    CallRecord::Argument arg{{}, loadType(entry.at("type")), loadShape(entry.at("shape"))};
    for (const json& part : entry.at("parts")) arg.parts.push_back(loadPart(part, blocks));
    if (!entry.at("sparse").is_null())
      arg.format = named<SparseFormat>(entry["sparse"], {SPARSE_CSR, SPARSE_CSC}, sparseFormatName);
    if (arg.format ? arg.parts.size() != 2 && arg.parts.size() != 3 : arg.parts.size() != 1)
      fail("a {} argument cannot have {} parts", arg.format ? "sparse" : "dense", arg.parts.size());
    arg.argType = named<ArgType>(entry.at("argType"), {UNSPECIFIED, ASSIGN_TO, ADD_TO},
                                 [](ArgType type) { return kArgTypes.at(type); });
    arg.transposed = entry.at("transposed");
    arguments.push_back(arg);
  }
  return arguments;
}

void write(const CallRecord& call, const std::string& folder) {
  json saved = {{"format", kFormat},
                {"function", call.function},
                {"config", saveConfig(call.config, folder)},
                {"blocks", json::array()},
                {"inputs", saveArguments(call.inputs)},
                {"outputs", saveArguments(call.outputs)}};
  for (const CallRecord::Block& block : call.blocks) {
    writeNpy(blockPath(folder, saved["blocks"].size()), block.bytes);
    saved["blocks"].push_back(
        {{"misalignment", block.misalignment}, {"staysOnHost", block.staysOnHost}});
  }
  OutputFile file(folder + "/call.json");
  file.stream() << saved.dump(1, ' ', false, json::error_handler_t::replace) << '\n';
  file.commit();
}

// In format 1, a call that was saved without its seed had the seed 0.
void fillInSeed(CallRecord& call) {
  if (!FunctionBase::funcRegistrar_.hasType(call.function)) return;
  const auto function = FunctionBase::funcRegistrar_.createByType(call.function);
  const FunctionSchema* schema = function->schema();
  if (schema != nullptr && !schema->seedKey.empty() && !call.config.has(schema->seedKey))
    call.config.set(schema->seedKey, 0);
}

CallRecord read(const json& saved, const std::string& folder) {
  const json& format = saved.at("format");
  if (!format.is_number_integer() || format < 1 || format > kFormat)
    fail("its format is {}, but this version reads only 1 to {}", format.dump(), kFormat);
  CallRecord call{saved.at("function"), loadConfig(saved.at("config"), format, folder)};
  for (const json& block : saved.at("blocks")) {
    const std::string path = blockPath(folder, call.blocks.size());
    const Array bytes = readNpy(path);
    if (bytes.valueType() != VALUE_TYPE_BYTE || bytes.ndims() != 1)
      fail("{} is {}, but must be a uint8 vector", path, bytes.toString());
    call.blocks.push_back({bytes, block.at("misalignment").get<size_t>() % CallRecord::kAlignment,
                           block.at("staysOnHost")});
  }
  call.inputs = loadArguments(saved.at("inputs"), call.blocks);
  call.outputs = loadArguments(saved.at("outputs"), call.blocks);
  fillInSeed(call);
  return call;
}

}  // namespace

std::string saveCall(const CallRecord& call, const std::string& parent) {
  std::string name = call.function;
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  std::error_code error;
  std::filesystem::create_directories(parent, error);
  if (error) fail("cannot make the folder {}: {}", parent, error.message());
  std::string folder = std::filesystem::absolute(parent, error) / (name + "-XXXXXX");
  if (mkdtemp(folder.data()) == nullptr)
    fail("cannot make a folder in {}: {}", parent, std::strerror(errno));
  try {
    write(call, folder);
  } catch (...) {
    std::filesystem::remove_all(folder, error);
    throw;
  }
  return folder;
}

CallRecord loadCall(const std::string& folder) {
  const std::string path = folder + "/call.json";
  std::ifstream file = openFile(path);
  try {
    return read(json::parse(file), folder);
  } catch (const json::exception& error) {
    fail("{}: {}", path, error.what());
  } catch (const Exception& error) {
    fail("{}: {}", path, error.what());
  }
}

}  // namespace paddle
