# Asks this mruby's build and headers how it is laid out. Sets `definitions` and `includes`.
cmake_path(GET SWEEPCHECK_MRUBY_LIBRARY PARENT_PATH library_folder)
cmake_path(GET library_folder PARENT_PATH build_folder)

# The definitions that mruby was built with change its structures, and are not in its headers.
set(definitions -DMRB_NO_PRESYM)
foreach(record "${library_folder}/libmruby.flags.mak" "${build_folder}/bin/mruby-config")
  if(EXISTS "${record}")
    file(STRINGS "${record}" line REGEX "^MRUBY_CFLAGS|--cflags\\) echo" LIMIT_COUNT 1)
    string(REGEX MATCHALL "-DMRB_[A-Za-z0-9_=]+" found "${line}")
    list(APPEND definitions ${found})
    break()
  endif()
endforeach()

# Debian leaves out the generated table of symbols. The adapter uses none, so an empty one will do.
set(stand_ins "${CMAKE_CURRENT_BINARY_DIR}/include")
file(CONFIGURE OUTPUT "${stand_ins}/mruby/presym/id.h" CONTENT "")
set(includes "${SWEEPCHECK_MRUBY_INCLUDE}" "${stand_ins}")

# Defines HAS_NAME if the expression compiles.
function(sweepcheck_mruby_has name expression)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/has_${name}.c")
  file(WRITE "${source}"
    "#include <mruby.h>\nvoid check(mrb_state *mrb) { (void)(${expression}); }\n")
  list(TRANSFORM includes PREPEND -I OUTPUT_VARIABLE flags)
  execute_process(COMMAND "${CMAKE_C_COMPILER}" -fsyntax-only ${definitions} ${flags} "${source}"
    RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(status EQUAL 0)
    set(definitions ${definitions} -DHAS_${name} PARENT_SCOPE)
  endif()
endfunction()

sweepcheck_mruby_has(OPEN_ALLOCF "&mrb_open_allocf")
foreach(field threshold gc_debt auto_step oldgen_threshold majorgc_old_threshold)
  string(TOUPPER ${field} name)
  sweepcheck_mruby_has(${name} "mrb->gc.${field}")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  "${SWEEPCHECK_MRUBY_INCLUDE}/mruby.h" "${SWEEPCHECK_MRUBY_INCLUDE}/mruby/gc.h")
