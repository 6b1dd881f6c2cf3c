include(../support/embedding.cmake)

# The barrier is inline, so the adapter is compiled for each library.
set(sources collector.c heap.c paths.c shapes.c stacks.c)
get_directory_property(version DIRECTORY "${PROJECT_SOURCE_DIR}/reference" DEFINITION refgc_VERSION)
add_compile_definitions("SC_REFGC_VERSION=\"${version}\"")

foreach(name refgc refgc-card refgc-field refgc-nongen)
  sweepcheck_bundle_worker(${name} main.c ${sources})
  sweepcheck_native_workloads(worker-${name} native.h)
  target_compile_definitions(worker-${name} PRIVATE "SC_REFGC_NAME=\"${name}\"")
  target_link_libraries(worker-${name} PRIVATE sweepcheck-embedding refgc::${name})
endforeach()

sweepcheck_bundle_worker(refgc-faulty faulty.c ${sources})
target_link_libraries(worker-refgc-faulty PRIVATE sweepcheck-embedding refgc::refgc-faulty)

# Each other barrier joins refgc-faulty as one object, which shows two names under a prefix.
foreach(barrier card field)
  set(library refgc-faulty-${barrier})
  add_library(${library}-adapter OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${library}-adapter PRIVATE refgc::${library})
  set_target_properties(${library}-adapter PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  set(renaming "")
  foreach(symbol refgc_select_fault sc_refgc_serve)
    # GNU's objcopy goes by the new name, and LLVM's by the old.
    list(APPEND renaming --redefine-sym ${symbol}=${barrier}_${symbol}
                         -G ${symbol} -G ${barrier}_${symbol})
  endforeach()
  add_custom_command(OUTPUT ${barrier}.o
    COMMAND "${CMAKE_LINKER}" -r -o ${barrier}.o $<TARGET_OBJECTS:${library}-adapter>
            --whole-archive $<TARGET_FILE:${library}>
    COMMAND "${CMAKE_OBJCOPY}" ${renaming} ${barrier}.o
    DEPENDS ${library} ${library}-adapter $<TARGET_OBJECTS:${library}-adapter>
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(worker-refgc-faulty PRIVATE ${barrier}.o)
endforeach()
