cmake_minimum_required(VERSION 3.21)
project(refgc VERSION 0.1.0 DESCRIPTION "A generational, incremental garbage collector" LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, which need Criterion" OFF)
  enable_testing()
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
  endif()
endif()
set(CMAKE_C_STANDARD 11)
add_compile_options(-Wall -Wextra)
find_package(Threads REQUIRED)
find_package(PkgConfig)

set(platform src/platform/${CMAKE_SYSTEM_PROCESSOR}.c)
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT EXISTS ${PROJECT_SOURCE_DIR}/${platform})
  message(FATAL_ERROR "refgc runs on Linux on x86_64 and aarch64, "
                      "not ${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}")
endif()
# Link-time optimisation cannot see the names that this file's assembly defines and uses.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

set(shared_sources allocate arena batch blocks buffers collect external finalize heap mark nursery objects
                   pages policy remember roots runs slot_log split stacks sweep threads types
                   unprotected verify waiters weak world check/after_marking check/between_pauses
                   check/conditions check/threads check/walk)
list(TRANSFORM shared_sources REPLACE ".+" "src/\\0.c")

# refgc_add_core(NAME ROOT CHECKS) compiles the sources under ROOT that every barrier shares.
# src/invariants.h gives the values of CHECKS.
function(refgc_add_core name root checks)
  set(sources ${shared_sources} ${platform})
  list(TRANSFORM sources PREPEND ${root}/)
  add_library(${name} OBJECT ${sources})
  target_include_directories(${name} PRIVATE ${root}/include)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE REFGC_CHECKS=CHECKS_${checks})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON REFGC_ROOT ${root})
  target_compile_options(${name} PRIVATE -fno-semantic-interposition)
endfunction()

# refgc_add_library(NAME BARRIER CORE [EXCLUDE_FROM_ALL]) joins a core and a barrier.
function(refgc_add_library name barrier core)
  get_target_property(root ${core} REFGC_ROOT)
  string(TOUPPER ${barrier} upper_barrier)
  string(REGEX REPLACE "object|field" "log" records ${barrier})
  add_library(${name} STATIC ${ARGN} ${root}/src/barrier/${barrier}.c
              ${root}/src/check/${records}_records.c $<TARGET_OBJECTS:${core}>)
  add_library(refgc::${name} ALIAS ${name})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${root}/include>
                                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_definitions(${name} PUBLIC REFGC_BARRIER_${upper_barrier}
                                     PRIVATE $<TARGET_PROPERTY:${core},COMPILE_DEFINITIONS>)
  target_link_libraries(${name} PRIVATE Threads::Threads)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

refgc_add_core(refgc-core ${PROJECT_SOURCE_DIR} $<IF:$<CONFIG:Debug>,ON,ABSENT>)
add_subdirectory(faults)

# Relative paths let the pkg-config files follow `cmake --install --prefix`.
set(pkgconfig_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pkgconfig_to_include ${pkgconfig_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

set(libraries refgc refgc-card refgc-field refgc-nongen)
set(barriers object card field none)
foreach(library barrier IN ZIP_LISTS libraries barriers)
  refgc_add_library(${library} ${barrier} refgc-core)
  string(TOUPPER ${barrier} upper_barrier)
  configure_file(cmake/refgc.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
          COMPONENT refgc)
endforeach()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/refgc)
write_basic_package_version_file(refgc-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS ${libraries} EXPORT refgc-targets ARCHIVE COMPONENT refgc)
install(EXPORT refgc-targets NAMESPACE refgc:: DESTINATION ${package_dir} COMPONENT refgc)
install(FILES cmake/refgc-config.cmake ${PROJECT_BINARY_DIR}/refgc-config-version.cmake
        DESTINATION ${package_dir} COMPONENT refgc)
install(DIRECTORY include/refgc TYPE INCLUDE COMPONENT refgc)

add_executable(refgc-example examples/lists.c)
target_link_libraries(refgc-example PRIVATE refgc::refgc)
add_subdirectory(benchmarks)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
