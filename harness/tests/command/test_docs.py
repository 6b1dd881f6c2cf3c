"""Every fenced block of every page is run, or is listed here with the reason why not.

The tables name a block by its first words. With SWEEPCHECK_LONG set, the slow blocks run too."""
import os
import re
import shutil
import unittest
from collections import namedtuple

from support import BUILD, MOCKS, SOURCE, WORKERS, InstalledTest

IS_LONG = "SWEEPCHECK_LONG" in os.environ

NOT_RUN = {
    "scripts/run     #": "installs packages, and runs this test",
    "git bisect run": "needs the user's own repository",
    "cc adapter.c": "test_starter.py runs it",
    "#include <sweepcheck/case.h>": "test_starter.py runs it",
    "find_package(sweepcheck": "test_starter.py runs the starter's, which has these lines",
    "include(FetchContent)": "scripts/long/packages.sh runs it",
    "parallel ": "test_shards.py runs it",
    "sbatch ": "needs a Slurm cluster",
    "on: [push": "needs GitHub; test_shards.py runs its sweepcheck commands",
    "stages: ": "needs GitLab; likewise",
    "rustc ": "scripts/long/packages.sh runs it",
    "KIND[,KIND...]": "is a form, and no example",
    "premature-sweep,finalizer needs=": "leaves out its witness",
    "clang -g": "scripts/long/libfuzzer.sh runs it",
}

SLOW = (
    "cmake -S . -B build\n",
    "scripts/run run -c refgc -v child-outlives",
    "sweepcheck bench --quick -c",
    "sweepcheck compare before",
)

# What the page has told its reader to do by then, or takes for granted.
BEFORE = {
    "scripts/run run -c refgc -v child-outlives":
        "cp example.c cases/barrier/child_outlives_a_major.c",
    "sweepcheck compare before": f"""
        sweepcheck run -c refgc weak --out before
        sweepcheck run -c refgc weak --out after
        ln -s '{WORKERS}/libgc' old-worker
        ln -s '{WORKERS}/refgc' new-worker""",
}

# What a page's fragments of C take for granted.
DECLARATIONS = {
    "docs/adapters.md": """
        #include <sweepcheck/adapter.h>
        void *registers[SC_REGISTERS];
        uintptr_t take_register(unsigned);
        void yield_coroutine(void *);""",
    "docs/refgc.md": """
        #include <refgc/refgc.h>
        #include <stdlib.h>
        #include <ucontext.h>
        struct image { void *pixels; long bytes; } *image;
        struct refgc_heap *heap;
        ucontext_t main_context, context;
        void *memory, *owner;
        size_t bytes;""",
}

Block = namedtuple("Block", "page language text")


def pages():
    """Those that people write; results/ holds a report."""
    found = [*SOURCE.glob("*.md"), *(page for folder in ("cases", "docs", "harness", "reference")
                                     for page in (SOURCE / folder).rglob("*.md"))]
    return {str(page.relative_to(SOURCE)): page.read_text() for page in sorted(found)}


def blocks():
    return [Block(page, language, text) for page, whole in pages().items()
            for language, text in re.findall(r"^ *```(\w*)\n(.*?)^ *```", whole, re.M | re.S)]


def look_up(table, block):
    return next((value for start, value in table.items() if block.text.startswith(start)), "")


def anchors(page):
    text = page.read_text()
    headings = re.findall(r"^#+ (.*)", text, re.M)
    return {*(re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings),
            *re.findall(r' id="(.*?)"', text)}


class Pages(unittest.TestCase):
    def test_each_entry_of_the_tables_names_a_block(self):
        for start in *NOT_RUN, *SLOW, *BEFORE:
            self.assertTrue(any(block.text.startswith(start) for block in blocks()), start)

    def test_each_link_leads_somewhere(self):
        for page, text in pages().items():
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
                with self.subTest(page, link=path, anchor=anchor):
                    target = (SOURCE / page).parent / path if path else SOURCE / page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))


class Blocks(InstalledTest):
    def test_each_block_runs(self):
        scratch = self.folder
        for block in blocks():
            if look_up(NOT_RUN, block) or (block.text.startswith(SLOW) and not IS_LONG):
                continue
            with self.subTest(block.page, block=block.text.partition("\n")[0]):
                self.folder = scratch / block.page
                if not self.folder.exists():
                    self.clone()
                self.runner_of(block)(block)

    def clone(self):
        """A page's blocks run in turn, in a copy of the tree."""
        ignored = shutil.ignore_patterns(".git", "build*", BUILD.name, "sweepcheck-out")
        shutil.copytree(SOURCE, self.folder, symlinks=True, ignore=ignored)
        if not IS_LONG:
            (self.folder / "scripts/run").write_text('#!/bin/sh\nexec sweepcheck "$@"\n')

    def runner_of(self, block):
        for pattern, runner in (("sh\n", self.run_commands), ("c\n.*SC_CASE", self.run_case),
                                ("c\n", self.compile_fragment),
                                ("\nsweepcheck-trace", self.replay_trace),
                                ("\npremature-sweep witness=", self.read_known_failures),
                                ("\npremature-sweep ", self.compare_report)):
            if re.match(pattern, f"{block.language}\n{block.text}", re.S):
                return runner
        self.fail("mark the block as sh or c, or list it in NOT_RUN")

    def need(self, *collectors):
        for name in collectors:
            if (SOURCE / "harness/adapters" / name.partition("-")[0]).is_dir():
                if not (WORKERS / name).exists():
                    self.skipTest(f"{name} is not built")

    def run_commands(self, block):
        script = f"{look_up(BEFORE, block)}\n{block.text}"
        self.need(*re.findall(r"-c ([\w-]+)", script))
        # The home folder is a scratch one, but matplotlib keeps its list of fonts.
        self.shell("export XDG_CACHE_HOME=${XDG_CACHE_HOME:-~/.cache} "
                   f"HOME={self.prefix}/home\n{script}")

    def run_case(self, block):
        (self.folder / "example.c").write_text(block.text)
        self.shell("""
            mkdir cases/example && cp example.c cases/example
            cc harness/starter/adapter.c cases/example/example.c -o worker \\
                $(pkg-config --cflags --libs sweepcheck)""")
        case, = self.results("run", "-c", "./worker", "example")["cases"]
        self.assertEqual(case["outcome"], "pass")

    def compile_fragment(self, block):
        paragraphs = block.text.split("\n\n")
        definitions = "\n".join(each for each in paragraphs if each.startswith("static"))
        statements = "\n".join(each for each in paragraphs if not each.startswith("static"))
        (self.folder / "fragment.c").write_text(
            f"{DECLARATIONS[block.page]}\n{definitions}\nvoid fragment(void) {{\n{statements}}}")
        self.shell("cc -Werror -fsyntax-only -Iharness/include -Ireference/include fragment.c")

    def replay_trace(self, block):
        self.need("refgc")
        (self.folder / "example.trace").write_text(block.text)
        self.sweepcheck("replay", "example.trace")

    def read_known_failures(self, block):
        (self.folder / "known").write_text(block.text)
        self.sweepcheck("run", "-c", MOCKS / "five_calls", "--known-failures", "known", "deep-list")

    def compare_report(self, block):
        self.need("refgc-faulty")
        collector, case = re.match(r".* on (\S+), in (\S+)", block.text).groups()
        output = self.sweepcheck("run", "-c", collector, case, expect=1).stdout
        self.assertIn(block.text, output.replace(str(BUILD), "build"))
