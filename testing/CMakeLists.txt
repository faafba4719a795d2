# The sweep itself needs no gtest, because the command runs it too.
add_library(paddle_like_sweep GuardedArray.cpp Sweep.cpp)
target_link_libraries(paddle_like_sweep PUBLIC paddle_like PRIVATE fmt::fmt)

find_package(GTest 1.12 QUIET GLOBAL)
if(GTest_FOUND)
  add_library(paddle_like_testing EXCLUDE_FROM_ALL FunctionCompare.cpp SweepTests.cpp TensorCheck.cpp TestMain.cpp)
  add_library(paddle_like::testing ALIAS paddle_like_testing)
  target_link_libraries(paddle_like_testing PUBLIC paddle_like_sweep GTest::gtest PRIVATE gflags)
endif()
