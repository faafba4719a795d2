# What shortens a build. A host project keeps its own choice of launcher.
if(PROJECT_IS_TOP_LEVEL)
  find_program(PADDLE_LIKE_CCACHE ccache DOC "The compiler cache, or OFF for none")
  foreach(language CXX CUDA)
    if(PADDLE_LIKE_CCACHE AND NOT CMAKE_${language}_COMPILER_LAUNCHER)
      # ccache passes over files with precompiled headers unless it has these two.
      set(CMAKE_${language}_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros "${PADDLE_LIKE_CCACHE}")
    endif()
  endforeach()
endif()

# Precompiles the outside headers that nearly every file includes, and any further ones given.
# None of ours is among them, so that changing one rebuilds only its users.
function(precompile_common_headers target)
  foreach(header algorithm any array cmath complex functional map memory numeric optional set string
                 variant vector fmt/ranges.h glog/logging.h ${ARGN})
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()
