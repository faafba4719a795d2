find_package(benchmark REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(GTest 1.12 REQUIRED)

# The programs carry their case files, so that they run wherever they are copied.
set(embedded "")
file(GLOB case_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/function/*/cases/*.*")
foreach(path ${case_files})
  cmake_path(GET path STEM name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  file(READ "${path}" text)
  string(APPEND embedded "{\"${name}\", R\"file(${text})file\"},\n")
endforeach()
file(CONFIGURE OUTPUT "${include_root}/paddle/CaseFiles.inc" CONTENT "@embedded@" @ONLY)

add_library(paddle_like_test_support INTERFACE)
target_compile_definitions(paddle_like_test_support INTERFACE PADDLE_LIKE_SHARED="${PADDLE_LIKE_SHARED}")
# Test code only calls the library, and takes three times as long to compile at -O3.
target_compile_options(paddle_like_test_support INTERFACE -Og)
target_link_libraries(paddle_like_test_support INTERFACE
  paddle_like::testing fmt::fmt hwy::hwy nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX PkgConfig::OpenBLAS
  ${cuda_libraries})

collect_sources(test_sources Test math function paddle_like testing tools)
list(FILTER test_sources EXCLUDE REGEX "/paddle_like/compat/[^/]*$")
add_executable(paddle_like_test testing/LibraryMain.cpp ${test_sources})
target_link_libraries(paddle_like_test PRIVATE paddle_like_test_support gemm_validate_core gflags)
set_target_properties(paddle_like_test PROPERTIES PADDLE_LIKE_LINKS static)
precompile_common_headers(paddle_like_test gtest/gtest.h)
add_dependencies(paddle_like_test paddle_like_command)
add_test(NAME paddle_like_test COMMAND paddle_like_test --gtest_brief=1)

# The same tests on a shared library that hides nothing, in which tools/faults/plant.py replaces one file at a time.
add_library(paddle_like_open SHARED EXCLUDE_FROM_ALL $<TARGET_OBJECTS:paddle_like_objects>)
set_target_properties(paddle_like_open PROPERTIES LINKER_LANGUAGE CXX)
target_include_directories(paddle_like_open INTERFACE "${include_root}")
target_link_libraries(paddle_like_open PUBLIC glog::glog PRIVATE ${private_libraries})
add_executable(paddle_like_shared_test EXCLUDE_FROM_ALL $<TARGET_OBJECTS:paddle_like_test>)
set_target_properties(paddle_like_shared_test PROPERTIES
  PADDLE_LIKE_LINKS open RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/faults")
target_link_libraries(paddle_like_shared_test PRIVATE paddle_like_test_support gemm_validate_core gflags)
add_dependencies(paddle_like_shared_test paddle_like_test)

# Code in Paddle's style is a program of its own, because it is built with paddle_like::compat.
collect_sources(compat_sources Test paddle_like/compat)
add_executable(paddle_like_compat_test ${compat_sources})
target_link_libraries(paddle_like_compat_test PRIVATE paddle_like_test_support paddle_like::compat)
add_test(NAME paddle_like_compat_test COMMAND paddle_like_compat_test --gtest_brief=1)

if(EXISTS "${PADDLE_LIKE_SHARED}/compat/MulOpTest.cpp")
  add_executable(paddle_upstream_test testing/UpstreamMain.cpp "${PADDLE_LIKE_SHARED}/compat/MulOpTest.cpp")
  target_link_libraries(paddle_upstream_test PRIVATE paddle_like::testing paddle_like::compat)
  add_test(NAME paddle_upstream_test COMMAND paddle_upstream_test --gtest_brief=1)
  set_tests_properties(paddle_upstream_test PROPERTIES SKIP_REGULAR_EXPRESSION "\n0 passed, 0 failed")
endif()

collect_sources(bench_sources Bench function)
add_executable(paddle_like_bench testing/bench/BenchFloor.cpp ${bench_sources})
set_target_properties(paddle_like_bench PROPERTIES PADDLE_LIKE_LINKS static)
precompile_common_headers(paddle_like_bench)
target_link_libraries(paddle_like_bench PRIVATE
  paddle_like::bench_main Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX PkgConfig::OpenBLAS ${cuda_libraries})
