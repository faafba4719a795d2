find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE Argument.cpp Builder.cpp Compiled.cpp Debug.cpp Functions.cpp Module.cpp Simulate.cpp)
# A plugin registers its functions in the shared library, of which a wheel has a copy beside the module.
set_target_properties(_core PROPERTIES PADDLE_LIKE_LINKS shared INSTALL_RPATH "$ORIGIN")
target_link_libraries(_core PRIVATE paddle_like_sweep fmt::fmt OpenMP::OpenMP_CXX)
# Another module in the process may have a namespace paddle too.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

# With PYTHONPATH=build/python, the package can be imported where it was built.
set(package "${PROJECT_BINARY_DIR}/python/paddle_like")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/paddle_like"
     paddle_like/*.py paddle_like/*.pyi paddle_like/py.typed)
foreach(module ${modules})
  cmake_path(GET module PARENT_PATH folder)
  file(MAKE_DIRECTORY "${package}/${folder}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/paddle_like/${module}" "${package}/${module}" SYMBOLIC)
endforeach()

# There too, PennyLane finds the device by the entry point that pyproject.toml gives a wheel.
set(metadata "${PROJECT_BINARY_DIR}/python/paddle_like.dist-info")
file(STRINGS "${PROJECT_SOURCE_DIR}/pyproject.toml" device REGEX "^\"paddle_like\\.qubit\" = ")
string(REPLACE "\"" "" device "${device}")
file(WRITE "${metadata}/METADATA" "Metadata-Version: 2.1\nName: paddle_like\nVersion: ${PROJECT_VERSION}\n")
file(WRITE "${metadata}/entry_points.txt" "[pennylane.plugins]\n${device}\n")
