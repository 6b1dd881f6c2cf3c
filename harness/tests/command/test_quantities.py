"""Bugs that show only at some count, or only in memory outside the heap, on a five-call adapter."""
from support import violations
from toy import BARRIER, COLLECT, NO_EVENTS, ToyTest

FIELDS = "bool is_marked, is_gray;"
HEAP = "size_t root_count;"
SWEEP = "toy_sweep(heap, condemned);"

COUNTS = {
    "a remembered set of 4,096": [
        (HEAP, HEAP + " unsigned remembered;"), (SWEEP, SWEEP + " heap->remembered = 0;"),
        (BARRIER, BARRIER + " && heap->remembered++ < 4096")],
    "a holder stamped with an 8-bit epoch": [
        (FIELDS, FIELDS + " bool has_stamp; uint8_t stamp;"), (HEAP, HEAP + " uint8_t epoch;"),
        (SWEEP, SWEEP + " heap->epoch++;"),
        (BARRIER, BARRIER + " && !(holder->has_stamp && holder->stamp == heap->epoch)"
                            " && (holder->stamp = heap->epoch, holder->has_stamp = true)")],
    "a 16-bit count of stores": [
        (HEAP, HEAP + " uint16_t stores;"), (SWEEP, SWEEP + " heap->stores = 0;"),
        (BARRIER, "heap->stores++ != UINT16_MAX && " + BARRIER)],
    "a 16-bit count of young objects": [
        (HEAP, HEAP + " uint16_t made;"),
        ("heap->young = object;", "heap->young = object; heap->made++;"),
        ("    toy_mark(heap, heap->roots", "    if (!is_full && !heap->made && heap->young)\n"
         "        heap->gray = NULL;\n    heap->made = 0;\n    toy_mark(heap, heap->roots")],
}

LEAKS = {
    "nothing is freed": [("free(object);\n        }", "\n        }")],
    "a record for each collection": [
        (COLLECT, COLLECT + " void *volatile record = malloc(8); (void)record;")],
    "a table with a row for each object": [
        ("object->tag = allocation->id;", "object->tag = allocation->id; static char *table;"
         " static size_t rows; table = realloc(table, ++rows * 4);")],
}


class Quantities(ToyTest):
    def kinds(self, pattern, expect):
        results = self.results("run", "-c", "./worker", pattern, "--fail-fast", "--no-shrink",
                               expect=expect)
        return {each["kind"] for each in violations(results)}

    def test_the_sound_toy_passes_most_of_the_scale_family(self):
        self.toy()
        cases = self.results("run", "-c", "./worker", "scale", "*-leave-nothing")["cases"]
        self.assertGreaterEqual([case["outcome"] for case in cases].count("pass"), 12)

    def test_an_adapter_that_reports_no_reclamation(self):
        self.toy(*NO_EVENTS, *COUNTS["a holder stamped with an 8-bit epoch"])
        self.assertTrue(self.kinds("many-minors", 1))
        self.toy(*NO_EVENTS)
        self.assertEqual(self.kinds("*-leave-nothing", 0), set())
        self.toy(*NO_EVENTS, *LEAKS["nothing is freed"])
        self.assertTrue(self.kinds("objects-leave-nothing", 1))

    def test_counters_that_wrap_and_tables_that_fill(self):
        for name, edits in COUNTS.items():
            with self.subTest(name):
                self.toy(*edits)
                self.assertEqual(self.kinds("scale", 1), {"premature-sweep"})

    def test_memory_that_never_levels_off(self):
        for name, edits in LEAKS.items():
            with self.subTest(name):
                self.toy(*edits)
                self.assertEqual(self.kinds("*-leave-nothing", 1), {"native-leak"})

    def test_a_cache_that_fills_is_no_leak(self):
        self.toy(("free(object);\n        }", "static void *cache[20000]; static size_t next;"
                  " free(cache[next % 20000]); cache[next++ % 20000] = object;\n        }"))
        self.assertEqual(self.kinds("*-leave-nothing", 0), set())

    def test_growth_that_tapers_off_is_no_leak_and_hides_none(self):
        histogram = ("object->tag = allocation->id;", "object->tag = allocation->id;"
                     " static size_t made; made++; if (!(made & (made - 1)))"
                     " { void *volatile bucket = malloc(48000); (void)bucket; }")
        self.toy(histogram)
        case, = self.results("run", "-c", "./worker", "objects-leave-nothing")["cases"]
        self.assertEqual(case["outcome"], "pass")
        self.toy(histogram, *LEAKS["nothing is freed"])
        self.assertEqual(self.kinds("objects-leave-nothing", 1), {"native-leak"})

    def test_a_heap_that_really_grows_is_no_leak(self):
        self.toy()
        rounds = [line for length in (256, 256, 400, 620, 940, 1420, 2150, 3250) for line in (
            *["new r1 object 1", "store r1 0 r0 via store", "alias r0 r1"] * length,
            "check-growth")]
        self.sweepcheck("replay", "-q", "-c", "./worker", self.write_trace(*rounds))
