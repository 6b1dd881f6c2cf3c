# Every worker can run every workload through its adapter's registers. Those in programs/ are
# compiled once more for each adapter that has a native.h: see native.cmake. Those in ports/ drive
# the same work in a runtime's own language, and plans/ has what the two must agree on.
sweepcheck_sources(sources ${CMAKE_CURRENT_SOURCE_DIR} programs programs/* adapter_programs ports)
list(FILTER sources EXCLUDE REGEX "/(catalog|pauses)\\.c$")
target_sources(sweepcheck-worker PRIVATE ${sources})
target_sources(sweepcheck-common PRIVATE catalog.c pauses.c)
