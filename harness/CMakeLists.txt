add_compile_definitions(_GNU_SOURCE)
include_directories(. include)

# Every source in a folder belongs to that folder's target.
function(sweepcheck_sources variable)
  list(TRANSFORM ARGN APPEND /*.c)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# What the worker and the supervisor share.
sweepcheck_sources(sources base trace model)
add_library(sweepcheck-common OBJECT ${sources})

sweepcheck_sources(sources engine sources sources/* worker)
add_library(sweepcheck-worker STATIC ${sources} ../cases/controls.c
  $<TARGET_OBJECTS:sweepcheck-common>)

# What an adapter links with. Nothing refers to a case, so the linker has to be told to keep them.
add_library(sweepcheck-harness INTERFACE)
add_library(sweepcheck::harness ALIAS sweepcheck-harness)
target_include_directories(sweepcheck-harness INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:include>)
target_link_libraries(sweepcheck-harness INTERFACE
  -Wl,--whole-archive sweepcheck-cases -Wl,--no-whole-archive sweepcheck-worker)

add_subdirectory(supervisor)
add_subdirectory(workloads)
sweepcheck_add_adapters()
add_subdirectory(audit)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
