# The libraries that `sweepcheck audit` preloads. It looks for them in ../lib/sweepcheck/audit,
# relative to itself, as NAME.so for each runtime.
set(audit_dir "${PROJECT_BINARY_DIR}/lib/sweepcheck/audit")

# They go into other people's programs, which have no sanitizer's runtime and names of their own.
add_compile_options(-fno-sanitize=all -fvisibility=hidden)
add_link_options(-fno-sanitize=all)

add_library(sweepcheck-audit-records STATIC records.c)
set_target_properties(sweepcheck-audit-records PROPERTIES POSITION_INDEPENDENT_CODE ON)

# sweepcheck_bundle_audit(NAME SOURCE...) defines the target audit-NAME. Its symbols are hidden
# unless they are marked otherwise.
function(sweepcheck_bundle_audit name)
  add_library(audit-${name} MODULE ${ARGN})
  target_link_libraries(audit-${name} PRIVATE sweepcheck-audit-records)
  set_target_properties(audit-${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "${audit_dir}")
  install(TARGETS audit-${name} DESTINATION lib/sweepcheck/audit)
  add_dependencies(sweepcheck audit-${name})
endfunction()

file(GLOB runtimes CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(listfile IN LISTS runtimes)
  cmake_path(GET listfile PARENT_PATH folder)
  if(NOT SWEEPCHECK_ADAPTERS STREQUAL "none")
    add_subdirectory("${folder}")
  endif()
endforeach()
