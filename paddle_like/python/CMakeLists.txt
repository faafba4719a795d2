find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS NOMINSIZE Argument.cpp Builder.cpp Functions.cpp Module.cpp Simulate.cpp)
target_link_libraries(_core PRIVATE paddle_like_static fmt::fmt OpenMP::OpenMP_CXX)
# Another module in the process may have a namespace paddle too.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS _core DESTINATION paddle_like COMPONENT python EXCLUDE_FROM_ALL)

# With PYTHONPATH=build/python, the package can be imported where it was built.
set(package "${PROJECT_BINARY_DIR}/python/paddle_like")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}/_importers")
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/paddle_like"
     paddle_like/*.* paddle_like/_importers/*.py)
foreach(module ${modules})
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/paddle_like/${module}" "${package}/${module}" SYMBOLIC)
endforeach()
