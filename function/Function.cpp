#include "paddle/function/Function.h"

#include <algorithm>
#include <set>
#include <utility>

#include "paddle/function/Builtins.h"
#include "paddle/function/CheckedFunction.h"
#include "paddle/function/Suggest.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

constexpr size_t kSuffixLength = 4;

struct Builtin {
  std::string family;
  FunctionTable::mapped_type creator;
};

// Neither table depends on the order in which static initialisers run, has a lock, or is destroyed.
const std::map<std::string, Builtin>& builtins() {
  return lasting([] {
    std::map<std::string, Builtin> all;
    for (const auto& [family, table] : builtinFamilies()) {
      for (const auto& [name, creator] : table) all[name] = {family, creator};
    }
    return all;
  });
}
GrowingTable<FunctionTable::mapped_type> hostFunctions;

thread_local Registrations* deferred = nullptr;

const FunctionTable::mapped_type* creatorOf(const std::string& name) {
  const auto found = builtins().find(name);
  return found != builtins().end() ? &found->second.creator : hostFunctions.find(name);
}

std::vector<std::string> allNames() {
  std::vector<std::string> names;
  for (const auto& entry : builtins()) names.push_back(entry.first);
  hostFunctions.forEachKey([&](const std::string& name) { names.push_back(name); });
  std::sort(names.begin(), names.end());
  return names;
}

std::string suffixOf(const std::string& name) {
  return name.size() > kSuffixLength ? name.substr(name.size() - kSuffixLength) : "";
}

}  // namespace

ClassRegistrar<FunctionBase> FunctionBase::funcRegistrar_;

std::unique_ptr<FunctionBase> ClassRegistrar<FunctionBase>::createByType(
    const std::string& name) const {
  const Creator* found = creatorOf(name);
  if (found == nullptr) fail("unknown function {:?}{}", name, suggest(name, allNames()));
  // A copy, so that threads do not share what a creator changes in itself.
  const Creator create = *found;
  std::unique_ptr<FunctionBase> inner;
  try {
    inner.reset(create());
  } catch (const Exception& error) {
    fail("{}: {}", name, error.what());
  }
  return checkedFunction(name, std::move(inner));
}

bool ClassRegistrar<FunctionBase>::hasType(const std::string& name) const {
  return creatorOf(name) != nullptr;
}

void ClassRegistrar<FunctionBase>::forEachType(
    const std::function<void(const std::string&)>& visit) const {
  for (const std::string& name : allNames()) visit(name);
}

void ClassRegistrar<FunctionBase>::registerClass(const std::string& name, Creator creator) const {
  if (deferred != nullptr) {
    deferred->emplace_back(name, std::move(creator));
    return;
  }
  if (builtins().count(name) > 0 || !hostFunctions.insert(name, std::move(creator)))
    fail("a function named {} is already registered", name);
}

DeferredRegistration::DeferredRegistration(Registrations& list)
    : outer_(std::exchange(deferred, &list)) {}

DeferredRegistration::~DeferredRegistration() { deferred = outer_; }

std::string familyOf(const std::string& name) {
  const auto found = builtins().find(name);
  return found != builtins().end() ? found->second.family : "";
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
  for (const std::string& name : allNames()) types.insert(typeOfFunction(name));
  types.erase("");
  return {types.begin(), types.end()};
}

std::vector<std::string> hostFunctionTypes() {
  std::set<std::string> types;
  hostFunctions.forEachKey([&](const std::string& name) { types.insert(typeOfFunction(name)); });
  types.erase("");
  return {types.begin(), types.end()};
}

}  // namespace paddle
