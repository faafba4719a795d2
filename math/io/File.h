// Opening and saving files, with errors that name the path.
#pragma once

#include <fstream>
#include <memory>
#include <string>
#include <vector>

namespace paddle {

/// A new file takes the lowest free descriptor, so with standard error closed it would receive the
/// log. This gives each closed one of the three a descriptor that can be neither read nor written.
/// Everything below calls it first.
void reserveStandardDescriptors();

/// Opens a file to read as bytes.
std::ifstream openFile(const std::string& path);

/// The same for a file that gzip may have compressed. Reading throws if it is damaged.
std::unique_ptr<std::streambuf> openUnzipped(const std::string& path);

/// Lists the files that this thread opens to read for as long as it lives, such as those that a
/// circuit includes.
class FilesRead {
 public:
  FilesRead();
  ~FilesRead();
  FilesRead(const FilesRead&) = delete;
  FilesRead& operator=(const FilesRead&) = delete;

  const std::vector<std::string>& paths() const { return paths_; }

 private:
  std::vector<std::string> paths_;
  std::vector<std::string>* outer_;
};

/// Whether two paths lead to one file, by any links and spellings. It need not exist yet.
bool isSameFile(const std::string& a, const std::string& b);

/// Whether the name ends in `extension`, in either case.
bool hasExtension(const std::string& path, const std::string& extension);

class Draft;
class GzipWriter;

/// A file that appears whole or not at all. It is compressed if its name ends in .gz. One that it
/// replaces must be writable, and passes on its permissions.
class OutputFile {
 public:
  /// Throws if the file could not be written.
  explicit OutputFile(std::string path);
  /// Removes what was written, unless it was committed.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// A fault in writing shows only in `close`.
  std::ostream& stream();
  /// Ends the writing, and throws if any of it failed.
  void close();
  /// Closes the file and gives it its name.
  void commit();

 private:
  std::string path_;
  std::string target_;
  std::unique_ptr<Draft> draft_;
  std::unique_ptr<GzipWriter> writer_;
  std::ostream stream_{nullptr};
  std::error_code error_;
};

}  // namespace paddle
