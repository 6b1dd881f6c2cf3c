/* Writes a trace as a case that drops into a family's folder. */
#pragma once

#include "supervisor/process/collector.h"

/* The case is named after the file. `ops` are as sc_trace_read gives them. */
void as_case_write(const char *path, const struct collector *collector, const sc_ops *ops);
