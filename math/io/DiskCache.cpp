#include "paddle/math/io/DiskCache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <glog/logging.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "paddle/math/base/Exception.h"
#include "paddle/math/base/Log.h"
#include "paddle/math/io/Draft.h"
#include "paddle/math/io/File.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;

constexpr size_t kHashDigits = 16;
constexpr size_t kBlockBytes = 4096;

std::string hashOf(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

// An entry is the key, the value's hash and the value.
std::string pathOf(const std::string& folder, const std::string& key) {
  return folder + "/" + hashOf(key) + ".cache";
}

// The folder may hold other files too.
bool isEntry(const std::string& name) {
  return name.find_first_not_of("0123456789abcdef") == kHashDigits &&
         name.substr(kHashDigits) == ".cache";
}

// Other processes may write and remove files meanwhile.
void trim(const std::string& folder, size_t maxBytes) {
  struct Entry {
    fs::file_time_type used;
    size_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code error;
  for (fs::directory_iterator file(folder, error), end; file != end; file.increment(error)) {
    const std::string name = file->path().filename();
    const fs::file_time_type used = file->last_write_time(error);
    if (error) continue;
    if (name.rfind(Draft::kPrefix, 0) == 0 && used < yesterday) fs::remove(*file, error);
    if (!isEntry(name)) continue;
    const size_t blocks = (file->file_size(error) + kBlockBytes - 1) / kBlockBytes;
    if (!error) entries.push_back({used, blocks * kBlockBytes, *file});
  }
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return a.used > b.used; });
  size_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > maxBytes) fs::remove(entry.path, error);
  }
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
  const std::string path = pathOf(folder, key);
  reserveStandardDescriptors();
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string entry = contents.str();
  if (entry.size() < key.size() + kHashDigits || entry.compare(0, key.size(), key) != 0)
    return std::nullopt;
  std::string value = entry.substr(key.size() + kHashDigits);
  if (entry.compare(key.size(), kHashDigits, hashOf(value)) != 0) return std::nullopt;
  // The time of the last change stands for that of the last use, which few file systems keep.
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return value;
}

void writeCached(const std::string& folder, const std::string& key, const std::string& value,
                 size_t maxBytes) {
  if (folder.empty() || key.size() + kHashDigits + value.size() > maxBytes) return;
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  try {
    OutputFile file(pathOf(folder, key));
    file.stream() << key << hashOf(value) << value;
    file.commit();
  } catch (const Exception& error) {
    CALL_LOG(1) << "  not cached: " << error.what();
  }
  trim(folder, maxBytes);
}

}  // namespace paddle
