// Opening and saving files, with errors that name the path.
#pragma once

#include <fstream>
#include <string>

namespace paddle {

/// Opens a file to read as bytes.
std::ifstream openFile(const std::string& path);

/// A file that appears whole or not at all: it is written beside its path and then renamed.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  /// Removes what was written, unless it was committed.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  std::ostream& stream() { return stream_; }
  /// Ends the writing, and throws if any of it failed.
  void close();
  /// Closes the file and gives it its name.
  void commit();

 private:
  std::string path_;
  std::string target_;
  std::string temporary_;
  std::ofstream stream_;
};

}  // namespace paddle
