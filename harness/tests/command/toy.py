"""Workers made from the starter, with bugs edited in."""
import re
import subprocess

from support import BUILD, IS_SANITIZED, SOURCE, CommandTest

BARRIER = "holder->is_marked && !holder->is_gray"
SCAN = "toy_mark(heap, object->slots, TOY_SLOTS);"
COLLECT = "    toy_collect(heap, request != SC_COLLECT_MINOR);"
DECLARES = "SC_GENERATIONS | SC_NEEDS_BARRIER | SC_RECLAMATION"

# Each bug is a replacement in the starter's text.
NO_BARRIER = (BARRIER, "holder->is_gray && 0")
FOLLOWS_NO_POINTERS = (SCAN, "")
SKIPS_LAST_SLOT = (SCAN, "toy_mark(heap, object->slots, TOY_SLOTS - 1);")
REMEMBERS_ONE_HOLDER = (BARRIER, "holder->is_marked && !heap->gray")
REMEMBERS_ONCE = ("        object->is_gray = false;\n",
                  "        object->is_gray = !is_full && object->slots[1] != NULL;\n")
FORGETS_THE_LONG_LIVED = [("bool is_marked, is_gray;", "bool is_marked, is_gray, has_seen_major;"),
                          ("object->is_marked = object->is_gray = false;",
                           "object->has_seen_major = !(object->is_marked = object->is_gray = 0);"),
                          (BARRIER, BARRIER + " && !holder->has_seen_major")]
NO_EVENTS = [(" | SC_RECLAMATION,", ","), ("sc_reclaimed(object->tag);", "(void)object;")]
# The barrier keeps its last holder, which a sweep may free, and allocations and stores look at it.
USES_AFTER_FREE = [
    ("    size_t root_count;\n", "    size_t root_count;\n    struct toy_object *last;\n"),
    ("static struct toy_object *toy_allocate(struct toy_heap *heap)\n{\n", """
static int toy_is_marked(struct toy_object *object) { return object && object->is_marked; }
static void toy_look_back(struct toy_heap *heap)
{
    static volatile int marked;
    marked += heap->last && toy_is_marked(heap->last->slots[1]);
}
static struct toy_object *toy_allocate(struct toy_heap *heap)
{
    toy_look_back(heap);
"""),
    (f"    if ({BARRIER})", f"    toy_look_back(heap);\n    heap->last = holder;\nif ({BARRIER})"),
    ("        .allocate =", """
        .shapes = (struct sc_shape[]){{"a", 8}, {"b", 8}, {"c", 8}, {"d", 8}, {0}},
        .paths = (struct sc_path[]){{"set"}, {"put"}, {0}},
        .allocate =""")]


def before_collecting(code):
    return COLLECT, f"{code}\n{COLLECT}"


def compile_command(*sources):
    """Links a worker as the build does, with no cases but those among the sources."""
    cache = (BUILD / "CMakeCache.txt").read_text()
    return [re.search(r"^CMAKE_C_COMPILER:\w+=(.*)$", cache, re.M)[1], "-o", "worker",
            f"-I{SOURCE}/harness/include", *["-fsanitize=address,undefined"] * IS_SANITIZED,
            *map(str, sources), str(BUILD / "lib/libsweepcheck-worker.a"), "-lm"]


class ToyTest(CommandTest):
    def toy(self, *edits, flags=()):
        """Builds ./worker, in place of the one before."""
        starter = SOURCE / "harness/starter"
        text = (starter / "adapter.c").read_text().replace(
            '#include "toy_gc.h"', (starter / "toy_gc.h").read_text())
        for old, new in edits:
            self.assertIn(old, text)
            text = text.replace(old, new)
        (self.folder / "adapter.c").write_text(text)
        subprocess.run(compile_command("-g", *flags, "adapter.c", "-Wl,--whole-archive",
                                       BUILD / "lib/libsweepcheck-cases.a",
                                       "-Wl,--no-whole-archive"), cwd=self.folder, check=True)
        return "./worker"

    def list_first_find(self, *arguments):
        """Writes the entry that the command suggests into the file `known`."""
        told = self.sweepcheck(*arguments, expect=1).stdout
        entry = re.search(r"to list it +(.*)", told)[1]
        (self.folder / "known").write_text(entry + "\n")
        return entry
