// Runs the built command, which lies beside this test program.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "paddle/math/io/MatrixMarket.h"
#include "paddle/math/io/Npy.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

using Words = std::vector<std::string>;
using Floats = std::vector<float>;

class CommandLine : public FolderTest {
 protected:
  CommandLine() {
    writeNpy(path("a.npy"), Array::of<float>({2, 2}, {1, 2, 3, 4}));
    writeNpy(path("x.npy"), Array::of<float>({2}, {1, 10}));
    write("s.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 5\n");
  }

  // Runs in the test's folder, and returns the exit status.
  int run(Words words) const {
    words.insert(words.begin(),
                 std::filesystem::read_symlink("/proc/self/exe").parent_path() / "paddle_like");
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, path("").c_str());
    posix_spawn_file_actions_addopen(&actions, 1, "stdout", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, 2, "stderr", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child = 0;
    CHECK_EQ(posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  ::testing::AssertionResult prints(const Words& words, const Words& parts) const {
    if (run(words) != 0 || !read("stderr").empty())
      return ::testing::AssertionFailure() << read("stderr");
    return mentions(read("stdout"), parts);
  }

  ::testing::AssertionResult rejects(const Words& words, const Words& parts) const {
    const int status = run(words);
    if (status != 2 || !read("stdout").empty() || std::filesystem::exists(path("c.npy"))) {
      return ::testing::AssertionFailure() << "status " << status << ": " << read("stderr");
    }
    return mentions(read("stderr"), parts);
  }

  template <class T = float>
  std::vector<T> result(Words words) const {
    words.insert(words.begin(), "run");
    words.emplace_back("--out=c.npy");
    EXPECT_TRUE(prints(words, {}));
    return readNpy(path("c.npy")).toVector<T>();
  }

  void expectSharedMatrices(const std::string& function) const;
};

TEST_F(CommandLine, ListsAndDescribes) {
  EXPECT_TRUE(prints({"list"}, {"\nMulOp-CPU ", "\nApplyGate-GPU "}));
  EXPECT_TRUE(prints({"list", "MulOp"}, {"scaleT", "default: 1 for ADD_TO", "complex128"}));
  EXPECT_TRUE(prints({"list", "ApplyFsim-GPU"}, {"targets", "required", "five numbers"}));
  EXPECT_TRUE(prints({"info"}, {libraryVersion(), "GPU", cpuInfo().blasCore, "threads"}));
  EXPECT_TRUE(prints({"--v", "1", "list"}, {"MulOp-REF"}));
  EXPECT_TRUE(prints({"--help"}, {"list", "info", "run", "check"}));
  EXPECT_TRUE(prints({"run", "--help"}, {"--init", "Example"}));
  EXPECT_EQ(read("stdout").find("--seed"), std::string::npos);
}

TEST_F(CommandLine, MultipliesFiles) {
  EXPECT_EQ(result({"MulOp-CPU", "--in=a.npy,x.npy", "aTrans=true", "scaleAB=0.5"}),
            Floats({15.5, 21}));
  EXPECT_EQ(result({"MulOp-CPU", "--in", "a.npy,x.npy", "--init=x.npy", "scaleT=2"}),
            Floats({23, 63}));
  EXPECT_EQ(result({"MulOp-CPU", "--in=s.mtx,x.npy", "--init=x.npy", "--add_to"}), Floats({1, 15}));
  write("d.mtx", "%%MatrixMarket matrix array real general\n2 1\n3\n4\n");
  EXPECT_EQ(result<double>({"MulOp-REF", "--in=s.mtx,d.mtx"}), std::vector<double>({0, 15}));
}

TEST_F(CommandLine, AComplexMatrixPromotesRealInputs) {
  write("z.mtx", "%%MatrixMarket matrix coordinate complex general\n1 2 1\n1 2 0 1\n");
  EXPECT_EQ(result<complex64>({"MulOp-CPU", "--in=z.mtx,x.npy", "scaleAB=1-2j"}),
            std::vector<complex64>{complex64(20, 10)});
}

TEST_F(CommandLine, WritesASparseOutput) {
  EXPECT_TRUE(prints({"run", "MulOp-CPU", "--in=a.npy,a.npy", "--init=s.mtx", "--out=c.mtx"}, {}));
  EXPECT_EQ(read("c.mtx"), "%%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 15\n");
}

TEST_F(CommandLine, AppliesAGate) {
  writeNpy(path("g.npy"), Array::of<complex64>({2, 2}, {0, 2, 1, 0}));
  writeNpy(path("state.npy"), Array::of<complex64>({8}, {0, 1, 2, 3, 4, 5, 6, 7}));
  for (const std::string suffix : {"-CPU", gpuCount() > 0 ? "-GPU" : "-REF"}) {
    EXPECT_EQ(result<complex64>({"ApplyGate" + suffix, "--in=g.npy", "--init=state.npy",
                                 "targets=2", "controls=0,1"}),
              std::vector<complex64>({0, 1, 2, 14, 4, 5, 6, 3}));
  }
}

TEST_F(CommandLine, Simulates) {
  write("flip.inc", "gate flip a { x a; }");
  write("c.qasm",
        "OPENQASM 3; include 'stdgates.inc'; include 'flip.inc'; input float a; qubit[2] q; bit[2] "
        "c; flip q[1]; ry(a) q[0]; c = measure q;");
  ASSERT_TRUE(prints({"simulate", "c.qasm", "--parameters=a=0", "--json", "--seed=5", "--top=1",
                      "--observables=Z0,Z1", "--state=s.npy"},
                     {}));
  nlohmann::json result = nlohmann::json::parse(read("stdout"));
  EXPECT_EQ(result.erase("seconds"), 1U);
  EXPECT_EQ(result, nlohmann::json::parse(R"({"qubits": 2, "clbits": 2, "device": "cpu", "seed": 5,
      "counts": {"10": 1024}, "top": {"10": 1}, "expectations": [1, -1], "errors": [0, 0],
      "method": "statevector"})"));
  EXPECT_EQ(readNpy(path("s.npy")).toVector<complex128>(), std::vector<complex128>({0, 0, 1, 0}));
  EXPECT_TRUE(prints({"simulate", "c.qasm", "--parameters=a=0", "--shots=7"}, {"10  7", "####"}));
  EXPECT_TRUE(prints({"simulate", "c.qasm", "--plan_only"}, {"64 bytes", "1 passes"}));
  EXPECT_TRUE(rejects({"simulate", "c.qasm", "--state=c.npy"}, {"parameter a has no value"}));
  EXPECT_TRUE(rejects({"simulate", "c.qasm", "--device=tpu"}, {"auto, cpu, gpu"}));
  EXPECT_TRUE(rejects({"simulate", write("bad.qasm", "qreg q[1];\n  h q;")}, {"bad.qasm:2:3"}));
}

TEST_F(CommandLine, GivesDerivativesByName) {
  write("c.qasm", "OPENQASM 3; input float a; input float θ; qubit q; U(2 * θ, 0, a) q;");
  ASSERT_TRUE(prints({"simulate", "c.qasm", "--parameters=a=1,θ=0.5", "--observables=Z0,X0",
                      "--gradient", "--json"},
                     {}));
  const nlohmann::json gradients = nlohmann::json::parse(read("stdout")).at("gradients");
  EXPECT_NEAR(gradients.at(0).at("θ"), -2 * std::sin(1), 1e-14);
  EXPECT_NEAR(gradients.at(1).at("θ"), 2 * std::cos(1), 1e-14);
  EXPECT_NEAR(gradients.at(1).at("a"), 0, 1e-14);
  EXPECT_TRUE(
      rejects({"simulate", "c.qasm", "--parameters=a=1,θ=0", "--gradient"}, {"needs observables"}));
}

TEST_F(CommandLine, LogsOnlyWhenAsked) {
  EXPECT_EQ(run({"run", "MulOp-CPU", "--in=a.npy,x.npy", "--out=c.npy", "--v=1"}), 0);
  EXPECT_TRUE(mentions(read("stderr"), {"MulOp-CPU [float32 (2, 2); float32 (2)]", "OpenBLAS"}));
}

TEST_F(CommandLine, RefusesWithStatus2AndWritesNothing) {
  const auto mul = [](Words more) {
    for (const std::string flag : {"--in=a.npy,x.npy", "--out=c.npy"}) {
      if (more[0].rfind(flag.substr(0, 5), 0) != 0) more.push_back(flag);
    }
    more.insert(more.begin(), {"run", "MulOp-CPU"});
    return more;
  };
  EXPECT_TRUE(rejects({}, {"Usage"}));
  EXPECT_TRUE(rejects({"chek"}, {"did you mean check?"}));
  EXPECT_TRUE(rejects({"list", "Mul"}, {"did you mean MulOp?"}));
  EXPECT_TRUE(rejects({"run", "MulOp"}, {"did you mean MulOp-CPU?"}));
  EXPECT_TRUE(rejects({"check", "--seed=x"}, {"--seed", "\"x\""}));
  EXPECT_TRUE(rejects(mul({"--seed=1"}), {"run has no flag --seed", "KEY=VALUE"}));
  EXPECT_TRUE(rejects(mul({"--out=c.npy", "--out=d.npy"}), {"--out is given twice"}));
  EXPECT_TRUE(rejects(mul({"scaleab=1"}), {"MulOp-CPU", "did you mean scaleAB?"}));
  EXPECT_TRUE(rejects(mul({"aTrans=yes"}), {"aTrans", "true or false", "\"yes\""}));
  EXPECT_TRUE(rejects(mul({"scaleT=1,5"}), {"scaleT", "\"1,5\""}));
  EXPECT_TRUE(rejects(mul({"--in=a.npy"}), {"--in must name 2 files (A, B)"}));
  EXPECT_TRUE(rejects(mul({"--in=a.npy,b.csv"}), {"b.csv", ".npy or .mtx"}));
  EXPECT_TRUE(rejects(mul({"--in=a.npy,gone.npy"}), {"gone.npy", "No such file"}));
  EXPECT_TRUE(rejects(mul({"--init=a.npy"}), {"MulOp-CPU", "output C is float32 (2, 2)"}));
  EXPECT_TRUE(rejects(mul({"--init=s.mtx"}), {"sparse", "c.npy"}));
  EXPECT_TRUE(rejects(mul({"--out=no/c.npy"}), {"cannot write no/c.npy"}));
  write("big.mtx", "%%MatrixMarket matrix array real general\n1 2\n1e300\n1\n");
  EXPECT_TRUE(rejects(mul({"--in=big.mtx,x.npy"}), {"big.mtx", "too large for float32"}));
  EXPECT_TRUE(rejects({"run", "ApplyX-CPU", "--out=c.npy", "targets=0"}, {"--init", "state"}));
}

TEST_F(CommandLine, ChecksAndNeverCallsASkipAPass) {
  const bool hasGpu = gpuCount() > 0;
  EXPECT_TRUE(prints({"check", "ApplyY", "--seed=3"}, {"ApplyY", "passed, worst", "seed is 3"}));
  EXPECT_EQ(read("stdout").find("skipped (no GPU)") == std::string::npos, hasGpu);
  EXPECT_EQ(run({"check", "ApplyY", "--require_gpu"}), hasGpu ? 0 : 1);
}

void CommandLine::expectSharedMatrices(const std::string& function) const {
  const std::filesystem::path folder = sharedFolder() / "matrices";
  std::ifstream listing(folder / "expected.json");
  if (!listing) GTEST_SKIP() << "the outside matrices are absent";
  const nlohmann::json files = nlohmann::json::parse(listing).at("files");
  ASSERT_FALSE(files.empty());
  for (const auto& [name, expected] : files.items()) {
    SCOPED_TRACE(name);
    EXPECT_EQ(valuesOf(readMatrixMarket(folder / name)).size(), expected.at("stored"));
    std::vector<double> x(expected.at("cols").get<size_t>());
    for (size_t j = 0; j < x.size(); ++j) x[j] = static_cast<double>(1 + j % 7);
    writeNpy(path("x.npy"), Array::of({x.size()}, x));
    ASSERT_TRUE(prints(
        {"run", function, "--in=" + (folder / name).string() + ",x.npy", "--out=y.npy"}, {}));
    const Array y = readNpy(path("y.npy")).convert(VALUE_TYPE_COMPLEX128);
    EXPECT_EQ(y.size(), expected.at("rows"));
    complex128 sum = 0;
    double squares = 0;
    for (const complex128 value : y.toVector<complex128>()) {
      sum += value;
      squares += std::norm(value);
    }
    const double bound = 1e-12 * expected.at("scale").get<double>();
    EXPECT_LE(std::abs(sum - complex128(expected.at("sum")[0], expected.at("sum")[1])), bound);
    EXPECT_NEAR(std::sqrt(squares), expected.at("norm2"), bound);
  }
}

TEST_F(CommandLine, GivesTheExpectedValuesForRealMatricesOnTheCpu) {
  expectSharedMatrices("MulOp-CPU");
}

TEST_F(CommandLine, GivesTheExpectedValuesForRealMatricesOnTheGpu) {
  PADDLE_NEEDS_GPU();
  expectSharedMatrices("MulOp-GPU");
}

}  // namespace
}  // namespace paddle
