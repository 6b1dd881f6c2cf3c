find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

sweepcheck_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}/*")
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
# Without libdw, an audit gives a field's offset and not its name.
pkg_check_modules(LIBDW QUIET IMPORTED_TARGET GLOBAL libdw)
if(LIBDW_FOUND)
  list(FILTER sources EXCLUDE REGEX "/audit/debug_none\\.c$")
else()
  message(STATUS "An audit will not name fields: that needs libdw-dev")
  list(FILTER sources EXCLUDE REGEX "/audit/dwarf_[a-z]+\\.c$")
endif()
add_library(sweepcheck-cli STATIC ${sources} $<TARGET_OBJECTS:sweepcheck-common>)
target_link_libraries(sweepcheck-cli PUBLIC PkgConfig::JANSSON Threads::Threads m
                      $<TARGET_NAME_IF_EXISTS:PkgConfig::LIBDW>)
target_compile_definitions(sweepcheck-cli PUBLIC SWEEPCHECK_VERSION="${PROJECT_VERSION}")

add_executable(sweepcheck commands/main.c)
target_link_libraries(sweepcheck PRIVATE sweepcheck-cli)
set_target_properties(sweepcheck PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
include("${PROJECT_SOURCE_DIR}/cmake/report.cmake")
