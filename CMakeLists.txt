cmake_minimum_required(VERSION 3.21)
project(sweepcheck VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A conformance suite and benchmark harness for garbage collectors")

include(cmake/platform.cmake)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  option(BUILD_TESTING "Build the tests, which need Criterion" OFF)
  enable_testing()
else()
  # Inside another project, build only what that project uses, and add nothing to its installation.
  set(BUILD_TESTING OFF)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
  set(default_adapters none)
endif()

option(SWEEPCHECK_SANITIZE "Build with ASan and UBSan" OFF)
option(SWEEPCHECK_WERROR "Treat warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
add_compile_options(-Wall -Wextra $<$<BOOL:${SWEEPCHECK_WERROR}>:-Werror>
                    "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
if(SWEEPCHECK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
include(cmake/workers.cmake)
include(cmake/adapters.cmake)
include(cmake/sweepcheck-add-worker.cmake)

add_subdirectory(reference)
add_subdirectory(cases)
add_subdirectory(harness)

add_executable(sweepcheck::sweepcheck ALIAS sweepcheck)
include(cmake/install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()
