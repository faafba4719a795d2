#include "paddle/function/Function.h"

#include <mutex>
#include <set>

#include "paddle/function/Builtins.h"
#include "paddle/function/CheckedFunction.h"
#include "paddle/function/Suggest.h"
#include "paddle/math/Fail.h"

namespace paddle {
namespace {

constexpr size_t kSuffixLength = 4;

struct Registry {
  std::mutex mutex;
  FunctionTable table = builtinFunctions();
};

// Made at first use, so the order in which static initialisers run does not matter.
Registry& registry() {
  static Registry instance;
  return instance;
}

template <class Use>
auto withTable(const Use& use) {
  const std::lock_guard<std::mutex> lock(registry().mutex);
  return use(registry().table);
}

std::vector<std::string> namesIn(const FunctionTable& table) {
  std::vector<std::string> names;
  for (const auto& entry : table) names.push_back(entry.first);
  return names;
}

std::string suffixOf(const std::string& name) {
  return name.size() > kSuffixLength ? name.substr(name.size() - kSuffixLength) : "";
}

}  // namespace

ClassRegistrar<FunctionBase> FunctionBase::funcRegistrar_;

std::unique_ptr<FunctionBase> ClassRegistrar<FunctionBase>::createByType(
    const std::string& name) const {
  // The creator runs outside the lock, since it may create other functions.
  const Creator create = withTable([&](const FunctionTable& table) {
    const auto found = table.find(name);
    if (found == table.end()) fail("unknown function {:?}{}", name, suggest(name, namesIn(table)));
    return found->second;
  });
  return checkedFunction(name, std::unique_ptr<FunctionBase>(create()));
}

bool ClassRegistrar<FunctionBase>::hasType(const std::string& name) const {
  return withTable([&](const FunctionTable& table) { return table.count(name) > 0; });
}

void ClassRegistrar<FunctionBase>::forEachType(
    const std::function<void(const std::string&)>& visit) const {
  for (const std::string& name : withTable(namesIn)) visit(name);
}

void ClassRegistrar<FunctionBase>::registerClass(const std::string& name, Creator creator) const {
  withTable([&](FunctionTable& table) {
    if (!table.emplace(name, std::move(creator)).second) {
      fail("a function named {} is already registered", name);
    }
  });
}

DeviceType deviceOfFunction(const std::string& name) {
  return suffixOf(name) == "-GPU" ? DEVICE_TYPE_GPU : DEVICE_TYPE_CPU;
}

std::string typeOfFunction(const std::string& name) {
  const std::string suffix = suffixOf(name);
  if (suffix != "-CPU" && suffix != "-GPU" && suffix != "-REF") return "";
  return name.substr(0, name.size() - kSuffixLength);
}

std::vector<std::string> functionTypes() {
  std::set<std::string> types;
  for (const std::string& name : withTable(namesIn)) types.insert(typeOfFunction(name));
  types.erase("");
  return {types.begin(), types.end()};
}

}  // namespace paddle
