/* Every workload: its identifier and name; its least, quick, usual and greatest sizes; what it
 * does, with N for the size; and the flags of struct sc_workload. Define WORKLOAD before including
 * this. */
WORKLOAD(gcbench, "gcbench", 6, 14, 18, 26,
         "Trees of many lifetimes beside long-lived data, after a stretch tree of depth N")
WORKLOAD(binary_trees, "binary-trees", 4, 13, 18, 26,
         "Builds, walks and drops trees beside one of depth N")
WORKLOAD(churn, "churn", 100, 150000, 3000000, 500000000,
         "Overwrites old slots at random with N fresh lists")
WORKLOAD(barrier_young_to_young, "barrier-young-to-young", 1, 25, 400, 1000000,
         "N rounds of stores of a young object, each into another young holder", .is_probe = true)
WORKLOAD(barrier_old_to_young, "barrier-old-to-young", 1, 25, 400, 1000000,
         "N rounds of stores of a young object, each into another old holder", .is_probe = true)
WORKLOAD(barrier_old_to_old, "barrier-old-to-old", 1, 25, 400, 1000000,
         "N rounds of stores of an old object, each into another old holder", .is_probe = true)
WORKLOAD(barrier_same_slot, "barrier-same-slot", 1, 25, 400, 1000000,
         "N rounds of stores of a young object into one old slot", .is_probe = true)
WORKLOAD(barrier_scattered, "barrier-scattered", 1, 9, 100, 1000000,
         "N rounds of stores of a young object, scattered over a million old slots",
         .is_probe = true)
WORKLOAD(barrier_copy, "barrier-copy", 1, 25, 400, 1000000,
         "N rounds of bulk copies of young references into an old array", .is_probe = true)
WORKLOAD(lru_cache, "lru-cache", 100, 100000, 2000000, 1000000000,
         "N skewed look-ups in a cache that evicts the least recently used")
WORKLOAD(fragmentation, "fragmentation", 1, 8, 64, 16384,
         "Phases of N MiB of ever larger objects, of which one in 32 survives")
WORKLOAD(spike, "spike", 1, 8, 128, 16384,
         "Builds N MiB, drops it and idles, to see the memory returned")
WORKLOAD(threads_private, "threads-private", 100, 30000, 1000000, 500000000,
         "Threads that share no object build N trees, and keep a few", .is_threaded = true)
WORKLOAD(threads_shared, "threads-shared", 100, 200000, 4000000, 500000000,
         "Threads make N reads and updates of one hash table", .is_threaded = true)
WORKLOAD(unprotected, "unprotected", 100, 5000, 100000, 50000000,
         "Minors over N old objects, of which a growing share has no barrier", .is_probe = true)
WORKLOAD(coroutines, "coroutines", 1, 500, 10000, 1000000,
         "N coroutines take turns to allocate, each with an object on its stack", .is_probe = true)
WORKLOAD(external_images, "external-images", 1, 100, 1000, 1000000,
         "N short-lived objects that each own 1.44 MB outside the heap, and report it",
         .is_probe = true)
WORKLOAD(external_images_unreported, "external-images-unreported", 1, 100, 1000, 1000000,
         "N short-lived objects that each own 1.44 MB outside the heap, and do not report it",
         .is_probe = true)
WORKLOAD(floating_garbage, "floating-garbage", 1, 16, 128, 65536,
         "Allocates N MiB, and sees how long young and old garbage waits to be reclaimed",
         .is_probe = true)

WORKLOAD(app_orders, "app-orders", 100, 6000, 160000, 200000000,
         "Replaces N orders in a splay tree that holds a third as many")
WORKLOAD(app_indexer, "app-indexer", 100, 80000, 3000000, 500000000,
         "Indexes N words in tables, vectors and strings that double as they grow")
WORKLOAD(app_sessions, "app-sessions", 100, 60000, 2400000, 500000000,
         "Records N requests in sessions that expire")
WORKLOAD(app_mazes, "app-mazes", 1, 5, 250, 1000000,
         "Carves N mazes by a recursion that is thousands of frames deep")
WORKLOAD(app_file_store, "app-file-store", 1, 40, 2800, 100000,
         "N uploads, appends and downloads of files from 16 KiB to 4 MiB")
WORKLOAD(app_symbols, "app-symbols", 100, 1500, 60000, 10000000,
         "Loads N modules, with names interned in a weak table and files closed by finalizers")
#include "workloads/programs/held_out/list.h"

/* Those with no summary are parts of an experiment, and `bench` does not list them. */
WORKLOAD(stacks_heap, "stacks-heap", 3, 3, 3, 3, NULL)
WORKLOAD(stacks_carved, "stacks-carved", 3, 3, 3, 3, NULL)
WORKLOAD(stacks_registered, "stacks-registered", 3, 3, 3, 3, NULL)
