#include "paddle/math/io/DiskCache.h"

#include <thread>

#include "paddle/testing/Support.h"

namespace paddle {
namespace {

class DiskCache : public FolderTest {};

TEST_F(DiskCache, ReturnsOnlyWhatWasStoredWhole) {
  const std::string value("co\0de", 5);
  writeCached(path("new/folder"), "key", value);
  EXPECT_EQ(readCached(path("new/folder"), "key"), value);
  EXPECT_EQ(readCached(path("new/folder"), "other"), std::nullopt);

  const std::string name =
      "new/folder/" +
      std::filesystem::directory_iterator(path("new/folder"))->path().filename().string();
  const std::string entry = read(name);
  for (size_t at = 0; at < entry.size(); ++at) {
    write(name, entry.substr(0, at));
    EXPECT_EQ(readCached(path("new/folder"), "key"), std::nullopt) << at;
    write(name, std::string(entry).replace(at, 1, "#"));
    EXPECT_EQ(readCached(path("new/folder"), "key"), std::nullopt) << at;
  }
  writeCached(path("new/folder"), "key", value);
  EXPECT_EQ(readCached(path("new/folder"), "key"), value);
}

TEST_F(DiskCache, AFolderThatCannotBeWrittenIsNoError) {
  const std::string folder = write("file", "") + "/below";
  writeCached(folder, "key", "value");
  EXPECT_EQ(readCached(folder, "key"), std::nullopt);
}

TEST_F(DiskCache, DropsWhatWasUsedLongestAgo) {
  namespace fs = std::filesystem;
  const std::string folder = path("");
  const std::string value(10000, 'v');
  const auto age = [&] {
    for (const fs::directory_entry& file : fs::directory_iterator(folder))
      fs::last_write_time(file, file.last_write_time() - std::chrono::hours(10));
  };
  write("notes.cache", value);
  write(".paddle_like-abandoned", value);
  for (const char* key : {"a", "b", "c"}) {
    writeCached(folder, key, value, 40000);
    age();
  }
  write(".paddle_like-in-progress", value);
  EXPECT_TRUE(readCached(folder, "a"));
  writeCached(folder, "d", value, 40000);
  writeCached(folder, "too large", value, 5000);
  for (const std::string key : {"a", "b", "c", "d", "too large"})
    EXPECT_EQ(readCached(folder, key).has_value(), key != "b" && key != "too large") << key;
  EXPECT_TRUE(fs::exists(path("notes.cache")));
  EXPECT_TRUE(fs::exists(path(".paddle_like-in-progress")));
  EXPECT_FALSE(fs::exists(path(".paddle_like-abandoned")));
}

TEST_F(DiskCache, AReaderNeverMeetsHalfOfAWrite) {
  const std::string value(100000, 'v');
  writeCached(path(""), "key", value);
  std::thread writer([&] {
    for (int i = 0; i < 50; ++i) writeCached(path(""), "key", value);
  });
  for (int i = 0; i < 200; ++i) EXPECT_TRUE(readCached(path(""), "key") == value);
  writer.join();
}

}  // namespace
}  // namespace paddle
