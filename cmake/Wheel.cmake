# What a wheel holds beside the module: the shared library, the command, the headers and a CMake package.
set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _core DESTINATION paddle_like ${in_wheel})

# A wheel holds no links, so the one file has the name that programs ask for.
set(abi_version ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(paddle_like_shared PROPERTIES VERSION ${abi_version})
install(TARGETS paddle_like_shared LIBRARY DESTINATION paddle_like NAMELINK_SKIP ${in_wheel})

set_property(TARGET paddle_like_command APPEND PROPERTY INSTALL_RPATH "$ORIGIN/..")
install(TARGETS paddle_like_command DESTINATION paddle_like/bin ${in_wheel})
install_public_headers(paddle_like/include ${in_wheel})

if(PADDLE_LIKE_PORTABLE)
  # The public headers include glog's, which must be those of the glog in the wheel.
  foreach(library glog gflags)
    find_path(${library}_headers NAMES logging.h gflags.h PATH_SUFFIXES ${library} REQUIRED)
    install(DIRECTORY "${${library}_headers}" DESTINATION paddle_like/include ${in_wheel})
  endforeach()
  if(PADDLE_LIKE_LICENSES)
    install(DIRECTORY "${PADDLE_LIKE_LICENSES}/" DESTINATION paddle_like/licenses ${in_wheel})
  endif()
endif()
get_target_property(glog_definitions glog::glog INTERFACE_COMPILE_DEFINITIONS)

include(CMakePackageConfigHelpers)
configure_file(cmake/WheelPackage.cmake.in wheel/paddle_likeConfig.cmake @ONLY)
write_basic_package_version_file(wheel/paddle_likeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/wheel/" DESTINATION paddle_like/cmake ${in_wheel})
