# Opt-in, for code written against Paddle: its bare includes, old paths and global names.
add_public_library(compat INTERFACE)
foreach(folder paddle/function paddle_like/compat)
  target_include_directories(paddle_like_compat INTERFACE
    "$<BUILD_INTERFACE:${include_root}/${folder}>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/${folder}>")
endforeach()
target_compile_definitions(paddle_like_compat INTERFACE
  PADDLE_LIKE_COMPAT $<$<BOOL:${has_cuda}>:PADDLE_WITH_CUDA>)
target_link_libraries(paddle_like_compat INTERFACE paddle_like gflags)

# Apart from the library, so that only a host that wants MPI needs it.
if(PADDLE_LIKE_MPI AND MPI_FOUND)
  add_public_library(mpi STATIC ranks/Mpi.cpp)
  target_link_libraries(paddle_like_mpi PUBLIC paddle_like MPI::MPI_CXX PRIVATE ${CMAKE_DL_LIBS})
endif()
