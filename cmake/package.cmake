# `cpack` in the build folder makes a .deb and a tarball.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The sweepcheck authors")
set(CPACK_PACKAGE_FILE_NAME "sweepcheck-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_DESCRIPTION "It checks a collector for premature and missed sweeps through a \
small adapter,\nand measures its time and memory.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3, python3-jinja2")
if(TARGET worker-mono)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libmono-corlib4.5-dll)
endif()

# PCL is GPL. If this build links it, what is packaged is a second build that differs only in that.
if(SWEEPCHECK_PCL AND SWEEPCHECK_PCL_LIBRARY)
  get_cmake_property(settings CACHE_VARIABLES)
  list(FILTER settings INCLUDE REGEX
       "^SWEEPCHECK_(.*ADAPTERS|.*_PREFIX)$|^CMAKE_(BUILD_TYPE|C_COMPILER|C_FLAGS|INSTALL_PREFIX)$")
  foreach(name IN LISTS settings)
    string(APPEND cache "set(${name} [=[${${name}}]=] CACHE STRING \"\" FORCE)\n")
  endforeach()
  set(CPACK_SWEEPCHECK_BUILD "${PROJECT_BINARY_DIR}/without-pcl")
  set(CPACK_SWEEPCHECK_SOURCE "${PROJECT_SOURCE_DIR}")
  file(WRITE "${CPACK_SWEEPCHECK_BUILD}/settings.cmake" "${cache}")
  set(CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_SWEEPCHECK_BUILD}" sweepcheck ALL /)
  set(CPACK_INSTALL_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/package-without-pcl.cmake")
endif()

# By default CPack would also offer a source package of everything in the folder, builds included.
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")
include(CPack)
