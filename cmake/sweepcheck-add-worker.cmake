option(SWEEPCHECK_SANITIZE_WORKERS
       "Build each worker, and this project's libraries that it links, with ASan and UBSan" OFF)

# The harness is left as it is, and an imported library is built already.
function(sweepcheck_sanitize target)
  if(NOT TARGET "${target}" OR target MATCHES "^sweepcheck(::|-)harness$")
    return()
  endif()
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(aliased)
    set(target ${aliased})
  endif()
  get_target_property(is_imported ${target} IMPORTED)
  get_target_property(is_done ${target} SWEEPCHECK_IS_SANITIZED)
  get_target_property(type ${target} TYPE)
  if(is_imported OR is_done)
    return()
  endif()
  set_target_properties(${target} PROPERTIES SWEEPCHECK_IS_SANITIZED ON)
  if(NOT type STREQUAL "INTERFACE_LIBRARY")
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -g
                                             -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
  foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    get_target_property(libraries ${target} ${property})
    foreach(library IN LISTS libraries)
      sweepcheck_sanitize("${library}")
    endforeach()
  endforeach()
endfunction()

# Waits until all targets are known, since a worker's libraries may be defined or linked later.
function(sweepcheck_sanitize_if_asked target)
  if(SWEEPCHECK_SANITIZE_WORKERS)
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
                                             CALL sweepcheck_sanitize [[${target}]])")
  endif()
endfunction()

# sweepcheck_add_worker(TARGET SOURCES file... [LIBRARIES library...] [OPTIONS key=value,...]
#                       [KNOWN_FAILURES file] [NATIVE header] [ARGUMENTS argument...])
#
# Builds an adapter, and any cases among SOURCES, into the worker TARGET. After enable_testing(),
# CTest has TARGET/doctor and TARGET/FAMILY/NAME for each case. ARGUMENTS go to `sweepcheck run`.
function(sweepcheck_add_worker target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OPTIONS;KNOWN_FAILURES;NATIVE"
                        "SOURCES;LIBRARIES;ARGUMENTS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "sweepcheck_add_worker takes a target, then SOURCES and its files")
  endif()
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE sweepcheck::harness ${arg_LIBRARIES})
  add_dependencies(${target} sweepcheck::sweepcheck)
  sweepcheck_sanitize_if_asked(${target})
  if(arg_NATIVE)
    sweepcheck_native_workloads(${target} "${arg_NATIVE}")
  endif()

  set(collector "$<TARGET_FILE:${target}>")
  if(arg_OPTIONS)
    string(APPEND collector ":${arg_OPTIONS}")
  endif()
  if(arg_KNOWN_FAILURES)
    cmake_path(ABSOLUTE_PATH arg_KNOWN_FAILURES)
  endif()

  # Only the built worker knows its cases, so CTest asks when it starts.
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${target}")
  file(GENERATE OUTPUT "${stem}-tests-$<CONFIG>.cmake" CONTENT "\
set(target [=[${target}]=])
set(sweepcheck [=[$<TARGET_FILE:sweepcheck::sweepcheck>]=])
set(collector [=[${collector}]=])
set(known_failures [=[${arg_KNOWN_FAILURES}]=])
set(arguments [=[${arg_ARGUMENTS}]=])
set(out [=[${stem}-results]=])
include([=[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/sweepcheck-add-tests.cmake]=])
")
  get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(config "${CMAKE_BUILD_TYPE}")
  if(is_multi_config)
    set(config "\${CTEST_CONFIGURATION_TYPE}")
  endif()
  file(WRITE "${stem}-tests.cmake" "include(\"${stem}-tests-${config}.cmake\")\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${stem}-tests.cmake")
endfunction()
