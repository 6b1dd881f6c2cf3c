/* What the adapter offers, each with the JavaScript that does it. */
#pragma once

#include <sweepcheck/adapter.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Maglev comes last, since a build may lack it. */
enum js_tier { JS_IGNITION, JS_SPARKPLUG, JS_TURBOFAN, JS_MAGLEV, JS_TIERS };

struct js_path {
    struct sc_path path;
    const char *code; /* statements about h (the holder), slot, v, source, from and count */
};

struct js_block {
    struct sc_block block;
    const char *code; /* statements that leave the holder in h; see tiers.js */
};

/* Each list ends with an entry whose name is NULL. */
extern const struct sc_tier js_tiers[];
extern const struct sc_shape js_shapes[]; /* shapes.js makes and reads them */
extern const struct js_path js_paths[];
extern const struct js_block js_blocks[];

extern const char js_source[];

#ifdef __cplusplus
}
#endif
