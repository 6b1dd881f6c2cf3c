# Builds FOLDER/archive.a and its header: cmake -DGO=... -DCC=... -DFOLDER=...
# -DCACHE_FOLDER=... -P archive.cmake. For tests, OPTIMIZED_FLAGS and UNOPTIMIZED_FLAGS are more flags
# for the compiler of one tier, and RUNTIME_FILES replace their namesakes in package runtime.
cmake_minimum_required(VERSION 3.21)

# The releases on which the overlay has been tested. On another it might compile and yet mislead.
set(fitting_releases 1.19 1.24 1.26)

set(source "${CMAKE_CURRENT_LIST_DIR}")
set(module "${FOLDER}/module")
foreach(setting CGO_ENABLED=1 "CC=${CC}" "GOCACHE=${CACHE_FOLDER}" "GOPATH=${FOLDER}/path" GOENV=off
                GOFLAGS=-buildvcs=false GOPROXY=off GOTOOLCHAIN=local GOWORK=off GO111MODULE=on)
  string(REGEX MATCH "^([^=]+)=(.*)" setting "${setting}")
  set(ENV{${CMAKE_MATCH_1}} "${CMAKE_MATCH_2}")
endforeach()
unset(ENV{GOROOT})

function(ask_go variable name)
  execute_process(COMMAND "${GO}" env ${name} OUTPUT_VARIABLE value
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${value}" PARENT_SCOPE)
endfunction()
ask_go(root GOROOT)
ask_go(version GOVERSION)
string(REGEX MATCH "[0-9]+\\.[0-9]+" release "${version}")
if(release VERSION_LESS 1.19)
  message(FATAL_ERROR "The go worker needs Go 1.19 or later, and ${GO} is '${version}'")
endif()

# Go's cache notices a changed header only if it is in the package's own folder.
file(REMOVE_RECURSE "${module}")
file(COPY "${source}/module/" "${source}/bridge.h" DESTINATION "${module}" PATTERN paths EXCLUDE)
file(COPY "${source}/benchmarks" DESTINATION "${module}")
file(COPY "${source}/../../include/sweepcheck/adapter.h" DESTINATION "${module}/sweepcheck")
file(SHA1 "${module}/sweepcheck/adapter.h" header_hash)
file(APPEND "${module}/bridge.h" "/* ${header_hash} */\n")
foreach(tier optimized unoptimized)
  file(COPY "${source}/module/paths/" DESTINATION "${module}/${tier}")
endforeach()
file(WRITE "${module}/go.mod" "module sweepcheck\n\ngo ${release}\n")
set(entries)
foreach(file "${source}/overlay/sweepcheck.go" ${RUNTIME_FILES})
  cmake_path(GET file FILENAME name)
  list(APPEND entries "\"${root}/src/runtime/${name}\": \"${file}\"")
endforeach()
list(JOIN entries ", " entries)
file(WRITE "${FOLDER}/overlay.json" "{\"Replace\": {${entries}}}\n")

function(build_archive)
  execute_process(
    COMMAND "${GO}" build -buildmode=c-archive -trimpath ${ARGN}
            "-gcflags=sweepcheck/optimized=${OPTIMIZED_FLAGS}"
            "-gcflags=sweepcheck/unoptimized=-N -l ${UNOPTIMIZED_FLAGS}" -o "${FOLDER}/archive.a"
    WORKING_DIRECTORY "${module}" RESULT_VARIABLE failed)
  set(failed "${failed}" PARENT_SCOPE)
endfunction()

set(failed TRUE)
if(release IN_LIST fitting_releases)
  build_archive(-tags=overlay "-overlay=${FOLDER}/overlay.json")
endif()
if(failed)
  message(NOTICE "The overlay is not known to fit the runtime of ${version}, so the go worker will "
                 "not step the marker, see objects die or test finalizers.")
  build_archive()
endif()
if(failed)
  message(FATAL_ERROR "${GO} cannot build the go worker's archive")
endif()
file(TOUCH "${FOLDER}/archive.a" "${FOLDER}/archive.h")
