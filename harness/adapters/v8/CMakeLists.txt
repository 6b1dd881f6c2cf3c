set(SWEEPCHECK_V8_PREFIX "" CACHE PATH "A Node.js (18 or later) with libnode, whose V8 to test")

set(unpacked "${PROJECT_BINARY_DIR}/runtimes/v8/usr")
if(SWEEPCHECK_V8_PREFIX)
  set(where PATHS "${SWEEPCHECK_V8_PREFIX}" NO_DEFAULT_PATH)
elseif(EXISTS "${unpacked}")
  set(where PATHS "${unpacked}" NO_DEFAULT_PATH)
else()
  set(where)
endif()
# Node.js's own installation has no libnode.so, only libnode.so.NUMBER.
find_path(v8_include v8-isolate.h ${where} PATH_SUFFIXES include/node node NO_CACHE)
if(v8_include AND EXISTS "${v8_include}/node_version.h")
  file(STRINGS "${v8_include}/node_version.h" line REGEX "^#define NODE_MODULE_VERSION [0-9]+")
  string(REGEX MATCH "[0-9]+" number "${line}")
  find_library(v8_library NAMES libnode.so.${number} node ${where}
               PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib NO_CACHE)
endif()
if(SWEEPCHECK_V8_PREFIX AND NOT v8_library)
  message(FATAL_ERROR "SWEEPCHECK_V8_PREFIX (${SWEEPCHECK_V8_PREFIX}) lacks include/node or "
                      "lib/libnode.so: it needs a Node.js that was configured with --shared")
endif()
include(CheckLanguage)
if(v8_library)
  check_language(CXX)
endif()
if(NOT (v8_library AND CMAKE_CXX_COMPILER))
  unset(CMAKE_CXX_COMPILER CACHE) # so that one which is installed later is found
  sweepcheck_absent_worker(v8)
  return()
endif()
enable_language(CXX)

set(scripts "${CMAKE_CURRENT_SOURCE_DIR}/shapes.js" "${CMAKE_CURRENT_SOURCE_DIR}/tiers.js")
set_source_files_properties(scripts.c PROPERTIES OBJECT_DEPENDS "${scripts}"
                            COMPILE_DEFINITIONS "SCRIPTS=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
add_library(v8-adapter OBJECT
  calls.cc catalog.c collection.cc engine.cc natives.cc raw.cc scripts.c)
sweepcheck_bundle_worker(v8 main.cc ../support/no_leak_check.c)
target_link_libraries(worker-v8 PRIVATE v8-adapter)
if(EXISTS "${unpacked}" AND NOT SWEEPCHECK_V8_PREFIX) # CMake leaves out a folder of the build's
  cmake_path(GET v8_library PARENT_PATH folder)
  set_target_properties(worker-v8 PROPERTIES INSTALL_RPATH "${folder}")
endif()

target_compile_features(v8-adapter PUBLIC cxx_std_20)
# V8 is built without RTTI.
target_compile_options(v8-adapter PUBLIC
  $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti> -Wno-missing-field-initializers)
target_include_directories(v8-adapter SYSTEM PUBLIC "${v8_include}")
target_link_libraries(v8-adapter PUBLIC "${v8_library}")
# libnode's own libraries lie beside it. Only the older kind of run path reaches those.
target_link_options(v8-adapter PUBLIC LINKER:--disable-new-dtags LINKER:--allow-shlib-undefined)
include(benchmarks/port.cmake)
