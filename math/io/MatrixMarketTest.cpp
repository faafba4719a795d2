#include "paddle/math/io/MatrixMarket.h"

#include <regex>

#include "paddle/testing/Support.h"

namespace paddle {
namespace {

using Doubles = std::vector<double>;

class MatrixMarket : public FolderTest {
 protected:
  AnyArray parse(const std::string& text) const {
    return readMatrixMarket(write("m.mtx", "%%MatrixMarket matrix " + text));
  }

  static Array densified(const AnyArray& matrix) {
    const auto* sparse = std::get_if<SparseArray>(&matrix);
    return sparse != nullptr ? sparse->toDense() : std::get<Array>(matrix);
  }

  Doubles elements(const std::string& text) const {
    return densified(parse(text)).toVector<double>();
  }
};

TEST_F(MatrixMarket, SortsSumsAndKeepsZeros) {
  const auto matrix = std::get<SparseArray>(
      parse("coordinate integer general\n2 3 4\n2 3 1\n1 2 0\n2 1 4\n2 3 6\n"));
  EXPECT_EQ(matrix.offsets().toVector<int>(), std::vector<int>({0, 1, 3}));
  EXPECT_EQ(matrix.indices().toVector<int>(), std::vector<int>({1, 0, 2}));
  EXPECT_EQ(matrix.values().toVector<double>(), Doubles({0, 4, 7}));
}

TEST_F(MatrixMarket, FillsInSymmetry) {
  EXPECT_EQ(elements("coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n"), Doubles({1, 1, 1, 0}));
  EXPECT_EQ(elements("coordinate real skew-symmetric\n2 2 1\n1 2 3\n"), Doubles({0, 3, -3, 0}));
  EXPECT_EQ(elements("array real general\n2 3\n1\n2\n3\n4\n5\n6\n"), Doubles({1, 3, 5, 2, 4, 6}));
  EXPECT_EQ(elements("array real symmetric\n2 2\n1\n2\n3\n"), Doubles({1, 2, 2, 3}));
  EXPECT_EQ(elements("array real skew-symmetric\n2 2\n5\n"), Doubles({0, -5, 5, 0}));
  for (const char* text : {"coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 2 3\n",
                           "array complex hermitian\n2 2\n1 0\n2 3\n0 0\n"}) {
    EXPECT_EQ(densified(parse(text)).toVector<complex128>(),
              std::vector<complex128>({1, {2, -3}, {2, 3}, 0}));
  }
}

TEST_F(MatrixMarket, ReadsAFileAsPeopleSaveIt) {
  const std::string clean =
      "%%MatrixMarket matrix coordinate real general\n% größe\n2 2 2\n1 1 1.5e+00\n2 2 -2\n";
  const auto with = [&](const char* from, const char* to) {
    return std::regex_replace(clean, std::regex(from), to);
  };
  for (const std::string& text :
       {clean, "\xEF\xBB\xBF" + clean, with("\n", "\r\n"), with("\n", "\r"), with(" ", "\u00a0"),
        with(" ", "\t"), with("\n", "  \n\n "), clean.substr(0, clean.size() - 1),
        with("e\\+", "D+"), with("e\\+00", "+000"), with("1\\.5", "+1.5"),
        with("real general", "REAL General"), with("-2\n", "-2 % last\n% end\n"),
        "\n% by a script\n" + clean}) {
    EXPECT_EQ(densified(readMatrixMarket(write("m.mtx", text))).toVector<double>(),
              Doubles({1.5, 0, 0, -2}))
        << text;
  }
  EXPECT_EQ(elements("array real general\n2 1\n1e-400\n4.9e-324\n"), Doubles({0, 4.9e-324}));
}

TEST_F(MatrixMarket, ReadsSciPysUnsignedIntegers) {
  EXPECT_EQ(elements("array unsigned-integer general\n2 1\n7\n18446744073709551615\n"),
            Doubles({7, 0x1p64}));
  EXPECT_REFUSED(parse("array unsigned-integer general\n1 1\n-1\n"), "line 3", "negative");
  EXPECT_REFUSED(parse("array unsigned-integer skew-symmetric\n2 2\n255\n"), "255", "general");
}

TEST_F(MatrixMarket, ReadsSciPysSkewArrayWithItsDiagonal) {
  const std::string start = "array complex skew-symmetric\n2 2\n";
  for (const char* entries : {"2 1\n", "0 0\n2 1\n0 0\n"}) {
    EXPECT_EQ(densified(parse(start + entries)).toVector<complex128>(),
              std::vector<complex128>({0, {-2, -1}, {2, 1}, 0}));
  }
  EXPECT_REFUSED(parse(start + "0 0\n2 1\n"), "more entries");
  EXPECT_REFUSED(parse(start + "0 0\n2 1\n3 0\n"), "diagonal", "(2, 2)");
}

TEST_F(MatrixMarket, CompressesByNameAndRefusesDamage) {
  const Array matrix = Array::of<double>({2, 2}, {1, 2, 3, 4.5});
  writeMatrixMarket(path("m.mtx.gz"), matrix);
  TensorCheckEqual(matrix, densified(readMatrixMarket(path("m.mtx.gz"))));
  std::string whole = read("m.mtx.gz");
  EXPECT_EQ(whole.substr(0, 2), "\x1f\x8b");
  for (size_t length = 2; length < whole.size(); ++length)
    EXPECT_REFUSED(readMatrixMarket(write("cut.mtx.gz", whole.substr(0, length))), "truncated");
  // The checksum is the last field but one.
  whole[whole.size() - 5] ^= 1;
  EXPECT_REFUSED(readMatrixMarket(write("bad.mtx.gz", whole)), "bad.mtx.gz", "damaged");
}

TEST_F(MatrixMarket, NamesTheLineOfAFault) {
  const std::string start = "coordinate real general\n% note\n2 2 2\n1 1 1\n";
  EXPECT_REFUSED(parse(start), "m.mtx: line 4", "truncated", "1 of the 2");
  EXPECT_REFUSED(parse(start + "2 2"), "line 5", "3 numbers", "has 2");
  EXPECT_REFUSED(parse(start + "2 2 1 0\n"), "line 5", "has 4");
  EXPECT_REFUSED(parse(start + "3 1 1\n"), "line 5", "row index 3", "1 to 2");
  EXPECT_REFUSED(parse(start + "1 0 1\n"), "line 5", "column index 0");
  EXPECT_REFUSED(parse(start + "1.5 1 1\n"), "line 5", "not an integer");
  EXPECT_REFUSED(parse(start + "2 2 1,5\n"), "line 5", "\"1,5\" is not a number");
  EXPECT_REFUSED(parse(start + "2 2 1e999\n"), "line 5", "out of range");
  EXPECT_REFUSED(parse(start + "2 2 1\n1 2 1\n"), "line 6", "more entries");
  EXPECT_REFUSED(parse("coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n"), "lines 3 and 4");
  EXPECT_REFUSED(parse("array integer general\n1 1\n1.5\n"), "line 3", "not an integer");
  EXPECT_REFUSED(parse("array complex hermitian\n2 2\n1 0\n2 3\n1 5\n"), "line 5", "(2, 2)");
  EXPECT_REFUSED(parse("coordinate real skew-symmetric\n2 2 1\n2 2 1\n"), "line 3", "diagonal");
}

TEST_F(MatrixMarket, RefusesBadHeaders) {
  EXPECT_REFUSED(readMatrixMarket(write("m.mtx", "")), "line 1", "%%MatrixMarket");
  EXPECT_REFUSED(readMatrixMarket(write("m.mtx", std::string(2000000, 'x'))), "longer than");
  EXPECT_REFUSED(parse("coordinate quaternion general\n"), "quaternion", "complex");
  EXPECT_REFUSED(parse("coordinate real general\n"), "size line");
  EXPECT_REFUSED(parse("coordinate real symmetric\n2 3 0\n"), "square", "2 x 3");
  EXPECT_REFUSED(parse("coordinate real general\n-1 3 0\n"), "row count -1");
  EXPECT_REFUSED(parse("coordinate real general\n9 9 2000000000\n1 1 1\n"), "1 of the 2000000000");
  EXPECT_REFUSED(parse("array real general\n2000000000 2000000000\n1\n"), "truncated");
}

TEST_F(MatrixMarket, WhatIsWrittenComesBack) {
  Random random(testSeed());
  for (const ValueType type : {VALUE_TYPE_DOUBLE, VALUE_TYPE_COMPLEX128}) {
    const SparseArray sparse(type, 5, 7, 12, FLOAT_VALUE, SPARSE_CSC);
    random.fill(sparse);
    for (const AnyArray& matrix : {AnyArray(sparse), AnyArray(random.array(type, {3, 4}))}) {
      writeMatrixMarket(path("m.mtx"), matrix);
      TensorCheckEqual(densified(matrix), densified(readMatrixMarket(path("m.mtx"))));
    }
  }
  EXPECT_REFUSED(writeMatrixMarket(path("m.mtx"), Array(VALUE_TYPE_FLOAT, {1, 1, 1})), ".npy");
}

}  // namespace
}  // namespace paddle
