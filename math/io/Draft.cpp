#include "paddle/math/io/Draft.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>

namespace paddle {
namespace {

// Copies of the names, without a lock, for a signal's handler. Whoever empties a slot owns its
// copy.
std::array<std::atomic<const std::string*>, 1024> slots;

// What a handler leaves in a slot, so that no other draft takes it.
const std::string kRemoved;

[[noreturn]] void throwError(int code) { throw std::system_error(code, std::generic_category()); }

std::string folderOf(const std::string& path) { return std::filesystem::path(path).parent_path(); }

// The only way for an ordinary user to name a file that has no name.
std::string procPath(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

bool linkTo(int descriptor, const std::string& name) {
  return linkat(AT_FDCWD, procPath(descriptor).c_str(), AT_FDCWD, name.c_str(),
                AT_SYMLINK_FOLLOW) == 0;
}

// As much as this user may set.
void inheritAccess(int descriptor, const std::string& target) {
  struct stat old {};
  if (stat(target.c_str(), &old) != 0) return;
  [[maybe_unused]] const bool owned =
      fchown(descriptor, old.st_uid, old.st_gid) == 0 || fchown(descriptor, -1, old.st_gid) == 0;
  fchmod(descriptor, old.st_mode & ACCESSPERMS);
}

}  // namespace

Draft::Draft(std::string target) : target_(std::move(target)) {
  descriptor_ = open(folderOf(target_).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, DEFFILEMODE);
  if (descriptor_ < 0 || access(procPath(descriptor_).c_str(), F_OK) != 0) {
    if (descriptor_ >= 0) close(descriptor_);
    chooseName();
    descriptor_ = open(name_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
  }
  if (descriptor_ < 0) {
    const int code = errno;
    forgetName();
    throwError(code);
  }
  if (hasName()) inheritAccess(descriptor_, target_);
}

Draft::~Draft() {
  close(descriptor_);
  if (hasName()) unlink(name_.c_str());
  forgetName();
}

void Draft::publish() {
  inheritAccess(descriptor_, target_);
  if (!hasName()) {
    if (linkTo(descriptor_, target_)) return;
    // A link cannot replace a file, so the draft has a name for a moment.
    chooseName();
    if (!linkTo(descriptor_, name_)) throwError(errno);
  }
  if (std::rename(name_.c_str(), target_.c_str()) != 0) throwError(errno);
  forgetName();
}

void Draft::removeAll() {
  for (auto& slot : slots) {
    const std::string* name = slot.exchange(&kRemoved);
    if (name != nullptr && name != &kRemoved) unlink(name->c_str());
  }
}

void Draft::chooseName() {
  std::random_device random;
  name_ = fmt::format("{}/{}{:08x}{:08x}", folderOf(target_), kPrefix, random(), random());
  const auto* copy = new std::string(name_);
  for (auto& slot : slots) {
    if (const std::string* empty = nullptr; slot.compare_exchange_strong(empty, copy)) {
      slot_ = &slot;
      return;
    }
  }
  delete copy;
}

void Draft::forgetName() {
  name_.clear();
  const std::string* copy = slot_ != nullptr ? slot_->exchange(nullptr) : nullptr;
  if (copy != &kRemoved) delete copy;
  slot_ = nullptr;
}

}  // namespace paddle
