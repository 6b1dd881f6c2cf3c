set(SWEEPCHECK_MONO_PREFIX "" CACHE PATH "A Mono (6 or later) to test in place of the system's")

set(where)
if(SWEEPCHECK_MONO_PREFIX)
  set(where PATHS "${SWEEPCHECK_MONO_PREFIX}" NO_DEFAULT_PATH REQUIRED)
endif()
find_path(mono_include mono/jit/jit.h ${where} PATH_SUFFIXES mono-2.0 include/mono-2.0 NO_CACHE)
find_library(mono_library monosgen-2.0 ${where} PATH_SUFFIXES lib NO_CACHE)
find_path(mono_root lib/mono/4.5/mscorlib.dll PATHS ${CMAKE_SYSTEM_PREFIX_PATH} NO_CACHE)
if(SWEEPCHECK_MONO_PREFIX)
  set(mono_root "${SWEEPCHECK_MONO_PREFIX}")
endif()
find_path(UTHASH_INCLUDE_DIR uthash.h)
if(NOT (mono_include AND mono_library AND mono_root AND UTHASH_INCLUDE_DIR))
  sweepcheck_absent_worker(mono
    "libmonosgen-2.0-dev libmono-2.0-dev libmono-corlib4.5-dll uthash-dev")
  return()
endif()

sweepcheck_bundle_worker(mono
  adapter.c corlib.c paths.c roots.c shapes.c threads.c tuples.c watch.c
  ../support/addresses.c ../support/holds.c ../support/no_leak_check.c)
target_include_directories(worker-mono SYSTEM PRIVATE "${mono_include}" "${UTHASH_INCLUDE_DIR}")
target_compile_definitions(worker-mono PRIVATE SGEN_PREFIX="${mono_root}")
target_link_libraries(worker-mono PRIVATE "${mono_library}")
sweepcheck_native_workloads(worker-mono native.h)
