# A file's name decides where it is built, so a new function needs no change to the build:
#   *Test.cpp, *Bench.cpp                              the tests, the benchmark
#   *.cu, *Gpu.cpp, *GpuTest.cpp, *GpuBench.cpp        only with a CUDA toolkit
#   *Stub.cpp                                          only without one
#   *Cases.cpp, Saved*.cpp                             the library, barely optimised
#
# collect_sources(<variable> LIBRARY|Test|Bench <folder>...)
function(collect_sources variable kind)
  set(found "")
  foreach(folder ${ARGN})
    file(GLOB_RECURSE files CONFIGURE_DEPENDS
         "${PROJECT_SOURCE_DIR}/${folder}/*.cpp" "${PROJECT_SOURCE_DIR}/${folder}/*.cu")
    list(APPEND found ${files})
  endforeach()
  if(kind STREQUAL "LIBRARY")
    list(FILTER found EXCLUDE REGEX "(Test|Bench)\\.cpp$")
  else()
    list(FILTER found INCLUDE REGEX "${kind}\\.cpp$")
  endif()
  if(has_cuda)
    list(FILTER found EXCLUDE REGEX "Stub\\.cpp$")
  else()
    list(FILTER found EXCLUDE REGEX "(\\.cu|Gpu(Test|Bench)?\\.cpp)$")
  endif()
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Adds paddle_like_<name>, which a host knows as paddle_like::<name>.
function(add_public_library name)
  add_library(paddle_like_${name} ${ARGN})
  add_library(paddle_like::${name} ALIAS paddle_like_${name})
  set_target_properties(paddle_like_${name} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY paddle_like_libraries paddle_like_${name})
endfunction()
