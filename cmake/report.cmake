# The Python behind `report` and `compare`. The command looks for it in ../share/sweepcheck.
set(package "${PROJECT_SOURCE_DIR}/scripts/report")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/sweepcheck")
file(CREATE_LINK "${package}" "${PROJECT_BINARY_DIR}/share/sweepcheck/report" SYMBOLIC)
install(DIRECTORY "${package}" DESTINATION share/sweepcheck PATTERN __pycache__ EXCLUDE)

# Python takes its statistics from the command's own code. It cannot load a sanitized library.
add_library(sweepcheck-student MODULE bench/student.c)
target_link_libraries(sweepcheck-student PRIVATE m)
target_compile_options(sweepcheck-student PRIVATE -fno-sanitize=all)
target_link_options(sweepcheck-student PRIVATE -fno-sanitize=all)
set_target_properties(sweepcheck-student PROPERTIES PREFIX "" OUTPUT_NAME student
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/sweepcheck")
add_dependencies(sweepcheck sweepcheck-student)
install(TARGETS sweepcheck-student DESTINATION lib/sweepcheck)

# Debian's modules are seen by /usr/bin/python3, which may not be the python3 on PATH. If no
# interpreter has jinja2 yet, that is the one to which apt would add it.
if(NOT SWEEPCHECK_REPORT_PYTHON)
  find_program(on_path python3 NO_CACHE)
  set(chosen /usr/bin/python3)
  foreach(python IN ITEMS /usr/bin/python3 "${on_path}")
    execute_process(COMMAND "${python}" -c "import jinja2"
      RESULT_VARIABLE lacks_jinja OUTPUT_QUIET ERROR_QUIET)
    if(NOT lacks_jinja)
      set(chosen "${python}")
      break()
    endif()
  endforeach()
  set(SWEEPCHECK_REPORT_PYTHON "${chosen}" CACHE FILEPATH "The Python that makes reports" FORCE)
endif()
set_source_files_properties(commands/report.c PROPERTIES
  COMPILE_DEFINITIONS "SWEEPCHECK_PYTHON=\"${SWEEPCHECK_REPORT_PYTHON}\"")
