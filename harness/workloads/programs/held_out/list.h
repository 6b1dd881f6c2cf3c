/* The held-out workloads, for workloads/list.h. Do not study them while tuning a collector. */
WORKLOAD(heldout_compiler, "heldout-compiler", 8, 800, 26000, 50000000,
         "Held out from tuning: N functions")
WORKLOAD(heldout_interpreter, "heldout-interpreter", 1, 2, 220, 1000000,
         "Held out from tuning: N scripts")
WORKLOAD(heldout_ledger, "heldout-ledger", 100, 16000, 360000, 100000000,
         "Held out from tuning: N transfers")
WORKLOAD(heldout_routes, "heldout-routes", 8, 128, 640, 16384,
         "Held out from tuning: a map of side N")
WORKLOAD(heldout_particles, "heldout-particles", 16, 3000, 110000, 50000000,
         "Held out from tuning: N particles")
WORKLOAD(heldout_queries, "heldout-queries", 100, 8000, 200000, 200000000,
         "Held out from tuning: N rows")
