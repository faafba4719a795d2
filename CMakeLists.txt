cmake_minimum_required(VERSION 3.25)
project(paddle_like VERSION 0.1.0 LANGUAGES CXX)

option(PADDLE_LIKE_CUDA "Build the GPU functions if a CUDA toolkit is found" ON)
option(PADDLE_LIKE_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
set(PADDLE_LIKE_SHARED "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH
    "Outside test data: compat/ and matrices/. Tests that need it are skipped without it")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# A host project without a build type would otherwise get the kernels unoptimised.
add_compile_options("$<$<CONFIG:>:-O3>")
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")

include(cmake/Cuda.cmake)
include(cmake/Sources.cmake)

find_package(fmt REQUIRED)
find_package(gflags REQUIRED)
find_package(glog REQUIRED)
find_package(hwy REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)

# Includes are spelled paddle/math/Matrix.h, so that they cannot collide with a host's own math/.
set(include_root "${PROJECT_BINARY_DIR}/include")
file(MAKE_DIRECTORY "${include_root}/paddle")
foreach(room math function testing tools)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${room}" "${include_root}/paddle/${room}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/paddle_like" "${include_root}/paddle_like" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/paddle_like/acro/AcroTensor.hpp" "${include_root}/AcroTensor.hpp" SYMBOLIC)

collect_sources(library_sources LIBRARY math function paddle_like)
# Sampling needs the same rounding on every processor.
set_source_files_properties(function/measure/MeasureOpsCpu.cpp function/measure/MeasureOpsRef.cpp
  PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
add_library(paddle_like ${library_sources})
add_library(paddle_like::paddle_like ALIAS paddle_like)
target_include_directories(paddle_like PUBLIC "${include_root}")
target_compile_features(paddle_like PUBLIC cxx_std_17)
target_compile_definitions(paddle_like PRIVATE
  PADDLE_LIKE_VERSION="${PROJECT_VERSION}" PADDLE_LIKE_HAS_CUDA=$<BOOL:${has_cuda}>)
target_link_libraries(paddle_like
  PUBLIC glog::glog
  PRIVATE fmt::fmt hwy::hwy OpenMP::OpenMP_CXX PkgConfig::OpenBLAS ${cuda_libraries} ${CMAKE_DL_LIBS})

add_subdirectory(testing)
add_subdirectory(paddle_like)
add_subdirectory(tools)
if(PADDLE_LIKE_TESTS)
  enable_testing()
  include(cmake/Tests.cmake)
endif()
