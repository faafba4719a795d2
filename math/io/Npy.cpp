#include "paddle/math/io/Npy.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <string_view>

#include "paddle/math/base/Fail.h"
#include "paddle/math/io/File.h"

namespace paddle {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

constexpr std::string_view kMagic = "\x93NUMPY";
// NumPy's own default limit is 10,000.
constexpr size_t kMaxHeaderBytes = size_t{1} << 20;

// A dtype without its byte order, such as "f4".
std::string typeCode(ValueType type) {
  // NumPy has no code for it, and saves the bfloat16 of ml_dtypes as two opaque bytes.
  if (type == VALUE_TYPE_BFLOAT16) return "V2";
  const char kind = isComplexType(type)       ? 'c'
                    : isUnsignedType(type)    ? 'u'
                    : type == VALUE_TYPE_BOOL ? 'b'
                    : isIntegerType(type)     ? 'i'
                                              : 'f';
  return fmt::format("{}{}", kind, sizeOfValuType(type));
}

struct Header {
  ValueType type = VALUE_TYPE_FLOAT;
  bool bigEndian = false;
  bool fortranOrder = false;
  std::vector<size_t> dims;
};

// Parses the Python literal {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3)}.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : text_(text) {}

  Header parse() {
    Header header;
    std::vector<std::string_view> missing = {"descr", "fortran_order", "shape"};
    expect("{");
    parseItems("}", [&] {
      const auto key = std::find(missing.begin(), missing.end(), quoted());
      if (key == missing.end()) refuse("one each of descr, fortran_order and shape");
      expect(":");
      if (*key == "descr") {
        parseType(header);
      } else if (*key == "shape") {
        expect("(");
        parseItems(")", [&] { header.dims.push_back(extent()); });
      } else {
        header.fortranOrder = accept("True");
        if (!header.fortranOrder && !accept("False")) refuse("True or False");
      }
      missing.erase(key);
    });
    if (!missing.empty()) fail("the header has no '{}'", missing[0]);
    return header;
  }

 private:
  template <class ParseItem>
  void parseItems(std::string_view closing, const ParseItem& parseItem) {
    while (!accept(closing)) {
      parseItem();
      if (!accept(",")) return expect(closing);
    }
  }

  void parseType(Header& header) {
    if (accept("[")) fail("structured arrays are not supported");
    const std::string_view descr = quoted();
    const bool hasOrder = descr.find_first_of("<>=|") == 0;
    std::vector<const char*> names;
    for (const ValueType type : kValueTypes) {
      if (descr.substr(hasOrder ? 1 : 0) == typeCode(type)) {
        header.type = type;
        header.bigEndian = descr[0] == '>';
        return;
      }
      names.push_back(valueTypeName(type));
    }
    fail("the dtype {:?} is not supported; use {}", descr.substr(0, 40), fmt::join(names, ", "));
  }

  size_t extent() {
    skipSpace();
    size_t value = 0;
    const auto [end, error] = std::from_chars(&text_[at_], text_.data() + text_.size(), value);
    if (error != std::errc()) refuse("an extent from 0 to 2^63 - 1");
    at_ = end - text_.data();
    accept("L");  // Python 2 wrote long integers so.
    return value;
  }

  std::string_view quoted() {
    if (!accept("'") && !accept("\"")) refuse("a quoted string");
    const size_t end = text_.find(text_[at_ - 1], at_);
    if (end == std::string_view::npos) refuse("a closing quote");
    const std::string_view value = text_.substr(at_, end - at_);
    at_ = end + 1;
    return value;
  }

  void skipSpace() {
    at_ = text_.find_first_not_of(" \t\r\n", at_);
    if (at_ == std::string_view::npos) fail("the header ends before its closing brace");
  }

  bool accept(std::string_view token) {
    skipSpace();
    if (text_.substr(at_, token.size()) != token) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse(fmt::format("'{}'", token));
  }

  [[noreturn]] void refuse(const std::string& expected) const {
    fail("the header is damaged: expected {} at its character {}", expected, at_ + 1);
  }

  std::string_view text_;
  size_t at_ = 0;
};

