# The refgc-faulty libraries, built from a copy of refgc in which plant.cmake plants the faults.
set(copy ${CMAKE_CURRENT_BINARY_DIR}/copy)
file(GLOB records CONFIGURE_DEPENDS *.faults)
file(GLOB_RECURSE originals CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/include/*.h ${PROJECT_SOURCE_DIR}/src/*.[ch])
list(TRANSFORM originals PREPEND ${copy}/ OUTPUT_VARIABLE copies)
list(TRANSFORM originals PREPEND ${PROJECT_SOURCE_DIR}/)

add_custom_command(OUTPUT ${copy}/fault_table.inc ${copies}
  COMMAND ${CMAKE_COMMAND} -Dsource=${PROJECT_SOURCE_DIR} -Drecords=${CMAKE_CURRENT_SOURCE_DIR}
          -Dcopy=${copy} -P ${CMAKE_CURRENT_SOURCE_DIR}/plant.cmake
  DEPENDS plant.cmake ${records} ${originals}
  COMMENT "Planting faults in a copy of refgc" VERBATIM)
add_custom_target(refgc-faulty-sources DEPENDS ${copy}/fault_table.inc)

# A mistake may well leave a variable or a function unused, and its lines are not indented.
set_property(DIRECTORY APPEND PROPERTY COMPILE_OPTIONS
             -Wno-unused -Wno-unused-parameter -Wno-misleading-indentation)
include_directories(. ${copy} ${copy}/src)

# The checks start off in every type of build: it is for the suite under test to find the fault.
refgc_add_core(refgc-faulty-core ${copy} OFF)
target_sources(refgc-faulty-core PRIVATE select.c)
target_include_directories(refgc-faulty-core PRIVATE include)
set_target_properties(refgc-faulty-core PROPERTIES EXCLUDE_FROM_ALL ON)
add_dependencies(refgc-faulty-core refgc-faulty-sources)

set(libraries refgc-faulty refgc-faulty-card refgc-faulty-field)
set(barriers object card field)
foreach(library barrier IN ZIP_LISTS libraries barriers)
  refgc_add_library(${library} ${barrier} refgc-faulty-core EXCLUDE_FROM_ALL)
  target_include_directories(${library} INTERFACE include)
  add_dependencies(${library} refgc-faulty-sources)
endforeach()
