# sweepcheck_native_workloads(TARGET HEADER [VARIANT...]) compiles the workloads into a worker, against its
# adapter's inline header. heap.h says what that header defines. They are compiled once more
# for each VARIANT, from 1 to 3, which the header sees as SC_NATIVE_VARIANT.
function(sweepcheck_native_workloads target header)
  cmake_path(ABSOLUTE_PATH header)
  file(GLOB_RECURSE programs CONFIGURE_DEPENDS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/programs/*.c")
  target_sources(${target} PRIVATE ${programs})
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/..")
  target_link_options(${target} PRIVATE -pthread)
  target_compile_definitions(${target} PRIVATE "SC_NATIVE_HEADER=\"${header}\"")
  foreach(variant IN LISTS ARGN)
    foreach(program IN LISTS programs)
      cmake_path(GET program FILENAME name)
      file(CONFIGURE OUTPUT variant-${variant}/${name} @ONLY
           CONTENT "#define SC_NATIVE_VARIANT @variant@\n#include \"@program@\"\n")
      target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/variant-${variant}/${name}")
    endforeach()
  endforeach()
endfunction()
