// Stream buffers on zlib's files, which also pass plain bytes through. A constructor that fails
// throws std::system_error.
#pragma once

#include <streambuf>
#include <string>
#include <system_error>
#include <vector>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's

namespace paddle {

/// The file's first bytes tell whether it is compressed. Reading throws if it is damaged.
class GzipReader final : public std::streambuf {
 public:
  explicit GzipReader(const std::string& path);
  ~GzipReader() override;
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;

 private:
  int_type underflow() override;

  std::vector<char> buffer_;
  gzFile_s* file_;
};

class GzipWriter final : public std::streambuf {
 public:
  /// The caller keeps its descriptor.
  GzipWriter(int descriptor, bool compress);
  ~GzipWriter() override;
  GzipWriter(const GzipWriter&) = delete;
  GzipWriter& operator=(const GzipWriter&) = delete;

  /// Ends the writing, and returns its first fault.
  std::error_code close();

 private:
  int_type overflow(int_type c) override;
  std::streamsize xsputn(const char* bytes, std::streamsize count) override;
  void noteFault();

  gzFile_s* file_ = nullptr;
  std::error_code error_;
};

}  // namespace paddle
