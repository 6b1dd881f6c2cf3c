/* What the C half of the adapter and the Go half share. cgo reads this file too. */
#pragma once

#include "sweepcheck/adapter.h"

enum { GO_NO_TIER = -1, GO_OPTIMIZED, GO_UNOPTIMIZED, GO_TIERS };
enum { GO_HEADER_BYTES = 16, GO_CHANNEL_CAPACITY = 16 };

/* cgo can write `const` only through a typedef. */
typedef const char go_text;
typedef const struct sc_allocation go_allocation;
typedef const struct sc_store go_store;
typedef const struct sc_load go_load;
typedef const struct sc_block_call go_block_call;

struct go_build {
    const char *version;
    bool has_overlay, has_weak, can_step;
    uintptr_t ended_cycles; /* the address of the runtime's count, with the overlay */
};

/* Zero leaves the runtime's own choice. */
struct go_tuning {
    int processors, percent;
    bool is_by_assists, clobbers;
};

struct go_watch {
    uintptr_t address;
    sc_id id;
};

/* What Go calls. */
void go_serve(struct go_build build);
unsigned go_gap(uintptr_t holder);
