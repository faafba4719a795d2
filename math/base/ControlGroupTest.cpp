#include "paddle/math/base/ControlGroup.h"

#include "paddle/testing/Support.h"

namespace paddle {
namespace {

class ControlGroup : public FolderTest {
 protected:
  void put(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    write(name, text + "\n");
  }

  size_t freeBytes(const std::string& membership) const {
    return groupFreeBytes(5000, write("membership", membership), path(""));
  }
};

TEST_F(ControlGroup, SeesVersion1AndWhatAParentLeaves) {
  const std::string membership = "5:cpu,cpuacct:/other\n4:memory:/job:7/step\n0::/\n";
  put("memory/other/memory.limit_in_bytes", "1");
  put("memory/job:7/step/memory.limit_in_bytes", "9223372036854771712");
  EXPECT_EQ(freeBytes(membership), 5000U);
  put("memory/job:7/memory.limit_in_bytes", "1000");
  put("memory/job:7/memory.usage_in_bytes", "900");
  put("memory/job:7/memory.stat", "inactive_file 1\ntotal_inactive_file 200\ntotal_active_file 30");
  EXPECT_EQ(freeBytes(membership), 330U);
}

TEST_F(ControlGroup, SeesAContainersOwnGroupAtTheRoot) {
  put("memory/memory.limit_in_bytes", "700");
  EXPECT_EQ(freeBytes("4:hugetlb,memory:/docker/abc\n"), 700U);
  EXPECT_EQ(freeBytes("4:memory:/\n"), 700U);
}

TEST_F(ControlGroup, SeesVersion2) {
  put("job/memory.max", "max");
  put("job/step/memory.max", "6000");
  put("job/step/memory.current", "500");
  EXPECT_EQ(freeBytes("0::/job/step\n"), 5000U);
  put("job/step/memory.current", "5500");
  put("job/step/memory.stat", "anon 4000\nfile 1500\ninactive_file 1000\nactive_file 100");
  EXPECT_EQ(freeBytes("0::/job/step\n"), 1600U);
  put("job/step/memory.current", "9000");
  EXPECT_EQ(freeBytes("0::/job/step\n"), 0U);
}

}  // namespace
}  // namespace paddle
