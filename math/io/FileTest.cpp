#include "paddle/math/io/File.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "paddle/math/io/Draft.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;

// From here on, this thread's file systems have no files without a name, as NFS has none.
void forbidUnnamedFiles() {
  std::array<sock_filter, 6> steps = {{
      {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
      {BPF_JMP | BPF_JEQ | BPF_K, 0, 3, SYS_openat},
      {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, args[2])},
      {BPF_JMP | BPF_JSET | BPF_K, 0, 1, O_TMPFILE & ~O_DIRECTORY},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EOPNOTSUPP},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
  }};
  const sock_fprog filter{steps.size(), steps.data()};
  ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
}

class Files : public FolderTest {
 protected:
  void save(const std::string& name, const std::string& bytes) const {
    OutputFile file(path(name));
    file.stream() << bytes;
    file.commit();
  }

  ptrdiff_t count() const { return std::distance(fs::directory_iterator(path("")), {}); }

  // Returns the status as waitpid gives it.
  static int inChild(const std::function<int()>& work) {
    const pid_t child = fork();
    if (child == 0) _exit(work());
    int status = 0;
    waitpid(child, &status, 0);
    return status;
  }

  void expectWholeOrNothing() const {
    write("kept", "old");
    fs::permissions(path("kept"), fs::perms(0640));
    OutputFile(path("kept")).stream() << "abandoned";
    EXPECT_EQ(read("kept"), "old");
    EXPECT_EQ(count(), 1);
    fs::create_symlink("kept", path("link"));
    save("link", "new");
    EXPECT_EQ(read("kept"), "new");
    EXPECT_EQ(fs::status(path("kept")).permissions(), fs::perms(0640));
    fs::create_symlink("future", path("ahead"));
    save("ahead", "first");
    EXPECT_EQ(read("future"), "first");
    EXPECT_EQ(count(), 4);
    EXPECT_REFUSED(OutputFile(path("no/such")), "no/such", "No such file");
    EXPECT_REFUSED(OutputFile(path("no/../kept")), "No such file");
    EXPECT_REFUSED(OutputFile(path("kept/")), "Not a directory");
    EXPECT_REFUSED(OutputFile(path("")), "not a regular file");
  }
};

TEST_F(Files, AppearWholeOrNotAtAll) { expectWholeOrNothing(); }

TEST_F(Files, AppearWholeOrNotAtAllWhereDraftsNeedNames) {
  std::thread([&] {
    forbidUnnamedFiles();
    expectWholeOrNothing();
  }).join();
}

TEST_F(Files, AKilledProcessLeavesNothing) {
  const int unnamed = open(path("").c_str(), O_TMPFILE | O_WRONLY, 0600);
  if (unnamed < 0) GTEST_SKIP() << "this file system has no files without a name";
  close(unnamed);
  const int status = inChild([&] {
    OutputFile file(path("a"));
    file.stream() << std::string(100000, 'x');
    return raise(SIGKILL);
  });
  EXPECT_TRUE(WIFSIGNALED(status));
  EXPECT_EQ(count(), 0);
}

TEST_F(Files, ANamedDraftComesLateAndAHandlerCanRemoveIt) {
  const int status = inChild([&] {
    forbidUnnamedFiles();
    OutputFile file(path("a"));
    if (count() != 0) return 1;
    file.stream() << "x";
    if (count() != 1) return 2;
    Draft::removeAll();
    return count() == 0 ? 0 : 3;
  });
  EXPECT_EQ(status, 0);
}

TEST_F(Files, AWriteThatFailsKeepsTheOldFile) {
  write("kept", "old");
  for (const size_t bytes : {200, 200000}) {
    const int status = inChild([&] {
      const rlimit limit{100, 100};
      if (std::signal(SIGXFSZ, SIG_IGN) == SIG_ERR || setrlimit(RLIMIT_FSIZE, &limit) != 0)
        return 1;
      return refuses([&] { save("kept", std::string(bytes, 'x')); }, {"kept", "too large"}) ? 0 : 2;
    });
    EXPECT_EQ(status, 0);
    EXPECT_EQ(read("kept"), "old");
  }
}

TEST_F(Files, NeverTakeAClosedStandardDescriptor) {
  for (const int closed : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    const int status = inChild([&] {
      close(closed);
      OutputFile file(path("a"));
      file.stream() << "data";
      if (::write(closed, "log", 3) >= 0) return 1;
      file.commit();
      close(closed);
      const std::ifstream input = openFile(path("a"));
      char byte = 0;
      return ::read(closed, &byte, 1) < 0 && errno == EBADF ? 0 : 2;
    });
    EXPECT_EQ(status, 0) << closed;
    EXPECT_EQ(read("a"), "data");
  }
}

TEST_F(Files, AReadOnlyOneIsRefused) {
  fs::permissions(path(""), fs::perms::all);
  std::thread([&] {
    // Root may write anything. The bare call changes one thread's user, and only for root.
    constexpr uid_t kNobody = 65534;
    syscall(SYS_setresuid, -1, kNobody, -1);
    save("kept", "old");
    OutputFile late(path("kept"));
    fs::permissions(path("kept"), fs::perms(0444));
    EXPECT_REFUSED(OutputFile(path("kept")), "kept", "Permission denied");
    EXPECT_REFUSED(late.commit(), "kept", "Permission denied");
  }).join();
  EXPECT_EQ(read("kept"), "old");
}

TEST_F(Files, AreKnownByAnySpelling) {
  write("a", "");
  fs::create_hard_link(path("a"), path("hard"));
  fs::create_directory_symlink(".", path("here"));
  fs::create_symlink("here/future", path("ahead"));
  fs::create_symlink("loop", path("loop"));
  EXPECT_TRUE(isSameFile(path("a"), path("here/./hard")));
  EXPECT_TRUE(isSameFile(path("future"), path("ahead")));
  EXPECT_TRUE(isSameFile("not there yet", "./not there yet"));
  EXPECT_FALSE(isSameFile(path("a"), path("future")));
  EXPECT_FALSE(isSameFile(path("no/a"), path("other/a")));
  EXPECT_FALSE(isSameFile(path("loop"), path("a")));
}

}  // namespace
}  // namespace paddle
