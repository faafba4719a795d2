cmake_minimum_required(VERSION 3.25)
project(paddle_like VERSION 0.2.0 LANGUAGES CXX)

option(PADDLE_LIKE_CUDA "Build the GPU functions if a CUDA toolkit is found" ON)
option(PADDLE_LIKE_MPI "Split states over ranks if MPI is found" ON)
option(PADDLE_LIKE_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(PADDLE_LIKE_INSTALL "Install the libraries, the headers and the commands" ${PROJECT_IS_TOP_LEVEL})
option(PADDLE_LIKE_PYTHON "Build the Python package" OFF)
option(PADDLE_LIKE_PORTABLE "For a wheel: link no CUDA library, but load them at first use" OFF)
option(PADDLE_LIKE_SANITIZE "Build under the address and undefined-behaviour sanitizers, without CUDA" OFF)
option(PADDLE_LIKE_QUICK "Build sooner: optimise only the kernels and references, and those for AVX2 alone" OFF)
set(PADDLE_LIKE_SHARED "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH
    "Outside test data: compat/, matrices/ and circuits/. Tests that need it are skipped without it")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# A host project without a build type would otherwise get the kernels unoptimised.
add_compile_options("$<$<CONFIG:>:-O3>")
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")

if(PADDLE_LIKE_SANITIZE)
  # The instrumented code takes three times as long to compile at -O1.
  add_compile_options(-Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

if(PADDLE_LIKE_QUICK OR PADDLE_LIKE_SANITIZE)
  add_compile_definitions(PADDLE_LIKE_ONLY_AVX2)
endif()

# A host project builds only what it links.
if(NOT PADDLE_LIKE_INSTALL AND (SKBUILD OR NOT PROJECT_IS_TOP_LEVEL))
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()

include(GNUInstallDirs)
include(cmake/BuildSpeed.cmake)
include(cmake/Cuda.cmake)
include(cmake/Exports.cmake)
include(cmake/Sources.cmake)

find_package(glog QUIET)
if(NOT glog_FOUND)
  message(FATAL_ERROR "paddle_like needs glog and other libraries. tools/install-packages.sh lists them, "
                      "and installs them on Debian and Ubuntu.")
endif()
find_package(fmt REQUIRED)
find_package(gflags REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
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
list(FILTER library_sources EXCLUDE REGEX "/paddle_like/(python/[^/]*|ranks/Mpi.cpp)$")
# Sampling needs the same rounding on every processor.
set_source_files_properties(function/measure/MeasureOpsCpu.cpp function/measure/MeasureOpsRef.cpp
  PROPERTIES COMPILE_OPTIONS -ffp-contract=off SKIP_PRECOMPILE_HEADERS ON)
# Without these, the compiler makes no vector code of a loop with a square root, a rounding or a choice.
# Map also rounds each product by itself, as NumPy does.
set_source_files_properties(function/map/cpu/Arithmetic.cpp function/map/cpu/Moves.cpp function/random/RandomOpCpu.cpp
  PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math;-ffp-contract=off" SKIP_PRECOMPILE_HEADERS ON)
# Lists of cases and readers of saved calls are not worth optimising, and build in half the time this way.
set(cold_sources ${library_sources})
if(PADDLE_LIKE_QUICK)
  list(FILTER cold_sources EXCLUDE REGEX "(/cpu/[^/]*|(Cpu|Ref|Kernels)\\.cpp|\\.cu)$")
else()
  list(FILTER cold_sources INCLUDE REGEX "(Cases|/Saved[A-Za-z]*)\\.cpp$")
endif()
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -Og)
# Their kernels jump on each record's code, for which nvcc makes no table by itself.
set_source_files_properties(function/circuit/gpu/CircuitGpu.cu function/circuit/gpu/BackwardGpu.cu
                            PROPERTIES COMPILE_OPTIONS --jump-table-density=0)
set_source_files_properties(math/gpu/CensusGpu.cpp PROPERTIES
  COMPILE_DEFINITIONS PADDLE_LIKE_LEAST_ARCHITECTURE=${least_architecture} SKIP_PRECOMPILE_HEADERS ON)
set(private_libraries fmt::fmt hwy::hwy OpenMP::OpenMP_CXX PkgConfig::OpenBLAS ZLIB::ZLIB
  ${cuda_libraries} ${CMAKE_DL_LIBS})
add_library(paddle_like_objects OBJECT ${library_sources})
target_include_directories(paddle_like_objects PRIVATE "${include_root}")
target_compile_definitions(paddle_like_objects PRIVATE
  PADDLE_LIKE_VERSION="${PROJECT_VERSION}" PADDLE_LIKE_HAS_CUDA=$<BOOL:${has_cuda}>)
target_link_libraries(paddle_like_objects PRIVATE glog::glog nlohmann_json::nlohmann_json ${private_libraries})
precompile_common_headers(paddle_like_objects)

foreach(kind static shared)
  string(TOUPPER ${kind} type)
  add_public_library(${kind} ${type} $<TARGET_OBJECTS:paddle_like_objects>)
  set_target_properties(paddle_like_${kind} PROPERTIES OUTPUT_NAME paddle_like LINKER_LANGUAGE CXX
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_include_directories(paddle_like_${kind} INTERFACE "$<BUILD_INTERFACE:${include_root}>")
  target_compile_features(paddle_like_${kind} INTERFACE cxx_std_17)
  target_link_libraries(paddle_like_${kind} PUBLIC glog::glog PRIVATE ${private_libraries})
endforeach()
if(PADDLE_LIKE_PORTABLE AND has_cuda)
  load_cuda_libraries_late(paddle_like_shared paddle_like_objects)
endif()
export_declared_names(paddle_like_shared ${public_headers} ${tool_headers})
# Its own calls stay inside it, even if another library in the process has a namespace paddle too.
target_link_options(paddle_like_shared PRIVATE LINKER:-Bsymbolic-functions)

# All else links this name, so that a program has one registry. The package file makes its own choice.
# A target's property PADDLE_LIKE_LINKS may name another kind, as our tests' does: they call what is hidden.
add_library(paddle_like INTERFACE)
add_library(paddle_like::paddle_like ALIAS paddle_like)
set(own_kind "$<TARGET_PROPERTY:PADDLE_LIKE_LINKS>")
set(usual_kind "$<IF:$<BOOL:${BUILD_SHARED_LIBS}>,shared,static>")
target_link_libraries(paddle_like INTERFACE
  "$<BUILD_INTERFACE:paddle_like_$<IF:$<BOOL:${own_kind}>,${own_kind},${usual_kind}>>")

add_subdirectory(testing)
if(PADDLE_LIKE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
endif()
add_subdirectory(paddle_like)
add_subdirectory(tools)
if(PADDLE_LIKE_PYTHON)
  add_subdirectory(paddle_like/python)
endif()
if(SKBUILD)
  include(cmake/Wheel.cmake)
endif()
if(PADDLE_LIKE_INSTALL)
  include(cmake/Install.cmake)
endif()
if(PADDLE_LIKE_TESTS)
  enable_testing()
  include(cmake/Tests.cmake)
endif()
