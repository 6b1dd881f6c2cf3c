find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

sweepcheck_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}/*")
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(sweepcheck-cli STATIC ${sources} $<TARGET_OBJECTS:sweepcheck-common>)
target_link_libraries(sweepcheck-cli PUBLIC PkgConfig::JANSSON Threads::Threads m)
target_compile_definitions(sweepcheck-cli PUBLIC SWEEPCHECK_VERSION="${PROJECT_VERSION}")

add_executable(sweepcheck commands/main.c)
target_link_libraries(sweepcheck PRIVATE sweepcheck-cli)
set_target_properties(sweepcheck PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
include("${PROJECT_SOURCE_DIR}/cmake/report.cmake")
