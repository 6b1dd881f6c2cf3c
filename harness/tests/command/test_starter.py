"""A newcomer's path: install, `init`, and each way to build a worker outside the checkout."""
import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from support import BUILD, IS_LONG, SOURCE, CommandTest, InstalledTest, violations

GUIDE = (SOURCE / "docs/cases.md").read_text()


def example(start, page=GUIDE):
    """The block of code that starts with these words."""
    return re.search(rf"```\w+\n({re.escape(start)}.*?)```", page, re.S)[1]


class Init(CommandTest):
    def test_the_adapter_is_short(self):
        self.sweepcheck("init", "a/b")
        self.assertLessEqual(len((self.folder / "a/b/adapter.c").read_text().splitlines()), 80)
        self.assertEqual(self.files(self.folder / "a/b"), self.files(SOURCE / "harness/starter"))

    @staticmethod
    def files(folder):
        return {path.relative_to(folder): path.read_text()
                for path in folder.rglob("*") if path.is_file()}

    def test_it_overwrites_nothing(self):
        (self.folder / "CMakeLists.txt").write_text("mine")
        self.assertIn("CMakeLists.txt exists", self.sweepcheck("init", ".", expect=2).stderr)
        self.assertEqual(self.files(self.folder), {Path("CMakeLists.txt"): "mine"})

    def test_it_needs_one_folder(self):
        (self.folder / "file").touch()
        for words in [], [""], ["a", "b"], ["file"]:
            self.assertEqual(len(self.sweepcheck("init", *words, expect=2).stderr.splitlines()), 1)


class Workflow(CommandTest):
    FILE = ".github/workflows/sweepcheck.yml"

    def setUp(self):
        super().setUp()
        self.advice = self.sweepcheck("init", "project").stdout
        self.project = self.folder / "project"
        self.text = (self.project / self.FILE).read_text()

    def step(self, name, fails=False):
        """Runs a step's script with no variable but the file's own and the runner's."""
        script = re.search(rf"name: {name}\n +run: \|\n((?: {{10}}.*\n)+)", self.text)[1]
        variables = dict(re.findall(r'(?m)^  ([A-Z_]+): "(.*)"$', self.text),
                         PATH=os.environ["PATH"], RUNNER_TEMP=str(self.folder))
        done = subprocess.run(["bash", "-ec", script], cwd=self.project, env=variables, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=500)
        self.assertEqual(done.returncode != 0, fails, done.stdout[-4000:])
        return done.stdout

    def test_it_needs_nothing_that_forks_lack(self):
        self.assertNotRegex(self.text, r"\b(vars|secrets)[.\[]")

    def test_it_says_where_the_url_goes(self):
        for text in self.advice, self.step("Build sweepcheck", fails=True):
            self.assertRegex(text, f"SWEEPCHECK_URL.* in {self.FILE}")

    @unittest.skipUnless(IS_LONG, "it builds sweepcheck; scripts/tools/long/workflows.sh runs it")
    def test_its_steps_judge_the_collector(self):
        self.text = self.text.replace('SWEEPCHECK_URL: ""', f'SWEEPCHECK_URL: "{SOURCE.as_uri()}"')
        self.step("Build sweepcheck")
        self.step("Check the collector")
        results = self.project / re.search(r"path: (.*)", self.text)[1] / "results.json"
        cases = json.loads(results.read_text())["cases"]
        self.assertIn("pass", [case["outcome"] for case in cases])


