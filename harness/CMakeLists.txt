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

file(GLOB parts CONFIGURE_DEPENDS supervisor/CMakeLists.txt workloads/CMakeLists.txt)
file(GLOB adapters CONFIGURE_DEPENDS adapters/*/CMakeLists.txt)
foreach(listfile IN LISTS parts adapters)
  cmake_path(GET listfile PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  if(listfile IN_LIST parts OR NOT SWEEPCHECK_ADAPTERS OR name IN_LIST SWEEPCHECK_ADAPTERS)
    add_subdirectory("${folder}")
  endif()
endforeach()
add_subdirectory(audit)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
