/* Ports: the benchmarks in a runtime's own language. They are optional.
 *
 * A port has the heap work of a workload as a few functions, its steps. The harness calls them in
 * order, keeps the clocks, and compares what each returns with an answer that it works out itself.
 * docs/ports.md lists the steps. */
#ifndef SWEEPCHECK_PORT_H
#define SWEEPCHECK_PORT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct sc_port {
    /* For results: up to 39 letters, digits, spaces and "+#-.". */
    const char *language; /* of the steps: "Java" */
    const char *bridge;   /* what the adapter's other calls go through: "JNI" */

    /* Returns a handle for a step, such as "replace" of "Churn", or NULL if the port lacks it.
     * A process asks for each step once, and for one program only. A workload whose program is
     * missing runs through the registers. */
    void *(*find)(void *context, const char *program, const char *step);
    /* Arguments that the step does not take are 0. If the runtime runs out of memory, call
     * sc_out_of_memory(); if the step throws anything else, end the process. */
    uint32_t (*call)(void *context, void *step, uint32_t first, uint32_t second);
};

/* Call it before sc_serve(), whose context and thread the two calls get. The port must last. */
void sc_offer_port(const struct sc_port *port);

#ifdef __cplusplus
}
#endif
#endif
