#include "paddle/math/io/Gzip.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <utility>

#include "paddle/math/base/Fail.h"

namespace paddle {

GzipReader::GzipReader(const std::string& path)
    : buffer_(size_t{1} << 16), file_(gzopen(path.c_str(), "rbe")) {
  if (file_ == nullptr) throw std::system_error(errno, std::generic_category());
}

GzipReader::~GzipReader() { gzclose(file_); }

GzipReader::int_type GzipReader::underflow() {
  const int count = gzread(file_, buffer_.data(), buffer_.size());
  if (count > 0) {
    setg(buffer_.data(), buffer_.data(), buffer_.data() + count);
    return traits_type::to_int_type(buffer_[0]);
  }
  // gzread takes a file that is cut short for one that is still being written.
  int status = Z_OK;
  gzerror(file_, &status);
  if (status == Z_OK) return traits_type::eof();
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status == Z_ERRNO) fail("reading failed: {}", std::generic_category().message(errno));
  fail("the compressed file is {}", status == Z_BUF_ERROR ? "truncated" : "damaged");
}

GzipWriter::GzipWriter(int descriptor, bool compress) {
  const int own = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (own < 0) throw std::system_error(errno, std::generic_category());
  file_ = gzdopen(own, compress ? "wb" : "wbT");
  if (file_ != nullptr) return;
  ::close(own);
  throw std::system_error(ENOMEM, std::generic_category());
}

GzipWriter::~GzipWriter() {
  if (file_ != nullptr) gzclose(file_);
}

std::error_code GzipWriter::close() {
  if (file_ != nullptr && gzclose(std::exchange(file_, nullptr)) != Z_OK) noteFault();
  return error_;
}

GzipWriter::int_type GzipWriter::overflow(int_type c) {
  if (c == traits_type::eof()) return traits_type::not_eof(c);
  const char byte = traits_type::to_char_type(c);
  return xsputn(&byte, 1) == 1 ? c : traits_type::eof();
}

std::streamsize GzipWriter::xsputn(const char* bytes, std::streamsize count) {
  const auto written = static_cast<std::streamsize>(gzfwrite(bytes, 1, count, file_));
  if (written != count) noteFault();
  return written;
}

void GzipWriter::noteFault() {
  if (!error_) error_.assign(errno != 0 ? errno : EIO, std::generic_category());
}

}  // namespace paddle
