# The sweep itself needs no gtest, because the command runs it too.
add_public_library(sweep STATIC GuardedArray.cpp Sweep.cpp)
target_link_libraries(paddle_like_sweep PUBLIC paddle_like PRIVATE fmt::fmt)

if(NOT TARGET GTest::gtest)
  find_package(GTest 1.12 QUIET GLOBAL)
endif()
if(TARGET GTest::gtest)
  add_public_library(testing STATIC FunctionCompare.cpp SweepTests.cpp TensorCheck.cpp TestMain.cpp)
  target_link_libraries(paddle_like_testing PUBLIC paddle_like_sweep GTest::gtest PRIVATE gflags)
  add_public_library(test_main STATIC Main.cpp)
  target_link_libraries(paddle_like_test_main PUBLIC paddle_like_testing)
endif()
