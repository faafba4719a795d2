// A host that makes its own CUDA calls beside ours.
#include <thread>

#include "paddle/math/Runtime.h"
#include "paddle/math/gpu/Cuda.h"
#include "paddle/testing/Support.h"
#include "paddle/testing/Sweep.h"
#include "paddle/testing/SweepTests.h"

namespace paddle {
namespace {

class CudaHost : public ::testing::Test {
 protected:
  void SetUp() override {
    PADDLE_NEEDS_GPU();
    checkCuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
  }
  void TearDown() override {
    if (stream_ != nullptr) cudaStreamDestroy(stream_);
  }

  cudaStream_t stream() const { return stream_; }

  template <class T>
  static Array onGpu(const TensorShape& shape, const std::vector<T>& values) {
    return Array::of(shape, values).to(Place::gpu());
  }

  // Captures a warm call, and checks that the graph allocates nothing and gives the same bits.
  void expectCapturable(const std::string& type, const Case& item) {
    SCOPED_TRACE(type + " " + item.name);
    const GpuScope scope(stream_);
    Random random(testSeed());
    BufferArgs inputs;
    for (const CaseArg& arg : item.inputs) {
      inputs.addArg(copyTo(arg.generate(random), arg.onHost ? Place::cpu() : Place::gpu()));
    }
    std::vector<Array> starts;
    BufferArgs outputs;
    for (const CaseArg& arg : item.outputs) {
      const AnyArray start = arg.generate(random);
      starts.push_back(valuesOf(start));
      outputs.addArg(copyTo(start, Place::gpu()), ASSIGN_TO);
    }
    const auto expectOutputs = [&](const std::vector<Array>& values) {
      for (size_t i = 0; i < outputs.size(); ++i) TensorCheckEqual(values[i], outputs[i].array());
    };
    const auto function = makeFunction(type + "-GPU", item.config);
    function->calc(inputs, outputs);
    std::vector<Array> expected;
    for (size_t i = 0; i < outputs.size(); ++i) {
      expected.push_back(outputs[i].array().to(Place::cpu()));
      outputs[i].array().copyFrom(starts[i]);
    }

    cudaGraph_t graph = nullptr;
    checkCuda(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal), "starting a capture");
    EXPECT_NO_THROW(function->calc(inputs, outputs));
    checkCuda(cudaStreamEndCapture(stream_, &graph), "ending a capture");
    expectOutputs(starts);
    // This drops a sparse input's analysis, which the graph still needs.
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i].isSparseArg()) inputs[i].sparse().sparseArray().patternChanged();
    }
    // A graph that allocates cannot be cloned.
    cudaGraph_t clone = nullptr;
    checkCuda(cudaGraphClone(&clone, graph), "cloning a graph");
    cudaGraphExec_t runnable = nullptr;
    checkCuda(cudaGraphInstantiate(&runnable, clone), "instantiating a graph");
    checkCuda(cudaGraphLaunch(runnable, stream_), "launching a graph");
    expectOutputs(expected);
    cudaGraphExecDestroy(runnable);
    cudaGraphDestroy(clone);
    cudaGraphDestroy(graph);
  }

 private:
  cudaStream_t stream_ = nullptr;
};

TEST_F(CudaHost, WarmCallsCanBeCapturedOnTheCallersStream) {
  for (const std::string& type : builtinTypes()) {
    const std::vector<Case> cases = casesOf(type);
    for (size_t i = 0; i < cases.size(); i += 7) {
      // The host must know the time of an evolution, so those refuse a capture.
      if (cases[i].name.rfind("evolving", 0) != 0) expectCapturable(type, cases[i]);
    }
  }
}

TEST_F(CudaHost, ADrawWithoutASeedCannotBeCaptured) {
  const GpuScope scope(stream());
  const BufferArgs inputs = argsOf({onGpu<complex64>({2}, {1, 1})});
  const BufferArgs outputs = argsOf({onGpu<int64_t>({1}, {7})});
  const auto sample = makeFunction("Sample-GPU", FuncConfig().set("shots", 1));
  sample->calc(inputs, outputs);
  cudaGraph_t graph = nullptr;
  checkCuda(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal), "starting a capture");
  EXPECT_REFUSED(sample->calc(inputs, outputs), "Sample-GPU", "key seed", "CUDA graph");
  checkCuda(cudaStreamEndCapture(stream(), &graph), "ending a capture");
  cudaGraphDestroy(graph);
}

TEST_F(CudaHost, OneFunctionCanMoveBetweenStreams) {
  Random random(testSeed());
  const auto square = [&] {
    return random.array(VALUE_TYPE_COMPLEX64, {1024, 1024}).to(Place::gpu());
  };
  // Conjugating A makes the function copy it to its workspace.
  const auto function = makeFunction("MulOp-GPU", FuncConfig().set("aConj", true));
  const std::array<BufferArgs, 2> inputs = {argsOf({square(), square()}),
                                            argsOf({square(), square()})};
  const std::array<BufferArgs, 2> outputs = {argsOf({square()}), argsOf({square()})};
  function->calc(inputs[0], outputs[0]);
  const Array expected = outputs[0][0].array().to(Place::cpu());
  for (int round = 0; round < 10; ++round) {
    const GpuScope scope(round % 2 == 0 ? Stream(stream()) : Stream(HPPL_STREAM_2));
    function->calc(inputs[round % 2], outputs[round % 2]);
  }
  checkCuda(cudaDeviceSynchronize(), "waiting");
  TensorCheckEqual(expected, outputs[0][0].array());
}

