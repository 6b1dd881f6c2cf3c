set(SWEEPCHECK_RUBY_PREFIX "" CACHE PATH "A Ruby (3.1 or later) to test in place of the system's")

find_package(PkgConfig)
find_path(UTHASH_INCLUDE_DIR uthash.h)
set(module ruby)
if(SWEEPCHECK_RUBY_PREFIX)
  file(GLOB module "${SWEEPCHECK_RUBY_PREFIX}/lib*/pkgconfig/ruby-*.pc")
  if(NOT module)
    message(FATAL_ERROR "SWEEPCHECK_RUBY_PREFIX: no lib/pkgconfig/ruby-*.pc in ${SWEEPCHECK_RUBY_PREFIX}")
  endif()
  list(GET module -1 module)
endif()
if(PKG_CONFIG_FOUND)
  pkg_check_modules(RUBY QUIET ${module})
endif()
if(NOT RUBY_FOUND OR NOT UTHASH_INCLUDE_DIR)
  sweepcheck_absent_worker(ruby "ruby-dev uthash-dev pkgconf")
  return()
endif()

sweepcheck_bundle_worker(ruby
  adapter.c brakes.c collection.c data.c paths.c registers.c shapes.c stacks.c
  ../support/addresses.c ../support/holds.c)
target_include_directories(worker-ruby SYSTEM PRIVATE ${RUBY_INCLUDE_DIRS} ${UTHASH_INCLUDE_DIR})
target_link_libraries(worker-ruby PRIVATE ${RUBY_LINK_LIBRARIES})
sweepcheck_native_workloads(worker-ruby native.h)

# The scripts run on the PATH's ruby, which need not be the one under a prefix.
if(NOT SWEEPCHECK_RUBY_PREFIX)
  sweepcheck_bundle_experiment(ruby experiments/external-memory.cairo.rb)
  sweepcheck_bundle_experiment(ruby experiments/unprotected.string-and-time.rb)
endif()
