# The target CUDA::nvrtc would link the driver, and no program would start without one.
if(NOT TARGET paddle_like::nvrtc)
  add_library(paddle_like::nvrtc SHARED IMPORTED)
  set_target_properties(paddle_like::nvrtc PROPERTIES IMPORTED_LOCATION "${CUDA_nvrtc_LIBRARY}")
endif()