TEST_F(CudaHost, ScopesNestAndRefuseAMissingGpu) {
  {
    const GpuScope outer(0, stream());
    {
      const GpuScope inner(HPPL_STREAM_3);
      EXPECT_EQ(Stream().handle(), Stream(HPPL_STREAM_3).handle());
    }
    EXPECT_REFUSED(GpuScope scope(gpuCount()), "there is no GPU " + std::to_string(gpuCount()));
    EXPECT_EQ(Stream().handle(), stream());
  }
  EXPECT_EQ(Stream().handle(), nullptr);
}

TEST_F(CudaHost, RawPointersAreFoundOnTheRightDevice) {
  float* device = nullptr;
  checkCuda(cudaMalloc(&device, 2 * sizeof(float)), "allocating");
  std::vector<float> host = {3, 0};
  checkCuda(cudaMemcpy(device, host.data(), 2 * sizeof(float), cudaMemcpyDefault), "copying");
  const auto call = [](const char* name, float* a, float* c) {
    BufferArgs inputs;
    BufferArgs outputs;
    inputs.addArg(BufferArg(a, VALUE_TYPE_FLOAT, {1, 1}));
    inputs.addArg(BufferArg(a, VALUE_TYPE_FLOAT, {1, 1}));
    outputs.addArg(BufferArg(c, VALUE_TYPE_FLOAT, {1, 1}, ASSIGN_TO));
    makeFunction(name)->calc(inputs, outputs);
  };
  EXPECT_REFUSED(call("MulOp-GPU", host.data(), device + 1), "MulOp-GPU", "input A", "on the host");
  EXPECT_REFUSED(call("MulOp-CPU", host.data(), device + 1), "MulOp-CPU", "output C", "on GPU 0");
  // A thread that has made no CUDA call must see it too.
  std::thread([&] { EXPECT_EQ(Place::of(device), Place::gpu(0)); }).join();
  call("MulOp-GPU", device, device + 1);
  EXPECT_EQ(Array::view(device, {2}).toVector<float>(), std::vector<float>({3, 9}));
  cudaFree(device);
}

TEST_F(CudaHost, PinnedMemoryIsKnownToCuda) {
  const auto isPinned = [](const void* data) {
    cudaPointerAttributes attributes{};
    checkCuda(cudaPointerGetAttributes(&attributes, data), "asking about a pointer");
    return attributes.type == cudaMemoryTypeHost;
  };
  EXPECT_TRUE(isPinned(Array::pinned(VALUE_TYPE_FLOAT, {10}).data()));
  std::vector<float> mine(100000);
  {
    const PinnedRange pinned(mine.data(), mine.size() * sizeof(float));
    EXPECT_TRUE(isPinned(mine.data()));
  }
  EXPECT_FALSE(isPinned(mine.data()));
}

TEST_F(CudaHost, RunningOutOfMemoryLeavesTheOutputAndTheFunctionUsable) {
  EXPECT_REFUSED(GpuMemoryHandle(size_t{1} << 42), "out of memory on GPU 0", "4398046511104 bytes");
  const Array one = onGpu<float>({1, 1}, {3});
  const Array c = onGpu<float>({1, 1}, {7});
  // One number stands for a matrix far too large for the copy that cuBLAS would need.
  const Array tall = Array::view(one.data<float>(), {size_t{1} << 24, size_t{1} << 12}, {0, 0});
  const Array column =
      Array::of<float>({size_t{1} << 24, 1}, std::vector<float>(1 << 24, 7)).to(Place::gpu());
  const auto function = makeFunction("MulOp-GPU");
  EXPECT_REFUSED(function->calc(argsOf({tall, tall.slice(0, 0, 1).transposed()}), argsOf({column})),
                 "MulOp-GPU", "out of memory");
  EXPECT_EQ(column.toVector<float>(), std::vector<float>(1 << 24, 7));
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  function->calc(argsOf({one, one}), argsOf({c}));
  EXPECT_EQ(c.toVector<float>()[0], 9);
}

TEST(ManyThreads, EightRunTheSweepOnStreamsOfTheirOwn) {
  PADDLE_NEEDS_GPU();
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (size_t own = 0; own < 8; ++own) {
    threads.emplace_back([own] {
      const auto stream = runtime::createStream();
      const GpuScope scope(stream.get());
      for (const std::string& type : builtinTypes()) {
        const std::vector<Case> cases = casesOf(type);
        for (size_t i = own; i < cases.size(); i += 8 + cases.size() / 12)
          expectAgreement(type + "-CPU", type + "-GPU", cases[i]);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
}  // namespace paddle
