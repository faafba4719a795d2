# Opt-in, for code written against Paddle: its bare includes, old paths and global names.
add_library(paddle_like_compat INTERFACE)
add_library(paddle_like::compat ALIAS paddle_like_compat)
target_include_directories(paddle_like_compat INTERFACE
  "${include_root}/paddle/function" "${include_root}/paddle_like/compat")
target_compile_definitions(paddle_like_compat INTERFACE
  PADDLE_LIKE_COMPAT $<$<BOOL:${has_cuda}>:PADDLE_WITH_CUDA>)
target_link_libraries(paddle_like_compat INTERFACE paddle_like gflags)
