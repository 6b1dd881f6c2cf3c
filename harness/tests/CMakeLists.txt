pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
find_program(SWEEPCHECK_PYTHON python3 HINTS /usr/bin REQUIRED)

# Each unit/NAME.c is a Criterion program over the harness's and the command's internals.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
if(NOT TARGET worker-refgc)
  list(FILTER unit_tests EXCLUDE REGEX "/parsers\\.c$")
endif()
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  add_executable(test-${name} "${source}")
  target_link_libraries(test-${name} PRIVATE PkgConfig::CRITERION sweepcheck-cli)
  add_test(NAME unit/${name} COMMAND test-${name})
  set_tests_properties(unit/${name} PROPERTIES LABELS unit TIMEOUT 300)
endforeach()

# Each mocks/NAME.c is an adapter, built as BUILD/mocks/NAME.
file(GLOB mocks CONFIGURE_DEPENDS mocks/*.c)
foreach(source IN LISTS mocks)
  cmake_path(GET source STEM name)
  add_executable(mock-${name} "${source}")
  target_link_libraries(mock-${name} PRIVATE sweepcheck::harness)
  set_target_properties(mock-${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/mocks")
endforeach()
sweepcheck_native_workloads(mock-copying mocks/copying_native.h)

# The parsers' fuzz targets, for unit/parsers.c and for scripts/tools/long/parsers.sh.
if(TARGET worker-refgc)
  add_library(fuzz-targets STATIC fuzz/parsers.c)
  target_link_libraries(fuzz-targets PUBLIC sweepcheck-cli)
  # A sanitizer's start-up would be most of each try.
  add_executable(forger fuzz/forger.c)
  target_compile_options(forger PRIVATE -fno-sanitize=all)
  target_link_options(forger PRIVATE -fno-sanitize=all)
  target_compile_definitions(fuzz-targets PRIVATE REFGC="$<TARGET_FILE:worker-refgc>"
                                                  FORGER="$<TARGET_FILE:forger>")
  add_dependencies(fuzz-targets worker-refgc forger)
  target_link_libraries(test-parsers PRIVATE fuzz-targets)
  add_executable(fuzz-parsers EXCLUDE_FROM_ALL fuzz/libfuzzer.c)
  target_link_libraries(fuzz-parsers PRIVATE fuzz-targets -fsanitize=fuzzer)
endif()

# Each command/test_NAME.py drives the built command as a user would. An adapter that comes on
# request slows the tests only if SWEEPCHECK_ADAPTERS names it.
file(GLOB command_tests CONFIGURE_DEPENDS command/test_*.py)
foreach(source IN LISTS command_tests)
  cmake_path(GET source STEM name)
  string(REGEX REPLACE "^test_" "" subject ${name})
  sweepcheck_needs(is_on_request ${subject} "^on-request$")
  if(is_on_request AND NOT subject IN_LIST SWEEPCHECK_ADAPTERS)
    continue()
  endif()
  add_test(NAME command/${name} COMMAND "${SWEEPCHECK_PYTHON}" -B -m unittest -v ${name}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/command")
  set_tests_properties(command/${name} PROPERTIES LABELS command TIMEOUT 600
    ENVIRONMENT "SWEEPCHECK_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
