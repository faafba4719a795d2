#include "paddle/function/check/SavedConfig.h"

#include <iterator>

#include "paddle/function/SavedType.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/io/File.h"

namespace paddle {
namespace {

using nlohmann::json;

// Keys are numbered in the order of their names.
std::string textPath(const std::string& folder, size_t key) {
  return fmt::format("{}/key{}.txt", folder, key);
}

template <class T>
void setNumbers(FuncConfig& config, const std::string& key, const std::vector<T>& numbers,
                bool isList) {
  if (!isList && numbers.size() != 1) fail("the key {} must have one number", key);
  isList ? config.set(key, numbers) : config.set(key, numbers[0]);
}

json saveObject(const std::string& key, const ConfigValue& value) {
  for (const SavedType& type : builtinSavedTypes()) {
    if (json saved = type.save(value); !saved.is_null()) return {{type.name, std::move(saved)}};
  }
  fail("the key {} is an object of the host's own", key);
}

void loadObject(const json& entry, int format, const std::string& key, FuncConfig& config) {
  for (const SavedType& type : builtinSavedTypes()) {
    if (entry.contains(type.name)) return type.load(entry[type.name], format, key, config);
  }
  fail("the key {} has a value of an unknown type", key);
}

}  // namespace

json saveConfig(const FuncConfig& config, const std::string& folder) {
  json saved = json::object();
  for (const auto& [key, value] : config.values()) {
    json entry = {{"list", value.isList()}};
    if (value.isSameAs(ConfigValue(true)) || value.isSameAs(ConfigValue(false))) {
      entry = {{"truth", value.isSameAs(ConfigValue(true))}};
    } else if (const auto integers = value.as<std::vector<int64_t>>()) {
      entry["integers"] = *integers;
    } else if (const auto large = value.as<std::vector<uint64_t>>()) {
      entry["unsigned"] = *large;
    } else if (const auto numbers = value.as<std::vector<complex128>>()) {
      entry["numbers"] = saveNumbers(*numbers);
    } else if (const auto text = value.as<std::string>()) {
      OutputFile file(textPath(folder, saved.size()));
      file.stream() << *text;
      file.commit();
      entry = {{"text", saved.size()}};
    } else {
      entry = saveObject(key, value);
    }
    saved[key] = std::move(entry);
  }
  return saved;
}

FuncConfig loadConfig(const json& saved, int format, const std::string& folder) {
  FuncConfig config;
  for (const auto& [key, entry] : saved.items()) {
    if (entry.contains("truth")) {
      config.set(key, entry["truth"].get<bool>());
    } else if (entry.contains("integers")) {
      setNumbers(config, key, entry["integers"].get<std::vector<int64_t>>(), entry.at("list"));
    } else if (entry.contains("unsigned")) {
      setNumbers(config, key, entry["unsigned"].get<std::vector<uint64_t>>(), entry.at("list"));
    } else if (entry.contains("numbers")) {
      setNumbers(config, key, loadNumbers(entry["numbers"]), entry.at("list"));
    } else if (entry.contains("text")) {
      std::ifstream file = openFile(textPath(folder, entry.at("text")));
      config.set(key, std::string(std::istreambuf_iterator<char>(file), {}));
    } else {
      loadObject(entry, format, key, config);
    }
  }
  return config;
}

}  // namespace paddle
