"""Every fenced block of every page is run, or is listed here with the reason why not.

The tables name a block by its first words. With SWEEPCHECK_LONG set, the slow blocks run too."""
import re
import shlex
import shutil
import unittest
from collections import namedtuple

from support import BUILD, IS_LONG, MOCKS, SOURCE, WORKERS, InstalledTest

WALKTHROUGH = "docs/walkthrough.md"

NOT_RUN = {
    "scripts/run     #": "installs packages, and runs this test",
    "scripts/run run -c hotspot": "installs a JDK; scripts/tools/long/hotspot.sh runs the family",
    "git bisect run": "needs the user's own repository",
    "cc adapter.c": "test_starter.py runs it",
    "find_package(sweepcheck": "test_starter.py runs the starter's, which has these lines",
    "include(FetchContent)": "scripts/tools/long/packages.sh runs it",
    "parallel ": "test_shards.py runs it",
    "sbatch ": "needs a Slurm cluster; test_shards.py runs it with a stand-in",
    "on: [push": "needs GitHub; test_shards.py runs its sweepcheck commands",
    "stages: ": "needs GitLab; likewise",
    "rustc ": "scripts/tools/long/packages.sh runs it",
    "KIND[,KIND...]": "is a form, and no example",
    "premature-sweep,finalizer needs=": "leaves out its witness",
    "premature-sweep shape=object slot=root": "is part of a report; test_compiled.py checks those",
    "sweepcheck audit --": "needs the reader's own gem; test_audit.py runs these options",
    "$ sweepcheck audit --": "likewise",
    "missing-mark extension=": "likewise",
    "clang -g": "scripts/tools/long/libfuzzer.sh runs it",
}

SLOW = (
    "cmake -S . -B build\n",
    "sweepcheck bench --quick -c",
    "sweepcheck compare before",
    "sweepcheck bench 'threads-*'",
    "sweepcheck bench 'app-*'",
)

# What the page has told its reader to do by then, or takes for granted.
BEFORE = {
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
        void yield_coroutine(void *), leave_heap(void *), enter_heap(void *);""",
    "docs/compiled.md": "#include <sweepcheck/adapter.h>",
    "docs/ports.md": """
        #include <sweepcheck/port.h>
        void *find_step(void *, const char *, const char *);
        uint32_t call_step(void *, void *, uint32_t, uint32_t);""",
    "docs/refgc.md": """
        #include <refgc/refgc.h>
        #include <stdlib.h>
        #include <ucontext.h>
        struct image { void *pixels; long bytes; } *image;
        struct refgc_heap *heap;
        ucontext_t main_context, context;
        void *memory, *owner;
        size_t bytes;
        bool has_work(void);
        void compute(struct refgc_heap *), wait_for_work(void *);""",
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


def dead_links(pages, root):
    """Each link in the pages that leads to no file or heading under root."""
    dead = []
    for page in pages:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = (page.parent / path).resolve() if path else page.resolve()
            is_there = target.exists() and target.is_relative_to(root.resolve())
            if not is_there or (anchor and anchor not in anchors(target)):
                dead.append(f"{page.relative_to(root)}: {path}#{anchor}")
    return dead


def steady(output):
    """Without the hash in a trace's name, which follows the trace's comments."""
    return re.sub(r"-[0-9a-f]{10}\.trace", ".trace", output)


class Pages(unittest.TestCase):
    def test_each_entry_of_the_tables_names_a_block(self):
        for start in *NOT_RUN, *SLOW, *BEFORE:
            self.assertTrue(any(block.text.startswith(start) for block in blocks()), start)

    def test_each_link_leads_somewhere(self):
        self.assertEqual(dead_links([SOURCE / page for page in pages()], SOURCE), [])


class Installed(InstalledTest):
    def test_each_link_leads_to_an_installed_page(self):
        manual = self.prefix / "share/doc/sweepcheck"
        self.assertTrue((manual / WALKTHROUGH).exists())
        self.assertEqual(dead_links(sorted(manual.rglob("*.md")), manual), [])

    def test_the_walkthrough_prints_what_it_shows(self):
        """One shell runs the page. Its sh blocks must succeed, and its console blocks must print
        what they show, where a line of three dots stands for any lines."""
        script, shown = "", ""
        for block in blocks():
            if block.page != WALKTHROUGH:
                continue
            if block.language == "sh":
                script += f"set -e; {{\n{block.text}}} >/dev/null; set +e\n"
                continue
            shown += block.text
            for command in re.findall(r"^\$ (.*)", block.text, re.M):
                # Printing the prompt must not disturb $? for the command.
                prompt = shlex.quote(f"$ {command}")
                script += f"(status=$?; echo {prompt}; exit $status); {command}\n"
        output = steady(self.shell(script))
        pattern = r"(?:.*\n)*?".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", steady(shown))))
        self.assertTrue(re.fullmatch(pattern, output), f"the commands printed:\n{output}")


class Blocks(InstalledTest):
    def test_each_block_runs(self):
        scratch = self.folder
        for block in blocks():
            if block.page == WALKTHROUGH or look_up(NOT_RUN, block):
                continue
            if block.text.startswith(SLOW) and not IS_LONG:
                continue
            with self.subTest(block.page, block=block.text.partition("\n")[0]):
                self.folder = scratch / block.page
                if not self.folder.exists():
                    self.clone()
                self.runner_of(block)(block)

    def clone(self):
        """A page's blocks run in turn, in a copy of the tree."""
        ignored = shutil.ignore_patterns(".git", "build", "build-*", BUILD.name, "sweepcheck-out")
        shutil.copytree(SOURCE, self.folder, symlinks=True, ignore=ignored)
        if not IS_LONG:
            (self.folder / "scripts/run").write_text('#!/bin/sh\nexec sweepcheck "$@"\n')

    def runner_of(self, block):
        for pattern, runner in (("sh\n", self.run_commands), ("c\n.*SC_CASE", self.run_case),
                                ("c\n", self.compile_fragment),
                                ("\nsweepcheck-trace", self.replay_trace),
                                ("\npremature-sweep witness=", self.read_known_failures)):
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
        self.shell(f"export HOME={self.prefix}/home\n{script}")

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
