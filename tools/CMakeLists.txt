collect_sources(command_sources LIBRARY tools/command)
add_executable(paddle_like_command ${command_sources})
set_target_properties(paddle_like_command PROPERTIES OUTPUT_NAME paddle_like)
target_link_libraries(paddle_like_command PRIVATE paddle_like_sweep fmt::fmt gflags)

add_executable(paddle_like_example examples/Twins.cpp)
target_link_libraries(paddle_like_example PRIVATE paddle_like::paddle_like)
