include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/paddle_like")
get_property(libraries GLOBAL PROPERTY paddle_like_libraries)
install(TARGETS paddle_like ${libraries} EXPORT paddle_like INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT paddle_like NAMESPACE paddle_like:: FILE Targets.cmake DESTINATION "${package_folder}")

file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_property(TARGET paddle_like_command gemm_validate APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${to_libraries}")
install(TARGETS paddle_like_command gemm_validate)

install_public_headers("${CMAKE_INSTALL_INCLUDEDIR}")

configure_file(cmake/Package.cmake.in paddle_likeConfig.cmake @ONLY)
write_basic_package_version_file(paddle_likeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/paddle_likeConfig.cmake" "${PROJECT_BINARY_DIR}/paddle_likeConfigVersion.cmake"
              cmake/Nvrtc.cmake DESTINATION "${package_folder}")
