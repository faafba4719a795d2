# A host project. It takes an installed paddle_like, or with -DPADDLE_LIKE_URL=... one from git.
cmake_minimum_required(VERSION 3.25)
project(tutorial CXX)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

if(PADDLE_LIKE_URL)
  include(FetchContent)
  FetchContent_Declare(paddle_like GIT_REPOSITORY "${PADDLE_LIKE_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(paddle_like)
else()
  find_package(paddle_like REQUIRED)
endif()

# An object library, since a static one would drop a file that only registers functions.
add_library(row_dot OBJECT RowDot.cpp)
target_link_libraries(row_dot PUBLIC paddle_like::paddle_like)
if(PADDLE_LIKE_HAS_CUDA)
  enable_language(CUDA)
  target_sources(row_dot PRIVATE RowDotGpu.cu)
  set_target_properties(row_dot PROPERTIES CUDA_ARCHITECTURES all-major)
endif()

add_executable(host Host.cpp)
target_link_libraries(host PRIVATE row_dot)
# These bring their own main: the gtest sweep, the benchmark runner, and the command. A wheel lacks them.
if(TARGET paddle_like::command_main)
  add_executable(host_test $<TARGET_OBJECTS:row_dot>)
  target_link_libraries(host_test PRIVATE paddle_like::test_main)
  add_executable(host_bench $<TARGET_OBJECTS:row_dot>)
  target_link_libraries(host_bench PRIVATE paddle_like::bench_main)
  add_executable(host_command $<TARGET_OBJECTS:row_dot>)
  target_link_libraries(host_command PRIVATE paddle_like::command_main)
endif()
# The same functions for the installed command and for Python.
add_library(row_dot_plugin MODULE $<TARGET_OBJECTS:row_dot>)
target_link_libraries(row_dot_plugin PRIVATE paddle_like::shared)

# The subject of docs/finding-bugs.md.
add_library(faulty_softmax MODULE EXCLUDE_FROM_ALL faulty/Softmax.cpp)
target_link_libraries(faulty_softmax PRIVATE paddle_like::shared)
if(PADDLE_LIKE_HAS_CUDA)
  target_sources(faulty_softmax PRIVATE faulty/SoftmaxGpu.cu)
  target_compile_options(faulty_softmax PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
  set_target_properties(faulty_softmax PROPERTIES CUDA_ARCHITECTURES all-major)
endif()

if(TARGET paddle_like::mpi)
  add_executable(host_on_ranks HostOnRanks.cpp)
  target_link_libraries(host_on_ranks PRIVATE paddle_like::mpi)
endif()
