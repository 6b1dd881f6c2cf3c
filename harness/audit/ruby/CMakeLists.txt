# It finds Ruby's functions when it starts, so building it takes no Ruby.
sweepcheck_sources(sources . ../support)
sweepcheck_bundle_audit(ruby ${sources} ../../base/array.c)
# `free` uses thread-local variables, and the other ways to reach them may allocate.
target_compile_options(audit-ruby PRIVATE -ftls-model=initial-exec)
# The unwinder is linked in, so that audited programs load no other library.
target_link_options(audit-ruby PRIVATE -static-libgcc)
