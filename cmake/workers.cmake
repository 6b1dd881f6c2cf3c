# The collectors that ship with sweepcheck. The command looks for them in ../libexec/sweepcheck,
# relative to itself: NAME is a worker, NAME.known-failures its list, NAME.absent a missing one,
# and NAME.on-request says that it runs only when it is named.
set(SWEEPCHECK_WORKER_DIR "${PROJECT_BINARY_DIR}/libexec/sweepcheck")
include("${CMAKE_CURRENT_LIST_DIR}/../harness/workloads/native.cmake")

# sweepcheck_bundle_worker(NAME SOURCE...) defines the target worker-NAME. The adapter's folder
# may hold a known-failures.txt.
function(sweepcheck_bundle_worker name)
  add_executable(worker-${name} ${ARGN})
  target_link_libraries(worker-${name} PRIVATE sweepcheck::harness)
  sweepcheck_sanitize_if_asked(worker-${name})
  set_target_properties(worker-${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${SWEEPCHECK_WORKER_DIR}"
    INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS worker-${name} DESTINATION libexec/sweepcheck)
  file(REMOVE "${SWEEPCHECK_WORKER_DIR}/${name}.absent")
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/known-failures.txt")
    set(list "${SWEEPCHECK_WORKER_DIR}/${name}.known-failures")
    configure_file(known-failures.txt "${list}" COPYONLY)
    install(FILES "${list}" DESTINATION libexec/sweepcheck)
  endif()
endfunction()

# sweepcheck_bundle_experiment(NAME SCRIPT) adds a variant to one of `sweepcheck experiment`'s. The
# script is called EXPERIMENT.VARIANT.EXTENSION, and prints its result as a benchmark does.
function(sweepcheck_bundle_experiment name script)
  cmake_path(GET script STEM LAST_ONLY stem)
  configure_file("${script}" "${SWEEPCHECK_WORKER_DIR}/${name}.${stem}" COPYONLY)
  install(PROGRAMS "${SWEEPCHECK_WORKER_DIR}/${name}.${stem}" DESTINATION libexec/sweepcheck)
endfunction()
