/* The limits that `ulimit` puts on sweepcheck and its workers. */
#pragma once

#include "base/text.h"

/* UINT64_MAX if there is none. */
uint64_t limits_address_space(void);
/* The capacity of a channel that leaves room under them. Exits if there is none. */
uint32_t limits_channel_capacity(void);
/* " (under ulimit -v 2000000)" and the like, for the end of a message; or empty. */
struct sc_error limits_tell(void);
