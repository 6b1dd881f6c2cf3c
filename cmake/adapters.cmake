# Which folders of harness/adapters are built. A folder's needs.txt has up to three lines, which
# scripts/run also reads:
#   runtime PACKAGE...   Debian's packages of the collector
#   tools PACKAGE...     those that the worker needs with any build of it
#   on-request           it is built, run and tested only when it is named
set(SWEEPCHECK_ADAPTERS "${default_adapters}" CACHE STRING
    "The folders of harness/adapters to build, or none; empty for all that need no request")
set(SWEEPCHECK_EXTRA_ADAPTERS "" CACHE STRING "More to build, of those that come on request")
set(SWEEPCHECK_ADAPTER_DIR "${PROJECT_SOURCE_DIR}/harness/adapters")

function(sweepcheck_needs variable name pattern)
  set(lines "")
  if(EXISTS "${SWEEPCHECK_ADAPTER_DIR}/${name}/needs.txt")
    file(STRINGS "${SWEEPCHECK_ADAPTER_DIR}/${name}/needs.txt" lines REGEX "${pattern}")
  endif()
  set(${variable} "${lines}" PARENT_SCOPE)
endfunction()

function(sweepcheck_add_adapters)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE "${SWEEPCHECK_ADAPTER_DIR}"
       "${SWEEPCHECK_ADAPTER_DIR}/*/CMakeLists.txt")
  list(TRANSFORM names REPLACE "/.*" "")
  foreach(name IN LISTS SWEEPCHECK_EXTRA_ADAPTERS)
    if(NOT name IN_LIST names)
      message(FATAL_ERROR "SWEEPCHECK_EXTRA_ADAPTERS: there is no harness/adapters/${name}")
    endif()
  endforeach()
  foreach(name IN LISTS names)
    string(TOUPPER "SWEEPCHECK_${name}_PREFIX" prefix)
    sweepcheck_needs(is_on_request ${name} "^on-request$")
    if(name IN_LIST SWEEPCHECK_ADAPTERS OR name IN_LIST SWEEPCHECK_EXTRA_ADAPTERS
       OR (NOT SWEEPCHECK_ADAPTERS AND (NOT is_on_request OR ${prefix})))
      add_subdirectory("${SWEEPCHECK_ADAPTER_DIR}/${name}")
    elseif(is_on_request AND NOT SWEEPCHECK_ADAPTERS STREQUAL "none")
      sweepcheck_note_absence(${name})
    else()
      continue()
    endif()
    if(is_on_request)
      file(WRITE "${SWEEPCHECK_WORKER_DIR}/${name}.on-request" "")
      install(FILES "${SWEEPCHECK_WORKER_DIR}/${name}.on-request" DESTINATION libexec/sweepcheck)
    endif()
  endforeach()
endfunction()

function(sweepcheck_note_absence name)
  sweepcheck_needs(packages ${name} "^(runtime|tools) ")
  list(TRANSFORM packages REPLACE "^[a-z]+ (.*)" "\\1")
  list(JOIN packages " " packages)
  file(REMOVE "${SWEEPCHECK_WORKER_DIR}/${name}")
  file(WRITE "${SWEEPCHECK_WORKER_DIR}/${name}.absent" "${packages}\n")
  install(FILES "${SWEEPCHECK_WORKER_DIR}/${name}.absent" DESTINATION libexec/sweepcheck)
  set(packages "${packages}" PARENT_SCOPE)
endfunction()

# An adapter calls this if it does not find its collector.
function(sweepcheck_absent_worker name)
  sweepcheck_note_absence(${name})
  message(STATUS "No ${name} worker: it needs ${packages}")
endfunction()
