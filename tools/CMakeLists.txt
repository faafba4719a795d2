# The command is a library, so that a host can link it with functions of its own.
collect_sources(command_sources LIBRARY tools/command)
add_public_library(command_main STATIC ${command_sources})
target_link_libraries(paddle_like_command_main PUBLIC paddle_like PRIVATE paddle_like_sweep fmt::fmt gflags
  nlohmann_json::nlohmann_json)
precompile_common_headers(paddle_like_command_main)
if(TARGET paddle_like_mpi)
  target_link_libraries(paddle_like_command_main PRIVATE paddle_like_mpi OpenMP::OpenMP_CXX)
  set_source_files_properties(command/Launch.cpp PROPERTIES COMPILE_DEFINITIONS PADDLE_LIKE_HAS_MPI)
endif()
file(CONFIGURE OUTPUT Empty.cpp CONTENT "")
add_executable(paddle_like_command "${CMAKE_CURRENT_BINARY_DIR}/Empty.cpp")
# A plugin registers its functions in the shared library.
set_target_properties(paddle_like_command PROPERTIES OUTPUT_NAME paddle_like PADDLE_LIKE_LINKS shared)
target_link_libraries(paddle_like_command PRIVATE paddle_like_command_main)

add_executable(paddle_like_example examples/Twins.cpp)
target_link_libraries(paddle_like_example PRIVATE paddle_like::paddle_like)
add_executable(example_sum_matrices examples/SumMatrices.cpp)
target_link_libraries(example_sum_matrices PRIVATE paddle_like::paddle_like)
add_executable(example_mass_operator examples/MassOperator.cpp)
target_link_libraries(example_mass_operator PRIVATE paddle_like::paddle_like)
add_executable(example_wave_functions examples/WaveFunctions.cpp)
target_link_libraries(example_wave_functions PRIVATE paddle_like::paddle_like OpenMP::OpenMP_CXX PkgConfig::OpenBLAS)

add_library(gemm_validate_core STATIC gemm_validate/Options.cpp gemm_validate/Validate.cpp)
target_link_libraries(gemm_validate_core PUBLIC paddle_like::paddle_like PRIVATE fmt::fmt)
add_executable(gemm_validate gemm_validate/Main.cpp)
target_link_libraries(gemm_validate PRIVATE gemm_validate_core)
