set(SWEEPCHECK_OCAML_PREFIX "" CACHE PATH "An OCaml (4.12 or later) to test in place of the system's")

unset(SWEEPCHECK_OCAMLOPT CACHE) # search afresh, since the prefix may have changed
if(SWEEPCHECK_OCAML_PREFIX)
  find_program(SWEEPCHECK_OCAMLOPT ocamlopt
               PATHS "${SWEEPCHECK_OCAML_PREFIX}/bin" NO_DEFAULT_PATH REQUIRED)
  # A relocated installation finds its library and its assembler only through these.
  set(ocamlopt "${CMAKE_COMMAND}" -E env "OCAMLLIB=${SWEEPCHECK_OCAML_PREFIX}/lib/ocaml"
               "PATH=${SWEEPCHECK_OCAML_PREFIX}/bin:$ENV{PATH}")
else()
  find_program(SWEEPCHECK_OCAMLOPT ocamlopt)
endif()
if(NOT SWEEPCHECK_OCAMLOPT)
  sweepcheck_absent_worker(ocaml)
  return()
endif()
list(APPEND ocamlopt "${SWEEPCHECK_OCAMLOPT}")
execute_process(COMMAND ${ocamlopt} -where OUTPUT_VARIABLE library
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

# ocamlopt writes beside its source, so it gets a copy.
configure_file(holders.ml holders.ml COPYONLY)
add_custom_command(OUTPUT program.o
  COMMAND ${ocamlopt} -output-obj -o program.o holders.ml
  DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/holders.ml" "${SWEEPCHECK_OCAMLOPT}" VERBATIM)

sweepcheck_sources(sources .)
sweepcheck_bundle_worker(ocaml ${sources} program.o)
find_package(Threads REQUIRED)
target_include_directories(worker-ocaml SYSTEM PRIVATE "${library}")
# The runtime has a main() of its own, so the harness's has to come first.
target_link_libraries(worker-ocaml PRIVATE
  $<TARGET_FILE:sweepcheck-worker> "${library}/libasmrun_pic.a" m ${CMAKE_DL_LIBS} Threads::Threads)
sweepcheck_native_workloads(worker-ocaml native.h)