class Installed(InstalledTest):
    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        self.assertIn(old, text)
        (self.folder / name).write_text(text.replace(old, new))

    def start(self):
        self.shell("sweepcheck init .")
        (self.folder / "regressions").mkdir()
        (self.folder / "regressions/shared_child.c").write_text(example("#include"))

    def compile(self):
        self.shell(example("cc adapter.c", (SOURCE / "docs/install.md").read_text()))

    def check_barrier_is_judged(self, evidence):
        self.edit("adapter.c", "toy_write_barrier(heap, registers[store->holder]);", "(void)heap;")
        self.compile()
        results = self.results("run", "-c", "./worker", "old-holder-keeps-young-child", expect=1)
        self.assertEqual(results["cases"][0]["evidence"], evidence)
        self.assertEqual({found["kind"] for found in violations(results)}, {"premature-sweep"})

    def test_the_starter_fails_without_its_barrier(self):
        self.start()
        self.check_barrier_is_judged("reclamation events")

    def test_five_calls_are_enough(self):
        self.start()
        self.edit("adapter.c", " | SC_RECLAMATION", "")
        self.edit("adapter.c", "sc_reclaimed(object->tag);", "(void)object;")
        self.compile()
        self.sweepcheck("doctor", "-c", "./worker")
        self.assertIn("Most cases were skipped", self.sweepcheck("run", "-c", "./worker").stdout)
        self.check_barrier_is_judged("read-back")

    def test_ctest_has_each_case(self):
        self.start()
        self.edit("CMakeLists.txt", "adapter.c", "adapter.c regressions/shared_child.c")
        self.shell("cmake -S . -B build && cmake --build build")
        tests = json.loads(self.shell("cd build && ctest --show-only=json-v1"))
        cases = self.shell("sweepcheck list cases -c build/worker").splitlines()
        self.assertEqual([test["name"] for test in tests["tests"]],
                         ["worker/doctor"] + ["worker/" + line.split()[0] for line in cases])

        ctest = "ctest --test-dir build -R 'doctor|shared-child|keeps-young-child$|stack-alone'"
        output = self.shell(ctest)
        self.assertRegex(output, r"worker/regressions/shared-child \.* +Passed")
        self.assertRegex(output, r"main-stack-alone \.*\*+Skipped")
        self.edit("adapter.c", "toy_write_barrier(heap, registers[store->holder]);", "")
        self.assertRegex(self.shell("cmake --build build && " + ctest, expect=8),
                         r"old-holder-keeps-young-child \.*\*+Failed")

    def test_the_build_folder_serves_as_a_prefix_with_every_keyword(self):
        self.start()
        self.edit("adapter.c", "toy_write_barrier(heap, registers[store->holder]);", "")
        self.edit("adapter.c", "sc_serve(", 'if (sc_number_option("on", 0, 0, 1)) sc_serve(')
        (self.folder / "known").write_text(
            "premature-sweep case=barrier/old-holder-keeps-young-child versions=1..1 -- raw\n")
        (self.folder / "native.h").write_text('#include "workloads/registers.h"\n')
        self.edit("CMakeLists.txt", "LIBRARIES)", "LIBRARIES m OPTIONS on=1 KNOWN_FAILURES known "
                  "NATIVE native.h ARGUMENTS --variants 1)")
        output = self.shell("cmake -S . -B build && cmake --build build && ctest --test-dir build "
                            "-V -R old-holder-keeps-young-child", prefix=BUILD)
        self.assertIn("1 known fail: 1 variant ", output)
        self.assertIn("offer_gcbench", self.shell("nm build/worker"))

    def test_the_headers_serve_c11_and_cxx(self):
        self.start()
        self.edit("regressions/shared_child.c", "(m, 0, 1)", "(m, 0, sc_size(m, kept) - 1)")
        self.shell("""
            strict="-Wall -Wextra -Werror $(pkg-config --cflags sweepcheck)"
            cc -std=c11 $strict -fsyntax-only adapter.c regressions/*.c
            sed -i 's/(heap\\([,)]\\)/((toy_heap *)heap\\1/' adapter.c
            echo '#include <sweepcheck/case.h>' >header.cc
            c++ -std=c++11 -pedantic $strict -fsyntax-only header.cc
            c++ -std=c++20 $strict -Wno-missing-field-initializers -xc++ adapter.c \\
                regressions/*.c $(pkg-config --libs sweepcheck) -o worker""")
        case, = self.results("run", "-c", "./worker", "regressions")["cases"]
        self.assertEqual((case["outcome"], case["variants"]), ("pass", 6))

    def test_the_man_page_has_every_command_and_the_version(self):
        page = (self.prefix / "share/man/man1/sweepcheck.1").read_text()
        self.assertIn(self.shell("sweepcheck --version").strip(), page)
        commands = re.findall(r"^  ([a-z]+) ", self.shell("sweepcheck --help"), re.M)
        self.assertIn("doctor", commands)
        self.assertEqual(re.findall(r"^\.SS (.*)\n\.nf\n[Uu]sage", page, re.M), commands)
