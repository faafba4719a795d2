#include "paddle/math/File.h"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>

#include "paddle/math/Fail.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const char* action, const std::string& path, int code) {
  fail("cannot {} {}: {}", action, path, std::generic_category().message(code));
}

}  // namespace

std::ifstream openFile(const std::string& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) refuse("read", path, EISDIR);
  std::ifstream stream(path, std::ios::binary);
  if (!stream) refuse("read", path, errno);
  return stream;
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  // Following a symbolic link replaces the file that it points to, and keeps the link.
  std::error_code error;
  const fs::path target = fs::weakly_canonical(path_, error);
  if (error) refuse("write", path_, error.value());
  const fs::file_status existing = fs::status(target, error);
  if (fs::exists(existing) && !fs::is_regular_file(existing)) {
    fail("cannot write {}: it is not a regular file", path_);
  }
  target_ = target;
  temporary_ = target.parent_path() / fmt::format(".paddle_like-{:08x}", std::random_device()());
  stream_.open(temporary_, std::ios::binary);
  if (!stream_) refuse("write", path_, errno);
  if (fs::exists(existing)) fs::permissions(temporary_, existing.permissions(), error);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void OutputFile::close() {
  if (stream_.is_open()) stream_.close();
  if (!stream_) refuse("write", path_, errno);
}

void OutputFile::commit() {
  close();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) refuse("write", path_, errno);
  temporary_.clear();
}

}  // namespace paddle
