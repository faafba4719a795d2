#include "paddle/math/DiskCache.h"

#include <fmt/format.h>
#include <glog/logging.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "paddle/math/Exception.h"
#include "paddle/math/File.h"

namespace paddle {
namespace {

constexpr size_t kHashDigits = 16;

std::string hashOf(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

// An entry is the key, the value's hash and the value.
std::string pathOf(const std::string& folder, const std::string& key) {
  return folder + "/" + hashOf(key) + ".cache";
}

}  // namespace

std::string cacheFolder() {
  if (const char* chosen = std::getenv("PADDLE_LIKE_CACHE")) return chosen;
  const char* base = std::getenv("XDG_CACHE_HOME");
  if (base != nullptr && *base != '\0') return std::string(base) + "/paddle_like";
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::string(home) + "/.cache/paddle_like" : "";
}

std::optional<std::string> readCached(const std::string& folder, const std::string& key) {
  if (folder.empty()) return std::nullopt;
  std::ostringstream contents;
  contents << std::ifstream(pathOf(folder, key), std::ios::binary).rdbuf();
  const std::string entry = contents.str();
  if (entry.size() < key.size() + kHashDigits || entry.compare(0, key.size(), key) != 0)
    return std::nullopt;
  std::string value = entry.substr(key.size() + kHashDigits);
  if (entry.compare(key.size(), kHashDigits, hashOf(value)) != 0) return std::nullopt;
  return value;
}

void writeCached(const std::string& folder, const std::string& key, const std::string& value) {
  if (folder.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  try {
    OutputFile file(pathOf(folder, key));
    file.stream() << key << hashOf(value) << value;
    file.commit();
  } catch (const Exception& error) {
    VLOG(1) << "  not cached: " << error.what();
  }
}

}  // namespace paddle
