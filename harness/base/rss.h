/* This process's resident memory, in bytes. */
#pragma once

#include <stdint.h>

uint64_t sc_peak_rss(void); /* 0 if it cannot be read */
uint64_t sc_present_rss(void);
