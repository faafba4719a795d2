#include "paddle/function/Plugin.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

#include "paddle/function/Builtins.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"
#include "paddle/math/base/Machine.h"
#include "paddle/math/io/File.h"

namespace paddle {
namespace {

constexpr std::string_view kLibrary = "libpaddle_like.so.";

// A library's initialisers run once, so what they registered is kept, by the library's handle.
GrowingTable<Registrations> registrationsByHandle;
GrowingTable<std::string> pathByName;
GrowingTable<std::filesystem::file_time_type> writtenAtByPath;

// The version in the name of our library, which the plugin has among its strings if it links to it.
// This must be known before the plugin's code runs, since that would misread another version's
// types.
std::string versionLinkedBy(const std::string& path) {
  std::ifstream file = openFile(path);
  for (std::string text; std::getline(file, text, '\0');) {
    if (text.size() > kLibrary.size() && text.compare(0, kLibrary.size(), kLibrary) == 0)
      return text.substr(kLibrary.size());
  }
  return "";
}

void checkVersion(const std::string& path) {
  const std::string full = libraryVersion();
  const std::string own = full.substr(0, full.rfind('.'));
  const std::string linked = versionLinkedBy(path);
  if (linked.empty()) {
    fail(
        "the plugin {} registers no function here: it is no shared library that uses {}{}; link "
        "its functions with paddle_like::shared",
        path, kLibrary, own);
  }
  if (linked != own) {
    fail("the plugin {} was built for paddle_like {}, but this is {}; build it again", path, linked,
         own);
  }
}

const Registrations& open(const std::string& path, std::filesystem::file_time_type writtenAt) {
  Registrations made;
  const DeferredRegistration deferred(made);
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) fail("cannot load the plugin {}: {}", path, dlerror());
  writtenAtByPath.insert(path, writtenAt);
  const std::string key = fmt::to_string(handle);
  if (!made.empty()) registrationsByHandle.insert(key, std::move(made));
  if (const Registrations* found = registrationsByHandle.find(key)) return *found;
  fail(
      "the plugin {} registers no function here. A static library drops a file that only "
      "registers, and a program that links paddle_like statically has a registry of its own",
      path);
}

}  // namespace

std::vector<std::string> loadPlugin(const std::string& path) {
  checkVersion(path);
  const std::string absolute = std::filesystem::canonical(path);
  // The loader would hand back the old code without a word.
  const auto writtenAt = std::filesystem::last_write_time(absolute);
  if (const auto* before = writtenAtByPath.find(absolute);
      before != nullptr && *before != writtenAt)
    fail("the plugin {} has changed since it was loaded, so it needs a new process", path);
  const Registrations& registrations = open(absolute, writtenAt);
  const auto& registrar = FunctionBase::funcRegistrar_;
  std::vector<std::string> names;
  for (const auto& [name, creator] : registrations) {
    if (std::count(names.begin(), names.end(), name) > 0)
      fail("the plugin {} registers {} twice", path, name);
    if (registrar.hasType(name) && pluginOf(name) != absolute)
      fail("the plugin {} registers {}, but a function of that name exists already", path, name);
    names.push_back(name);
  }
  for (const auto& [name, creator] : registrations) {
    if (pathByName.insert(name, absolute)) registrar.registerClass(name, creator);
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string pluginOf(const std::string& name) {
  const std::string* path = pathByName.find(name);
  return path != nullptr ? *path : "";
}

}  // namespace paddle
