/* This process's memory, in bytes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

uint64_t sc_peak_rss(void); /* 0 if it cannot be read */
uint64_t sc_present_rss(void);
/* What malloc has handed out. False if this malloc does not say. */
bool sc_malloc_bytes(uint64_t *bytes);
