"""Files as people's editors save them, under names that people give them."""
import re
import shutil
import subprocess

from support import SWEEPCHECK, WORKERS, CommandTest, violations

FAULTY = "refgc-faulty:fault=drop-barrier"
TRACE = ("sweepcheck-trace 1\ncollector " + FAULTY + "\n# naïve\nnew r0 plain 1\nmake-old r0\n"
         "new r1 plain # the child\nstore r0 0 r1 via store\ndrop r1\nminor\n")
KNOWN = ('# ours\npremature-sweep witness="new r0 plain 1; make-old r0; new r1 plain; '
         'store r0 0 r1 via store; drop r1; minor" -- naïve #12\n')
SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "tabs": lambda text: "\t" + text.replace(" ", "\t").replace("\n", " \n\t"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "no final newline": str.rstrip,
}
ODD = "it's \"my\" $HOME `x` *; проверка 語 100%s:é,=#"


class EditedFiles(CommandTest):
    def replay(self, trace, known, expect=0):
        (self.folder / "t.trace").write_bytes(trace)
        (self.folder / "known").write_bytes(known)
        return self.sweepcheck("replay", "-q", "t.trace", "--known-failures", "known",
                               expect=expect)

    def test_the_way_of_saving_makes_no_difference(self):
        for name, save in SAVED_AS.items():
            with self.subTest(name):
                told = self.replay(save(TRACE).encode(), save(KNOWN).encode()).stdout
                line = 14 if name == "blank lines" else 7
                self.assertIn(f"store r0 0 r1 via store, at t.trace:{line}\n", told)
                self.assertRegex(told, r"known because +naïve\s#12\n")

    def test_other_encodings_are_refused_by_name(self):
        for encoding in ("utf-16", "utf-16-be", "utf-32"):
            for files, name in (((TRACE.encode(encoding), b""), "t.trace"),
                                ((TRACE.encode(), KNOWN.encode(encoding)), "known")):
                self.assertRegex(self.replay(*files, expect=2).stderr, f"{name}:1: .* UTF-8")

    def test_a_limit_is_named_before_anything_runs(self):
        entry = "crash shape=a versions=.. -- why\n"
        for trace, known, limit in ((TRACE + "#" * 4097, "", "4096"),
                                    (TRACE + "minor 16777217", "", "16777216"),
                                    (TRACE + "new r0 bytes 0 1073741825", "", "1073741824"),
                                    (TRACE, entry * 10001, "known:10001: .* 10000")):
            refused = self.replay(trace.encode(), known.encode(), expect=2)
            self.assertRegex(refused.stderr, limit)
            self.assertEqual(refused.stdout, "")

    def test_a_results_file_has_a_limit(self):
        with open(self.folder / "results.json", "w") as file:
            file.truncate(513 << 20)
        self.assertIn("limit of 512 MiB", self.sweepcheck("report", ".", expect=2).stderr)


class OddPaths(CommandTest):
    def setUp(self):
        super().setUp()
        self.odd = self.folder / ODD
        self.odd.mkdir()
        self.worker = self.odd / "a worker"
        shutil.copy(WORKERS / "refgc-faulty", self.worker)
        self.broken = f"{self.worker}:fault=drop-barrier"

    def paste(self, command):
        return subprocess.run(command, shell=True, cwd=self.folder, text=True, capture_output=True)

    def test_printed_commands_can_be_pasted(self):
        known = self.odd / ODD
        known.touch()
        told = self.sweepcheck("run", "-c", self.broken, "old-holder-keeps-young-child",
                               "--variants=9", "--known-failures", known, "--out", "-" + ODD,
                               expect=1).stdout
        again = self.paste(re.search(r"repeat with +(.*)", told)[1])
        self.assertEqual(again.returncode, 1, again.stderr)
        for tool in ("gdb --args", "valgrind --leak-check=no"):
            alone = self.paste(re.search(f"  {tool} (.*)", again.stdout)[1])
            self.assertIn("premature-sweep", alone.stdout)

    def test_a_saved_trace_finds_its_worker(self):
        for name in (ODD, "a #1 -- b"):
            worker = shutil.copy(self.worker, self.odd / name.replace(":", ""))
            found = violations(self.results("fuzz", "-c", f"{worker}:fault=drop-barrier",
                                            "--seed=1", "--fail-fast", "--no-shrink", expect=1))
            self.sweepcheck("replay", "-q", f"out/{found[0]['trace']}", expect=1)

    def test_every_command_takes_them(self):
        trace, out = self.odd / f"{ODD}.trace", self.odd / "out"
        trace.write_text(TRACE)
        sound = ("-c", self.worker, "--out", out)
        self.sweepcheck("replay", trace, "--draw", self.odd / "heap.dot", "--as-case",
                        self.odd / f"{ODD}.c", "--out", out, expect=1)
        self.assertIn("digraph", (self.odd / "heap.dot").read_text())
        self.sweepcheck("replay", self.odd, *sound)
        self.sweepcheck("list", "cases", "-c", self.worker)
        self.sweepcheck("exhaust", "--depth=2", *sound)
        self.sweepcheck("bench", "--quick", "--runs=2", "binary-trees:size=6", *sound)
        self.sweepcheck("compare", out, out)
        self.sweepcheck("init", self.odd / "new")
        self.sweepcheck("replay", trace, "-c", self.broken, "--out", out, expect=1)
        self.sweepcheck("report", out, "-f", "json,junit,markdown", "-o", self.odd / "merged")
        command = re.search(r"Repeat with:\s+```\nsweepcheck (.*)",
                            (self.odd / "merged/report.md").read_text())[1]
        pasted = subprocess.run(["sh", "-c", f'"$0" {command}', SWEEPCHECK], text=True,
                                cwd=self.odd / "merged", capture_output=True)
        self.assertIn("premature-sweep", pasted.stdout, pasted.stderr)
