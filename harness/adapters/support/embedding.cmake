# Defines sweepcheck-embedding, the code behind embedding.h, for the adapters that include this.
include_guard(GLOBAL)

option(SWEEPCHECK_PCL "Also switch coroutines with PCL, which is GPL, where it is installed" ON)

set(sources cells.c coroutines.c embedding.c holds.c revival.c stacks.c state.c stores.c
            switch_ucontext.c threads.c)
list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
add_library(sweepcheck-embedding OBJECT ${sources})

if(SWEEPCHECK_PCL)
  find_path(SWEEPCHECK_PCL_INCLUDE_DIR pcl.h)
  find_library(SWEEPCHECK_PCL_LIBRARY pcl)
  if(SWEEPCHECK_PCL_INCLUDE_DIR AND SWEEPCHECK_PCL_LIBRARY)
    target_sources(sweepcheck-embedding PRIVATE "${CMAKE_CURRENT_LIST_DIR}/switch_pcl.c")
    target_include_directories(sweepcheck-embedding SYSTEM PRIVATE "${SWEEPCHECK_PCL_INCLUDE_DIR}")
    target_link_libraries(sweepcheck-embedding INTERFACE "${SWEEPCHECK_PCL_LIBRARY}")
  else()
    message(STATUS "No PCL coroutines: they need libpcl1-dev")
  endif()
endif()
