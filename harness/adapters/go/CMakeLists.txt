set(SWEEPCHECK_GO_PREFIX "" CACHE PATH "A Go (1.19 or later) to test in place of the system's")

set(unpacked "${PROJECT_BINARY_DIR}/runtimes/go/usr")
if(SWEEPCHECK_GO_PREFIX)
  find_program(go_program go PATHS "${SWEEPCHECK_GO_PREFIX}/bin" NO_DEFAULT_PATH REQUIRED NO_CACHE)
else()
  file(GLOB unpacked_folders "${unpacked}/lib/go-*/bin")
  find_program(go_program go HINTS ${unpacked_folders} "${unpacked}/bin" NO_CACHE)
endif()
if(NOT go_program)
  sweepcheck_absent_worker(go)
  return()
endif()

find_package(Threads REQUIRED)
file(GLOB_RECURSE go_sources CONFIGURE_DEPENDS *.go)
set(c_sources adapter.c offer.c ../support/no_leak_check.c)

# Gives a worker an archive of its own. What follows the target is for archive.cmake.
function(link_go_archive target)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.go")
  add_custom_command(
    OUTPUT "${folder}/archive.a" "${folder}/archive.h"
    COMMAND "${CMAKE_COMMAND}" "-DGO=${go_program}" "-DCC=${CMAKE_C_COMPILER}" "-DFOLDER=${folder}"
            "-DCACHE_FOLDER=${CMAKE_CURRENT_BINARY_DIR}/cache" ${ARGN}
            -P "${CMAKE_CURRENT_SOURCE_DIR}/archive.cmake"
    DEPENDS ${go_sources} archive.cmake bridge.h ../../include/sweepcheck/adapter.h "${go_program}"
    COMMENT "Building the Go archive of ${target}" VERBATIM)
  target_sources(${target} PRIVATE "${folder}/archive.h")
  target_include_directories(${target} PRIVATE .)
  target_include_directories(${target} SYSTEM PRIVATE "${folder}")
  target_compile_options(${target} PRIVATE -Wno-missing-field-initializers)
  target_link_libraries(${target} PRIVATE "${folder}/archive.a" sweepcheck::harness Threads::Threads)
endfunction()

sweepcheck_bundle_worker(go ${c_sources})
link_go_archive(worker-go)

# For scripts/tools/long/go.sh: workers that are built wrongly. The script writes their runtime files.
function(add_test_worker name)
  add_executable(${name} EXCLUDE_FROM_ALL ${c_sources})
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  link_go_archive(${name} ${ARGN})
endfunction()
add_test_worker(go-raw-optimized -DOPTIMIZED_FLAGS=-wb=false)
add_test_worker(go-raw-unoptimized -DUNOPTIMIZED_FLAGS=-wb=false)
add_test_worker(go-raw-both -DOPTIMIZED_FLAGS=-wb=false -DUNOPTIMIZED_FLAGS=-wb=false)
add_test_worker(go-raw-bulk "-DRUNTIME_FILES=${CMAKE_CURRENT_BINARY_DIR}/mbitmap.go")
add_test_worker(go-wrong-tier -DOPTIMIZED_FLAGS=-N)
add_test_worker(go-misfit "-DRUNTIME_FILES=${CMAKE_CURRENT_BINARY_DIR}/misfit.go")
