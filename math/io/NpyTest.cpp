#include "paddle/math/io/Npy.h"

#include "paddle/testing/Support.h"

namespace paddle {
namespace {

using namespace std::string_literals;

class Npy : public FolderTest {
 protected:
  std::string file(const std::string& header, const std::string& data, char version = 1) const {
    std::string length(version == 1 ? 2 : 4, '\0');
    length[0] = static_cast<char>(header.size());
    return write("a.npy", "\x93NUMPY"s + version + '\0' + length + header + data);
  }

  static std::string header(const std::string& descr, const std::string& shape,
                            const std::string& fortran = "False") {
    return "{'descr': " + descr + ", 'fortran_order': " + fortran + ", 'shape': " + shape +
           ", }  \n";
  }
};

TEST_F(Npy, ReadsEveryVersionInEitherOrder) {
  for (const char version : {'\1', '\2', '\3'}) {
    EXPECT_EQ(readNpy(file(header("'|u1'", "(2, 3)"), "\1\2\3\4\5\6", version)).toVector<uint8_t>(),
              std::vector<uint8_t>({1, 2, 3, 4, 5, 6}));
    const Array fortran =
        readNpy(file(header("'|u1'", "(2, 1, 3)", "True"), "\1\2\3\4\5\6", version));
    EXPECT_EQ(fortran.shape(), TensorShape({2, 1, 3}));
    EXPECT_EQ(fortran.toVector<uint8_t>(), std::vector<uint8_t>({1, 3, 5, 2, 4, 6}));
  }
}

TEST_F(Npy, ReadsOtherWritersHeaders) {
  const Array big = readNpy(file(header("'>c8'", "()"), "\x3f\x80\0\0\xc0\0\0\0"s));
  EXPECT_EQ(big.shape(), TensorShape::scalar());
  EXPECT_EQ(big.data<complex64>()[0], complex64(1, -2));
  const std::string terse = R"({"shape":(1L,),"fortran_order":False,"descr":"i4"})";
  EXPECT_EQ(readNpy(file(terse, "\7\0\0\0"s)).toVector<int>(), std::vector<int>{7});
}

TEST_F(Npy, ReadsBfloat16AndBoolAsNumPySavesThem) {
  for (const char* descr : {"'<V2'", "'|V2'"})
    EXPECT_EQ(readNpy(file(header(descr, "(1,)"), "\x20\xc0")).toVector<bfloat16>()[0], -2.5F);
  const Array flags = readNpy(file(header("'|b1'", "(3,)"), "\0\1\6"s));
  EXPECT_EQ(flags.convert(VALUE_TYPE_FLOAT).toVector<float>(), std::vector<float>({0, 1, 1}));
}

TEST_F(Npy, WritesTheBytesThatNumPyDoes) {
  writeNpy(path("a.npy"), Array::of<uint8_t>({2}, {7, 9}));
  const std::string dictionary = "{'descr': '|u1', 'fortran_order': False, 'shape': (2,), }";
  EXPECT_EQ(read("a.npy"), "\x93NUMPY\1\0\x76\0"s + dictionary +
                               std::string(117 - dictionary.size(), ' ') + "\n\7\x09");
}

TEST_F(Npy, EveryTypeAndShapeComesBack) {
  Random random(testSeed());
  for (const ValueType type : kValueTypes) {
    for (const Array& array : {random.array(type, {3, 4, 2}, 0, 99).permute({2, 0, 1}),
                               random.array(type, TensorShape::scalar()), Array(type, {0, 3})}) {
      writeNpy(path("résumé.npy"), array);
      TensorCheckEqual(array, readNpy(path("résumé.npy")));
    }
  }
}

TEST_F(Npy, RefusesBadFiles) {
  EXPECT_REFUSED(readNpy(path("none.npy")), "none.npy", "No such file");
  EXPECT_REFUSED(readNpy(path("")), "directory");
  EXPECT_REFUSED(readNpy(write("a.npy", "PK\3\4 and more")), "a.npy", "not a .npy file");
  EXPECT_REFUSED(readNpy(file(header("'<f4'", "(1,)"), "abcd", 4)), "version 4");
  EXPECT_REFUSED(readNpy(file(header("'<f4'", "(2,)"), "abcd")), "8 bytes", "holds 4", "truncated");
  EXPECT_REFUSED(readNpy(file(header("'<f4'", "(1,)"), "abcde")), "holds 5", "several arrays");
  EXPECT_REFUSED(readNpy(file(header("'<f8'", "(1000000, 1000000)"), "")), "8000000000000 bytes");
  EXPECT_REFUSED(readNpy(file(header("'<f8'", "(9999999999, 9999999999)"), "")), "too large");
  EXPECT_REFUSED(readNpy(file(header("'<f4'", "(-1,)"), "")), "an extent");
  EXPECT_REFUSED(readNpy(file(header("'|O'", "(1,)"), "")), "|O", "float32");
  EXPECT_REFUSED(readNpy(file(header("[('x', '<f4')]", "(1,)"), "")), "structured");
  EXPECT_REFUSED(readNpy(file("{'descr': '<f4', 'shape': ()}", "abcd")), "no 'fortran_order'");
  EXPECT_REFUSED(readNpy(write("a.npy", "\x93NUMPY\2\0\xff\xff\xff\xff"s)), "4294967295");
}

TEST_F(Npy, RefusesEveryTruncation) {
  writeNpy(path("whole.npy"), Array::of<float>({2}, {1, 2}));
  const std::string whole = read("whole.npy");
  for (size_t length = 0; length < whole.size(); ++length) {
    EXPECT_REFUSED(readNpy(write("cut.npy", whole.substr(0, length))), "cut.npy", "truncated");
  }
}

}  // namespace
}  // namespace paddle
