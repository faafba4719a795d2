# Sets has_cuda and cuda_libraries, and enables the language if there is a toolkit.
set(has_cuda OFF)
set(cuda_libraries "")

if(PADDLE_LIKE_CUDA)
  find_package(CUDAToolkit 12.8 QUIET)
endif()
if(NOT PADDLE_LIKE_CUDA OR NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  message(STATUS "paddle_like: building for the CPU only (the GPU needs a CUDA toolkit, 12.8 or later)")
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
    set(own "${CMAKE_MATCH_1}${CMAKE_MATCH_2}")
    # A GPU that is newer than the toolkit runs code for the newest architecture that it knows.
    execute_process(COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" --list-gpu-arch OUTPUT_VARIABLE listing)
    string(REGEX MATCHALL "[0-9]+" known "${listing}")
    set(architecture 0)
    foreach(candidate ${known})
      if(candidate GREATER architecture AND candidate LESS_EQUAL own)
        set(architecture ${candidate})
      endif()
    endforeach()
    if(architecture LESS 70)
      message(STATUS "paddle_like: building for the CPU only (the GPU, sm_${own}, is older than "
                     "sm_70 or than what this CUDA toolkit supports)")
      return()
    endif()
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architecture} CACHE STRING "GPU architectures to build for")
endif()

set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
enable_language(CUDA)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;--extended-lambda>")
set(has_cuda ON)
# The target CUDA::nvrtc would link the driver, and no program would start without one.
set(cuda_libraries CUDA::cudart CUDA::cublas CUDA::cusolver CUDA::cusparse "${CUDA_nvrtc_LIBRARY}")
message(STATUS "paddle_like: CUDA ${CUDAToolkit_VERSION}, architectures ${CMAKE_CUDA_ARCHITECTURES}")
