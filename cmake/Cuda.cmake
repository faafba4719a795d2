# Sets has_cuda and cuda_libraries, and enables the language if there is a toolkit.
set(has_cuda OFF)
set(cuda_libraries "")

if(PADDLE_LIKE_CUDA)
  find_package(CUDAToolkit 12.0 QUIET)
endif()
if(NOT PADDLE_LIKE_CUDA OR NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  message(STATUS "paddle_like: building for the CPU only (the GPU needs a CUDA toolkit, 12.0 or later)")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
endif()
# One architecture keeps the build short: the first GPU's, or else the H100's.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities ERROR_QUIET)
  set(architecture 90)
  if(capabilities MATCHES "^([0-9]+)\\.([0-9])")
    set(architecture "${CMAKE_MATCH_1}${CMAKE_MATCH_2}")
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architecture} CACHE STRING "GPU architectures to build for")
endif()

set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
enable_language(CUDA)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>")
set(has_cuda ON)
set(cuda_libraries CUDA::cudart CUDA::cublas CUDA::cusparse)
message(STATUS "paddle_like: CUDA ${CUDAToolkit_VERSION}, architectures ${CMAKE_CUDA_ARCHITECTURES}")
