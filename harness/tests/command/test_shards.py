"""--shard, with GNU parallel, and the examples of docs/ci.md."""
import json
import os
import re
import shutil
import subprocess
import sys

from support import MOCKS, SOURCE, SWEEPCHECK, violations
from unruly import PUT_INTO_OLD, WORKER, UnrulyTest, doing

GUIDE = (SOURCE / "docs/ci.md").read_text()
COUNTS = ("collector", "case", "outcome", "variants", "conclusive", "programs", "failed_programs",
          "coverage")
# Runs the tasks of an array in turn. The last word is the command to wrap.
SBATCH = """sbatch() {
    for word; do
        case $word in
        --array=*) tasks=${word#*=} ;;
        --cpus-per-task=*) export SLURM_CPUS_PER_TASK=${word#*=} ;;
        esac
    done
    for task in $(seq ${tasks/-/ }); do SLURM_ARRAY_TASK_ID=$task sh -c "$word"; done
}
"""


def findings(results):
    return [([entry.get(key) for key in COUNTS],
             sorted([each.get(key, "") for key in ("kind", "shape", "slot", "path", "count")]
                    for each in entry["violations"]))
            for entry in results["cases"] + results["searches"]]


class Shards(UnrulyTest):
    def tool(self, *words, **variables):
        return subprocess.run(list(map(str, words)), cwd=self.folder, text=True, timeout=300,
                              capture_output=True,
                              env={**os.environ, "HOME": str(self.folder), **variables,
                                   "PATH": f"{SWEEPCHECK.parent}:{os.environ['PATH']}"})

    def example(self, script, **variables):
        """Runs lines of the guide, with a Python that has only its standard library."""
        python = self.program(f'#!/bin/sh\nexec "{sys.executable}" -E -S "$@"\n')
        return self.tool("bash", "-ec", script, SWEEPCHECK_PYTHON=str(python), **variables)

    def merged(self, *folders, expect):
        self.sweepcheck("report", *folders, "--check", "-f", "json", "-o", "merged", expect=expect)
        return json.loads((self.folder / "merged/results.json").read_text())

    def same_as_whole(self, *arguments, shards=3, expect):
        """Returns the merged results."""
        self.results(*arguments, expect=expect)
        whole, folders = self.merged("out", expect=expect), range(shards, 0, -1)
        self.statuses = self.tool("parallel", "--quote", "sweepcheck", *arguments, "-j1", "--shard",
                                  f"{{}}/{shards}", "--out", "{}", ":::", *folders).returncode
        merged = self.merged(*folders, expect=expect)
        self.assertEqual(findings(merged), findings(whole))
        for problems in ("stale", "untested"):
            self.assertCountEqual(merged[problems], whole[problems])
        return merged

    def test_shards_of_different_builds_do_not_merge(self):
        for index, worker in (1, MOCKS / "five_calls"), (2, MOCKS / "snapshot"):
            results = self.results("run", "-c", worker, "cycles-die", "--shard", f"{index}/2",
                                   expect=None)
            if index == 1:
                first = results
            first["collectors"][0]["build"] = results["collectors"][0]["build"]
            first["shard"]["index"] = index
            (self.folder / f"{index}.json").write_text(json.dumps(first))
        refusal = self.sweepcheck("report", "1.json", "2.json", "-f", "json", expect=2).stderr
        self.assertIn("different builds", refusal)

    def test_a_run(self):
        merged = self.same_as_whole(
            "run", "*/old-holder-*", "no-barrier", "cycles-die", "--variants", 4,
            "-c", "refgc", "-c", doing("drop-barrier"), "mocks", expect=1)
        found = violations(merged)[0]
        self.assertTrue((self.folder / "merged" / found["trace"]).exists())
        self.assertTrue(found["replay"].endswith(f"does=drop-barrier {found['trace']}"))
        self.sweepcheck("compare", "out", "merged", "--strict")

    def test_searches_that_find_bugs(self):
        for search in [("fuzz", "--seed", 7, "--programs", 520, "-c", doing("drop-barrier")),
                       ("exhaust", "--depth", 3, "-c", doing("crash"))]:
            with self.subTest(search[0]):
                self.assertTrue(violations(self.same_as_whole(*search, "--no-shrink", expect=1)))

    def test_more_shards_than_work(self):
        for command in [("run", "keeps-child"), ("fuzz", "--seed", 7, "--programs", 9),
                        ("exhaust", "--depth", 1)]:
            with self.subTest(command[0]):
                self.same_as_whole(*command, "-c", WORKER, shards=5, expect=0)
                self.assertEqual(self.statuses, 0)

    def test_an_entry_is_stale_if_its_witness_passes(self):
        (self.folder / "known").write_text(
            f'premature-sweep witness="{"; ".join(PUT_INTO_OLD)}" -- it fails\n'
            'crash witness="minor" -- it passes\n')
        merged = self.same_as_whole("run", "-c", doing("drop-barrier"), "--known-failures", "known",
                                    expect=1)
        self.assertEqual([each["line"] for each in merged["stale"]], [2])
        self.assertEqual(self.statuses, 1)

    def test_shards_that_do_not_belong_together_are_refused(self):
        run, fuzz, exhaust = (("run", "keeps-child"), ("fuzz", "--programs", 2, "--seed", 1),
                              ("exhaust", "--depth", 2))
        for first, second, shard, words in [
                (run, run, "1/2", "both shard 1/2"),
                (run, run, "2/3", "shard 2/3, but a/results.json is shard 1/2"),
                (run, (*run, "only-major"), "2/2", "only-major"),
                (run, (*run, "--variants", 2), "2/2", "--variants=2"),
                (run, (*run, "-c", doing("nothing")), "2/2", "does=nothing"),
                (fuzz, (*fuzz[:-1], 2), "2/2", "--seed=2"),
                (exhaust, (*exhaust, "--slots", 1), "2/2", "shard 2/2 is missing")]:
            with self.subTest(words):
                self.sweepcheck(*first, "-c", WORKER, "--shard", "1/2", "--out", "a")
                self.sweepcheck(*second, "-c", WORKER, "--shard", shard, "--out", "b")
                self.refused("report", "a", "b", "-f", "csv", saying=[words])

    def test_the_guides_example_for_parallel(self):
        done = self.example(re.search(r"(?s)```sh\n(parallel .*?)```", GUIDE)[1])
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn('tests="1" failures="0"', (self.folder / "merged/junit.xml").read_text())

    def test_the_guides_example_for_slurm(self):
        (self.folder / "worker").symlink_to(WORKER)
        script = re.search(r"(?s)```\n(sbatch .*?)```", GUIDE)[1]
        done = self.example(SBATCH + script.replace("32", "2").replace("--time 3600",
                                                                       "--programs 40"))
        self.assertEqual(done.returncode, 0, done.stderr)
        search, = json.loads((self.folder / "merged/results.json").read_text())["searches"]
        self.assertEqual(search["programs"], 40)
        self.assertTrue((self.folder / "merged/report.md").exists())

    def test_the_commands_of_the_guides_pipelines(self):
        (self.folder / "build").mkdir()
        (self.folder / "build/worker").symlink_to(WORKER)
        for pipeline in re.findall(r"(?s)```yaml\n(.*?)```", GUIDE):
            run, merge = re.findall(r"- (?:run: )?(sweepcheck .*)", pipeline)
            run = run.replace("${{ matrix.shard }}/${{ strategy.job-total }} --out results",
                              "$CI_NODE_INDEX/4 --out shards/$CI_NODE_INDEX")
            for index in "1234":
                self.example(run, CI_NODE_INDEX=index, CI_NODE_TOTAL="4")
                self.assertEqual(self.example(merge).returncode, 2 * (index != "4"))
            shutil.rmtree(self.folder / "shards")
