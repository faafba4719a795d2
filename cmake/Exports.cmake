# The shared library exports only the names that certain headers declare at namespace level.
#
# The linker hides the rest, and not the compiler, so that the same objects also make the library
# over which tools/faults/plant.py loads its faults.
include("${CMAKE_CURRENT_LIST_DIR}/PublicHeaders.cmake")

# These are not installed. The command, the sweep, the benchmark runner and the Python module call into them.
set(tool_headers
  function/ProgressScope.h
  function/Shapes.h
  function/Suggest.h
  function/WatchedCall.h
  function/check/Bandwidth.h
  function/check/CallRecord.h
  function/check/Judge.h
  function/check/Replay.h
  function/check/SavedCall.h
  function/circuit/StandardGates.h
  function/circuit/writer/AerNoise.h
  function/circuit/writer/ProgramBuilder.h
  function/map/MapByName.h
  math/SparsePattern.h
  math/io/File.h
)

# export_declared_names(<target> <header>...)
function(export_declared_names target)
  set(patterns "")
  foreach(header ${ARGN})
    set(path "${PROJECT_SOURCE_DIR}/${header}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    file(READ "${path}" text)
    # clang-format starts a declaration in the first column only at namespace level.
    string(REGEX MATCHALL "\n(class|struct) [A-Za-z0-9_]+" types "${text}")
    string(REGEX MATCHALL "\n[A-Za-z[][^\n(;=]*\\(" functions "${text}")
    string(REGEX REPLACE "[][]" "" declarations "${types};${functions}")
    foreach(declaration ${declarations})
      if(declaration MATCHES "([A-Za-z0-9_]+)\\(?$")
        # As the Itanium ABI spells it: members, const and && ones, type tables, and static locals.
        string(LENGTH "${CMAKE_MATCH_1}" length)
        foreach(prefix _ZN _ZNK _ZNO _ZT?N _ZZN _ZGVZN)
          list(APPEND patterns "${prefix}6paddle${length}${CMAKE_MATCH_1}*")
        endforeach()
      endif()
    endforeach()
  endforeach()
  # The operator <<, and all of the runtime's namespace and Acrotensor's.
  list(APPEND patterns "_ZN6paddlels*" "_ZN6paddle7runtime*" "_ZN4acro*" "_ZNK4acro*" "_ZT?N4acro*")
  list(REMOVE_DUPLICATES patterns)
  list(JOIN patterns ";\n    " listed)
  set(script "${PROJECT_BINARY_DIR}/exports.map")
  file(CONFIGURE OUTPUT "${script}" CONTENT "{\n  global:\n    @listed@;\n  local: *;\n};\n" @ONLY)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${script}")
endfunction()

# install_public_headers(<folder> <option of install>...)
function(install_public_headers root)
  foreach(header ${public_headers})
    cmake_path(GET header PARENT_PATH folder)
    if(NOT folder MATCHES "^paddle_like")
      set(folder "paddle/${folder}")
    endif()
    install(FILES ${header} DESTINATION "${root}/${folder}" ${ARGN})
  endforeach()
  install(FILES paddle_like/acro/AcroTensor.hpp DESTINATION "${root}" ${ARGN})
endfunction()