std::string readHeaderBytes(std::istream& stream, size_t count) {
  std::string bytes(count, '\0');
  if (!stream.read(bytes.data(), static_cast<std::streamsize>(count))) {
    fail("the file is truncated within its header");
  }
  return bytes;
}

Header readHeader(std::istream& stream) {
  if (readHeaderBytes(stream, kMagic.size()) != kMagic) {
    fail("not a .npy file: it does not start with \\x93NUMPY");
  }
  const int version = static_cast<uint8_t>(readHeaderBytes(stream, 2)[0]);
  if (version < 1 || version > 3) fail("version {} is not supported; 1, 2 and 3 are", version);
  uint32_t length = 0;
  readHeaderBytes(stream, version == 1 ? 2 : 4).copy(reinterpret_cast<char*>(&length), 4);
  if (length > kMaxHeaderBytes) {
    fail("the header claims a length of {} bytes; the limit is {}", length, kMaxHeaderBytes);
  }
  return HeaderParser(readHeaderBytes(stream, length)).parse();
}

size_t bytesLeft(std::istream& stream) {
  const std::streampos here = stream.tellg();
  const std::streampos end = stream.seekg(0, std::ios::end).tellg();
  if (!stream.seekg(here)) fail("it is not a regular file");
  return end - here;
}

Array readArray(std::istream& stream) {
  Header header = readHeader(stream);
  const Array claim = Array::view(nullptr, header.type, TensorShape(header.dims));
  const size_t held = bytesLeft(stream);
  if (held != claim.bytes()) {
    fail("the header claims {}, which is {} bytes of data, but the file holds {}{}",
         claim.toString(), claim.bytes(), held,
         held < claim.bytes() ? ": it is truncated" : ": were several arrays saved to it?");
  }
  std::vector<size_t> order(header.dims.size());
  std::iota(order.begin(), order.end(), 0);
  if (header.fortranOrder) std::reverse(order.begin(), order.end());

  const Array stored(header.type, claim.permute(order).shape());
  char* bytes = static_cast<char*>(stored.data());
  if (!stream.read(bytes, static_cast<std::streamsize>(held))) fail("reading the data failed");
  if (header.bigEndian) {
    const size_t part = alignOfValueType(header.type);
    for (size_t at = 0; at < held; at += part) std::reverse(bytes + at, bytes + at + part);
  }
  // NumPy takes any byte but 0 as true, and C++ only 1.
  if (header.type == VALUE_TYPE_BOOL)
    std::replace_if(
        bytes, bytes + held, [](char byte) { return byte != 0; }, 1);
  return stored.permute(order);
}

}  // namespace

Array readNpy(const std::string& path) {
  std::ifstream stream = openFile(path);
  try {
    return readArray(stream);
  } catch (const Exception& error) {
    fail("{}: {}", path, error.what());
  }
}

void writeNpyHeader(std::ostream& stream, ValueType type, const TensorShape& shape) {
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   sizeOfValuType(type) == 1 ? '|' : '<', typeCode(type),
                                   fmt::join(shape.dims(), ", "), shape.ndims() == 1 ? "," : "");
  const bool fitsVersion1 = header.size() + 64 <= UINT16_MAX;
  const size_t lengthBytes = fitsVersion1 ? 2 : 4;
  // The data starts at a multiple of 64 bytes.
  header.append(63 - (kMagic.size() + 2 + lengthBytes + header.size()) % 64, ' ').push_back('\n');
  const auto length = static_cast<uint32_t>(header.size());
  stream << kMagic << (fitsVersion1 ? '\1' : '\2') << '\0'
         << std::string_view(reinterpret_cast<const char*>(&length), lengthBytes) << header;
}

void writeNpy(std::ostream& stream, const Array& array) {
  const Array host = array.hostContiguous();
  // NumPy has no shape of rank 0 without an element.
  writeNpyHeader(stream, host.valueType(),
                 host.shape() == TensorShape() ? TensorShape{0} : host.shape());
  stream.write(static_cast<const char*>(host.data()), static_cast<std::streamsize>(host.bytes()));
}

void writeNpy(const std::string& path, const Array& array) {
  OutputFile file(path);
  writeNpy(file.stream(), array);
  file.commit();
}

}  // namespace paddle
