# The headers that a host may include, from the repository's root. All others are internal.
# tools/api.sh and tools/tests/test_public_headers.py read this list too, so keep one path to a line.
set(public_headers
  # paddle_like/paddle_like.h, and what it includes.
  paddle_like/paddle_like.h
  paddle_like/simulator/CompiledCircuit.h
  paddle_like/simulator/Simulator.h
  paddle_like/simulator/Ranks.h
  function/BufferArg.h
  function/Call.h
  function/CallLabel.h
  function/Case.h
  function/ConfigValue.h
  function/Error.h
  function/FuncConfig.h
  function/Function.h
  function/NamedSizes.h
  function/Plugin.h
  function/Register.h
  function/Schema.h
  function/TensorShape.h
  function/TensorType.h
  function/check/CrossCheck.h
  function/check/Debug.h
  function/circuit/Angle.h
  function/circuit/Channel.h
  function/circuit/Circuit.h
  function/circuit/Formula.h
  function/circuit/NoiseModel.h
  function/circuit/Program.h
  function/circuit/qasm/Qasm.h
  function/kernel/Kernel.h
  function/kernel/Views.h
  function/measure/ObservableList.h
  function/measure/PauliTerm.h
  math/AnyArray.h
  math/Array.h
  math/Compare.h
  math/CudaGraph.h
  math/base/Exception.h
  math/Float16.h
  math/base/HostDevice.h
  math/base/Machine.h
  math/Matrix.h
  math/io/MatrixMarket.h
  math/MemoryHandle.h
  math/io/Npy.h
  math/base/Place.h
  math/Random.h
  math/SparseArray.h
  math/SparseMatrix.h
  math/Stream.h
  math/TensorShape.h
  math/ValueType.h
  math/Vector.h
  math/Workspace.h

  # For a signal's handler.
  math/io/Draft.h

  # Several ranks.
  paddle_like/ranks/Mpi.h
  paddle_like/simulator/Team.h

  # paddle_like::testing.
  function/FunctionTest.h
  testing/FunctionCompare.h
  testing/SparseCheck.h
  testing/SweepTests.h
  testing/TensorCheck.h
  testing/TestMain.h

  # paddle_like::benchmarking.
  testing/bench/BenchRunner.h

  # Acrotensor's interface.
  paddle_like/acro/AcroTensor.hpp
  paddle_like/acro/IndexMapping.h
  paddle_like/acro/Storage.h
  paddle_like/acro/Tensor.h
  paddle_like/acro/TensorEngine.h

  # Paddle's include paths, with paddle_like::compat.
  paddle_like/compat/paddle/math/tests/TensorCheck.h
  paddle_like/compat/paddle/math/tests/test_matrixUtil.h
  paddle_like/compat/paddle/testing/TestUtil.h
  paddle_like/compat/paddle/utils/Util.h
)
