find_package(PkgConfig REQUIRED)
pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

function(refgc_add_tests library has_checks)
  add_executable(${library}-tests support.c ${ARGN})
  target_compile_definitions(${library}-tests PRIVATE _GNU_SOURCE HAS_CHECKS=${has_checks})
  target_link_libraries(${library}-tests PRIVATE ${library} PkgConfig::criterion Threads::Threads)
  add_test(NAME ${library} COMMAND ${library}-tests --jobs 1)
  set_tests_properties(${library} PROPERTIES TIMEOUT 300)
endfunction()

function(refgc_add_stress_test library)
  add_executable(${library}-threads-stress threads_stress.c)
  target_link_libraries(${library}-threads-stress PRIVATE ${library} Threads::Threads)
  add_test(NAME ${library}-threads-stress COMMAND ${library}-threads-stress)
  set_tests_properties(${library}-threads-stress PROPERTIES TIMEOUT 300)
endfunction()

set(tests external.c generations.c heap.c incremental.c invariants.c sizing.c stacks.c stress.c
          threads.c verify.c weak.c)
foreach(library IN LISTS libraries)
  refgc_add_tests(${library} $<CONFIG:Debug> ${tests})
  refgc_add_stress_test(${library})
endforeach()

# The same tests with the invariants checked. In a debug build those above already are.
if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  refgc_add_core(refgc-checked-core ${PROJECT_SOURCE_DIR} ON)
  foreach(library barrier IN ZIP_LISTS libraries barriers)
    refgc_add_library(${library}-checked ${barrier} refgc-checked-core)
    refgc_add_tests(${library}-checked 1 ${tests})
    refgc_add_stress_test(${library}-checked)
  endforeach()
endif()

foreach(library refgc-faulty refgc-faulty-card refgc-faulty-field)
  refgc_add_tests(${library} 0 faults.c)
endforeach()

add_test(NAME refgc-example COMMAND refgc-example)
add_test(NAME refgc-minor-cost COMMAND refgc-minor-cost) # that it runs, whatever its times
add_test(NAME refgc-install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR})
get_directory_property(options COMPILE_OPTIONS)
list(JOIN options " " options)
set_tests_properties(refgc-install PROPERTIES
                     ENVIRONMENT "CC=${CMAKE_C_COMPILER};CFLAGS=${CMAKE_C_FLAGS} ${options}")
add_test(NAME refgc-planting COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/planting.sh)
set_tests_properties(refgc-planting PROPERTIES ENVIRONMENT CC=${CMAKE_C_COMPILER})
