"""Edits a results file at random. Reports must be written or refused, and never end in a traceback.

FUZZ_SECONDS in the environment makes it search for that long, from a fresh seed.
"""
import contextlib
import io
import itertools
import json
import os
import random
import sys
import time
from xml.etree import ElementTree

from made_up_results import HOSTILE, MACHINE, ResultsTest, everything
from support import BUILD

sys.path.insert(0, str(BUILD / "share/sweepcheck"))
from report.command import main  # noqa: E402

ODD_VALUES = (None, True, 0, -1, 1, 0.5, 2 ** 63, 1e19, 1e-320, float("nan"), [], {}, [0], [{}], "",
              "x", "\n", HOSTILE, "a/../b.trace", "x" * 5000 + ".trace", "gc:fault=", "fail")
FINDING = {"kind": "missing-mark", "message": "m", "signature": "s", "extension": "e",
           "offset": "8", "story": [{"label": "l", "text": "t"}], "known": False, "entry": "e"}
AUDIT = {"command": "c", "runtimes": [{"name": "r", "version": "1"}], "findings": [FINDING],
         "suspicions": [{**FINDING, "signature": "other"}],
         "extensions": [{"name": "e", "methods_defined": 2, "methods_called": 1,
                         "uncalled": ["f"]}],
         "types": [{"extension": "e", "type": "t", "protected": False, "objects": 3}]}


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], (dict, list)):
            yield from places(node[key])


def edit(run, chance):
    node, key = chance.choice(list(places(run)))
    way = chance.randrange(6)
    if way == 0:
        del node[key]
    elif way == 1 and isinstance(node, list):
        node.append(json.loads(json.dumps(node[key])))
    else:
        # Mostly of the right type, to get past the schema.
        kind = (int, float) if isinstance(node[key], float) else type(node[key])
        alike = [value for value in ODD_VALUES if isinstance(value, kind)]
        node[key] = json.loads(json.dumps(chance.choice(alike if way > 2 and alike
                                                        else ODD_VALUES)))


class FuzzedResults(ResultsTest):
    def run_in_process(self, seed, *words):
        errors = io.StringIO()
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(errors):
            status = main([str(word) for word in words])
        self.assertFalse("Traceback" in errors.getvalue(), f"seed {seed}: {errors.getvalue()}")
        return status

    def try_seed(self, seed, with_plots):
        chance = random.Random(seed)
        run = json.loads(json.dumps({"machine": MACHINE, "shard":
                                     {"index": 1, "count": 1, "unjudged": ["gc2"]},
                                     "stale": [{"message": "m"}], "exit_status": 1,
                                     "audits": [AUDIT], **everything("gc2")}))
        for _ in range(chance.randint(1, 4)):
            edit(run, chance)
        edited, out = self.folder / self.write_run("edited", **run), self.folder / "out"
        plain = self.folder / "plain"
        formats = "html" if with_plots else "markdown,csv,junit,benchmark,json"
        status = self.run_in_process(seed, "report", edited, *[plain] * (seed % 2), "--no-plots",
                                     "-f", formats, "-o", out)
        if status == 0 and not with_plots:
            ElementTree.parse(out / "junit.xml")
            self.assertEqual(self.run_in_process(seed, "report", out, "-f", "junit"), 0, seed)
        self.run_in_process(seed, "compare", *chance.sample([plain, edited], 2),
                            *["--planted=gc:*"] * (seed % 3 == 0))
        return status == 0

    def test_an_edited_file_is_reported_or_refused(self):
        self.write_run("plain", audits=[AUDIT], **everything("gc2"))
        seconds = float(os.environ.get("FUZZ_SECONDS", 0))
        deadline = time.monotonic() + seconds
        seeds = itertools.takewhile(lambda _: time.monotonic() < deadline,
                                    itertools.count(random.getrandbits(32))) if seconds \
            else range(200)
        accepted = [self.try_seed(seed, seconds and seed % 101 == 0) for seed in seeds]
        print(f"{len(accepted)} files, of which {sum(accepted)} were accepted")
        self.assertEqual(set(accepted), {False, True})
