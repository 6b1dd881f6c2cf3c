# What a project outside this tree uses. The build folder is laid out like an installation, so that
# either can be the prefix. The layout is fixed: the command finds its files relative to itself.
include(CMakePackageConfigHelpers)

set_target_properties(sweepcheck-harness PROPERTIES EXPORT_NAME harness)
set_target_properties(sweepcheck-cases sweepcheck-worker PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
install(TARGETS sweepcheck EXPORT sweepcheck-targets DESTINATION bin)
install(TARGETS sweepcheck-harness sweepcheck-cases sweepcheck-worker
        EXPORT sweepcheck-targets DESTINATION lib)
install(DIRECTORY harness/include/sweepcheck DESTINATION include)

set(package lib/cmake/sweepcheck)
foreach(name config add-worker add-tests)
  configure_file(cmake/sweepcheck-${name}.cmake ${package}/sweepcheck-${name}.cmake COPYONLY)
endforeach()
write_basic_package_version_file(${package}/sweepcheck-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
export(EXPORT sweepcheck-targets NAMESPACE sweepcheck:: FILE ${package}/sweepcheck-targets.cmake)
install(DIRECTORY "${PROJECT_BINARY_DIR}/${package}/" DESTINATION ${package}
        PATTERN sweepcheck-targets* EXCLUDE)
install(EXPORT sweepcheck-targets NAMESPACE sweepcheck:: DESTINATION ${package})

string(REPLACE " " "\\ " include_dir "${PROJECT_SOURCE_DIR}/harness/include")
configure_file(cmake/sweepcheck.pc.in lib/pkgconfig/sweepcheck.pc @ONLY)
set(include_dir "\${pcfiledir}/../../include")
configure_file(cmake/sweepcheck.pc.in installed.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/installed.pc" DESTINATION lib/pkgconfig RENAME sweepcheck.pc)

# What `init` copies, and the workloads that are compiled against an adapter's native header.
file(GLOB_RECURSE shared CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/harness"
     harness/starter/* harness/workloads/*.h harness/workloads/programs/*.c
     harness/workloads/native.cmake harness/base/*.h)
foreach(name IN LISTS shared)
  cmake_path(GET name PARENT_PATH folder)
  configure_file(harness/${name} share/sweepcheck/${name} COPYONLY)
  install(FILES harness/${name} DESTINATION share/sweepcheck/${folder})
endforeach()

install(FILES LICENSE DESTINATION share/doc/sweepcheck RENAME copyright)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/sweepcheck OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/sweepcheck)

if(NOT CMAKE_CROSSCOMPILING)
  set(page "${PROJECT_BINARY_DIR}/share/man/man1/sweepcheck.1")
  add_custom_command(OUTPUT "${page}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-Dsweepcheck=$<TARGET_FILE:sweepcheck>" "-Dpage=${page}"
            -Dversion=${PROJECT_VERSION} -P "${PROJECT_SOURCE_DIR}/cmake/man-page.cmake"
    DEPENDS sweepcheck cmake/man-page.cmake cmake/sweepcheck.1.in)
  add_custom_target(sweepcheck-man-page ALL DEPENDS "${page}")
  install(FILES "${page}" DESTINATION share/man/man1)
endif()
