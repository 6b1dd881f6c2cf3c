set(SWEEPCHECK_HOTSPOT_PREFIX "" CACHE PATH "A JDK (17 or later) to test in place of the system's")

if(SWEEPCHECK_HOTSPOT_PREFIX)
  set(homes "${SWEEPCHECK_HOTSPOT_PREFIX}" "${SWEEPCHECK_HOTSPOT_PREFIX}/lib/jvm")
else()
  file(GLOB unpacked "${PROJECT_BINARY_DIR}/runtimes/hotspot/usr/lib/jvm/*")
  file(GLOB debians /usr/lib/jvm/java-*-openjdk-*)
  set(homes ${unpacked} /usr/lib/jvm/default-java ${debians} $ENV{JAVA_HOME})
endif()
set(jdk)
foreach(home IN LISTS homes)
  if(EXISTS "${home}/release" AND EXISTS "${home}/bin/javac" AND EXISTS "${home}/include/jni.h"
     AND EXISTS "${home}/lib/server/libjvm.so")
    file(STRINGS "${home}/release" release REGEX "^JAVA_VERSION=")
    string(REGEX MATCH "[0-9]+" release "${release}")
    if(release GREATER_EQUAL 17)
      set(jdk "${home}")
      break()
    endif()
  endif()
endforeach()
if(NOT jdk AND SWEEPCHECK_HOTSPOT_PREFIX)
  message(FATAL_ERROR "SWEEPCHECK_HOTSPOT_PREFIX has no JDK 17 or later with HotSpot's server VM: "
                      "${SWEEPCHECK_HOTSPOT_PREFIX}")
elseif(NOT jdk)
  sweepcheck_absent_worker(hotspot)
  return()
endif()

# The classes are compiled as a part of java.base, since they use its internals.
file(GLOB_RECURSE java_sources CONFIGURE_DEPENDS java/*.java)
file(GLOB benchmarks CONFIGURE_DEPENDS benchmarks/*.java)
set(classes "${CMAKE_CURRENT_BINARY_DIR}/classes")
add_custom_command(OUTPUT class_files.c
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${classes}"
  COMMAND "${jdk}/bin/javac" -J-XX:-UsePerfData -J-XX:TieredStopAtLevel=1 -Xlint:all
          $<$<BOOL:${SWEEPCHECK_WERROR}>:-Werror> -d "${classes}"
          --patch-module "java.base=${CMAKE_CURRENT_SOURCE_DIR}/java" ${java_sources}
  COMMAND "${jdk}/bin/javac" -J-XX:-UsePerfData -J-XX:TieredStopAtLevel=1 -Xlint:all
          $<$<BOOL:${SWEEPCHECK_WERROR}>:-Werror> -d "${classes}" ${benchmarks}
  COMMAND "${CMAKE_COMMAND}" "-DCLASSES=${classes}" -DOUTPUT=class_files.c
          -P "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake"
  DEPENDS ${java_sources} ${benchmarks} embed.cmake "${jdk}/release"
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(hotspot-adapter OBJECT
  adapter.c collections.c finalizers.c flags.c frames.c jvm.c log.c paths.c raw.c registers.c
  shapes.c tiers.c class_files.c ../support/no_leak_check.c)
target_include_directories(hotspot-adapter SYSTEM PUBLIC "${jdk}/include" "${jdk}/include/linux")
target_compile_definitions(hotspot-adapter PUBLIC HOTSPOT_RELEASE=${release})
target_link_libraries(hotspot-adapter PUBLIC "${jdk}/lib/server/libjvm.so")

target_sources(hotspot-adapter PRIVATE benchmarks/port.c)

sweepcheck_bundle_worker(hotspot)
target_link_libraries(worker-hotspot PRIVATE hotspot-adapter)

# For the long check only, and not installed.
add_executable(hotspot-sabotaged sabotage/sabotage.c)
target_link_libraries(hotspot-sabotaged PRIVATE hotspot-adapter sweepcheck::harness)
target_link_options(hotspot-sabotaged PRIVATE -Wl,--wrap=jvm_compile,--wrap=sc_serve_version)
set_target_properties(hotspot-sabotaged PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
