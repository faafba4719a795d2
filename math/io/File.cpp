#include "paddle/math/io/File.h"

#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "paddle/math/base/Fail.h"
#include "paddle/math/io/Draft.h"
#include "paddle/math/io/Gzip.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;

thread_local std::vector<std::string>* pathsRead = nullptr;

[[noreturn]] void refuse(const char* action, const std::string& path, int code) {
  fail("cannot {} {}: {}", action, path, std::generic_category().message(code));
}

void prepareToRead(const std::string& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) refuse("read", path, EISDIR);
  reserveStandardDescriptors();
  if (pathsRead != nullptr) pathsRead->push_back(path);
}

// Where writing to the path lands. A symbolic link is followed and kept, even if its file does not
// exist yet.
fs::path targetOf(fs::path path, std::error_code& error) {
  constexpr int kMaxLinks = 40;
  for (int links = 0; fs::is_symlink(path, error); ++links) {
    if (links == kMaxLinks) {
      error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
      return {};
    }
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return fs::canonical(path.has_parent_path() ? path.parent_path() : ".", error) / path.filename();
}

// Renaming asks only for the folder's permission, and would replace anything.
void requireReplaceable(const std::string& path, const std::string& file) {
  struct stat existing {};
  if (stat(file.c_str(), &existing) != 0) {
    if (errno != ENOENT) refuse("write", path, errno);
    return;
  }
  if (!S_ISREG(existing.st_mode)) fail("cannot write {}: it is not a regular file", path);
  if (faccessat(AT_FDCWD, file.c_str(), W_OK, AT_EACCESS) != 0) refuse("write", path, errno);
}

}  // namespace

void reserveStandardDescriptors() {
  int descriptor = 0;
  while (descriptor >= 0 && descriptor <= STDERR_FILENO) descriptor = open("/", O_PATH | O_CLOEXEC);
  if (descriptor >= 0) close(descriptor);
}

std::ifstream openFile(const std::string& path) {
  prepareToRead(path);
  std::ifstream stream(path, std::ios::binary);
  if (!stream) refuse("read", path, errno);
  return stream;
}

std::unique_ptr<std::streambuf> openUnzipped(const std::string& path) {
  prepareToRead(path);
  try {
    return std::make_unique<GzipReader>(path);
  } catch (const std::system_error& error) {
    refuse("read", path, error.code().value());
  }
}

FilesRead::FilesRead() : outer_(std::exchange(pathsRead, &paths_)) {}

FilesRead::~FilesRead() {
  pathsRead = outer_;
  if (outer_ != nullptr) outer_->insert(outer_->end(), paths_.begin(), paths_.end());
}

bool isSameFile(const std::string& a, const std::string& b) {
  std::error_code errorA;
  std::error_code errorB;
  if (fs::equivalent(a, b, errorA)) return true;
  const fs::path targetA = targetOf(a, errorA);
  const fs::path targetB = targetOf(b, errorB);
  return !errorA && !errorB && targetA.filename() == targetB.filename() &&
         fs::equivalent(targetA.parent_path(), targetB.parent_path(), errorA);
}

bool hasExtension(const std::string& path, const std::string& extension) {
  return path.size() >= extension.size() &&
         strcasecmp(&path[path.size() - extension.size()], extension.c_str()) == 0;
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  requireReplaceable(path_, path_);
  target_ = targetOf(path_, error_);
  if (error_) refuse("write", path_, error_.value());
  reserveStandardDescriptors();
  try {
    draft_ = std::make_unique<Draft>(target_);
  } catch (const std::system_error& error) {
    refuse("write", path_, error.code().value());
  }
  // A long computation may come before the first byte, and a signal would leave the name behind.
  if (draft_->hasName()) draft_.reset();
}

OutputFile::~OutputFile() = default;

std::ostream& OutputFile::stream() {
  if (writer_ || error_) return stream_;
  try {
    reserveStandardDescriptors();
    if (!draft_) draft_ = std::make_unique<Draft>(target_);
    writer_ = std::make_unique<GzipWriter>(draft_->descriptor(), hasExtension(path_, ".gz"));
    stream_.rdbuf(writer_.get());
  } catch (const std::system_error& error) {
    error_ = error.code();
  }
  return stream_;
}

void OutputFile::close() {
  stream();
  if (writer_) error_ = writer_->close();
  if (error_) refuse("write", path_, error_.value());
  requireReplaceable(path_, target_);
}

void OutputFile::commit() {
  close();
  try {
    draft_->publish();
  } catch (const std::system_error& error) {
    refuse("write", path_, error.code().value());
  }
}

}  // namespace paddle
