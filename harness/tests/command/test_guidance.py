"""fuzz with large counts, and with a corpus."""
import os
import shutil
import unittest

from support import IS_SANITIZED, violations
from test_quantities import COUNTS, FIELDS
from toy import BARRIER, ToyTest

FAULTY = "refgc-faulty:fault=drop-barrier"


class Counts(ToyTest):
    def first_find(self, *arguments):
        return violations(self.results("fuzz", "-c", "./worker", "--seed", 1, "--programs", 200000,
                                       "--fail-fast", "-j1", *arguments, expect=1))[0]

    @unittest.skipIf(IS_SANITIZED, "the shrinker would run out of time")
    def test_a_count_of_collections_is_found_and_shrinks_to_one_line(self):
        self.toy(*COUNTS["a holder stamped with an 8-bit epoch"])
        found = self.first_find()
        self.assertLessEqual(found["operations"], 10)
        trace = self.folder / "out" / found["trace"]
        self.assertRegex(trace.read_text(), r"\n(minor|major) 25\d")

    def test_counts_of_holders_and_stores_are_found(self):
        fewer_stores = [(old, new.replace("UINT16_MAX", "255"))
                        for old, new in COUNTS["a 16-bit count of stores"]]
        for name, edits in [("holders", COUNTS["a remembered set of 4,096"]),
                            ("stores", fewer_stores)]:
            with self.subTest(name):
                self.toy(*edits, flags=["-O2"])
                self.assertEqual(self.first_find("--no-shrink")["kind"], "premature-sweep")


class Corpus(ToyTest):
    def fuzz(self, *arguments, collector="refgc", programs=200, seed=1, corpus="corpus", expect=0):
        return self.sweepcheck("fuzz", "-c", collector, "--seed", seed, "--programs", programs,
                               "--corpus", corpus, "--out", "out", *arguments, expect=expect).stdout

    def files(self, corpus="corpus"):
        return {path.name: path.read_bytes() for path in (self.folder / corpus).iterdir()
                if path.is_file()}

    def plant(self, name, *operations, collector="refgc"):
        (self.folder / "corpus").mkdir(exist_ok=True)
        return self.write_trace(f"collector {collector}", *operations, name=f"corpus/{name}")

    def test_it_is_made_of_traces_and_read_again(self):
        self.assertIn("0 traces read", self.fuzz(corpus="new/corpus"))
        names = sorted(self.files("new/corpus"))
        self.assertGreater(len(names), 20)
        self.assertIn(f"{len(names)} traces read, 0 passed over",
                      self.fuzz(corpus="new/corpus", seed=2))
        self.assertLessEqual(set(names), set(self.files("new/corpus")))
        told = self.sweepcheck("replay", "-q", *(f"new/corpus/{name}" for name in names[:20]),
                               expect=None)
        self.assertNotEqual(told.returncode, 2, told.stderr)

    def test_a_seed_and_a_corpus_give_one_search_whatever_j_is(self):
        toy = self.toy(flags=["-O2"])
        self.fuzz(collector=toy, programs=20)
        shutil.copytree(self.folder / "corpus", self.folder / "copy")
        self.fuzz("-j1", collector=toy, programs=2500, seed=2)
        self.fuzz("-j4", collector=toy, programs=2500, seed=2, corpus="copy")
        self.assertEqual(self.files(), self.files("copy"))

    def test_it_is_bounded_and_leaves_other_files_alone(self):
        self.fuzz(programs=20)
        folder = self.folder / "corpus"
        edited = folder / min(self.files())
        edited.write_bytes(b"\xef\xbb\xbf" + edited.read_bytes().replace(b"\n", b"\r\n"))
        others = {edited.name: edited.read_bytes(), "notes.txt": b"mine", "empty.trace": b"",
                  "0123456789abcdef.trace": b"sweepcheck-trace 1\ncollector refgc\naudit\n",
                  "binary.trace": bytes(range(256)), "newer.trace": b"sweepcheck-trace 99\n",
                  "other.trace": b"sweepcheck-trace 1\ncollector lua\nnew r0 table\n"}
        count = len(self.files())
        for name, text in others.items():
            (folder / name).write_bytes(text)
        os.mkfifo(folder / "pipe.trace")
        (folder / "folder.trace").mkdir()
        self.assertIn(f"{count + 1} traces read, 6 passed over", self.fuzz(programs=1500, seed=2))
        self.assertRegex(self.fuzz(programs=1500, seed=3), r" [1-9]\d* deleted")
        files = self.files()
        self.assertEqual({name: files[name] for name in others}, others)
        self.assertEqual(sum(b"collector refgc" in text for text in files.values()), 512)
        self.assertLess(max(text.count(b"\n") for text in files.values()), 1030)

    def test_no_mistake_in_a_trace_is_made_again(self):
        self.plant("raw.trace", "new r0 plain 2", "make-old r0", "new r1 plain",
                   "store r0 0 r1 via raw", "drop r1", "minor", "load r1 r0 0")
        self.plant("stack.trace", "new r0 unregistered-malloc", "resume r0", "new r1 plain",
                   "hold r1 frame", "major", "release r1")
        self.plant("hidden.trace", "new r0 plain", "hide r0 frame", "major", "release r0")
        self.plant("huge.trace", "garbage 16000000 plain 16", "major 16000000",
                   "new r0 bytes 0 1000000000", "limit-heap 1", "new r0 plain")
        [search] = self.results("fuzz", "-c", "refgc", "--seed", 1, "--programs", 100, "--corpus",
                                "corpus", "--memory-limit", "500M")["searches"]
        self.assertEqual((search["expected_losses"], search["violations"]), (0, []))

    def test_a_find_is_kept_and_tried_by_the_next_search(self):
        self.fuzz("--fail-fast", "-j1", collector=FAULTY, expect=1)
        [find] = [name for name in self.files() if name.startswith("find-")]
        for name in set(self.files()) - {find}:
            (self.folder / "corpus" / name).unlink()
        self.assertIn("premature-sweep", self.fuzz(collector=FAULTY, programs=1, seed=9, expect=1))
        self.fuzz()
        self.assertIn(find, self.files())

    def test_a_trace_that_comes_near_a_bug_is_mutated_into_it(self):
        # The barrier is lost for a holder that has been through just so many majors.
        toy = self.toy((FIELDS, FIELDS + " unsigned majors;"),
                       ("object->is_marked = object->is_gray = false;",
                        "object->is_marked = object->is_gray = false, object->majors++;"),
                       (BARRIER, BARRIER + " && holder->majors != 177"))
        self.sweepcheck("fuzz", "-c", toy, "--seed", 1, "--programs", 400)
        self.plant("near.trace", "new r0 object 2", "major 177", collector=toy)
        self.assertIn("premature-sweep", self.fuzz("--no-shrink", "--fail-fast", collector=toy,
                                                   programs=400, expect=1))

    def test_bad_input(self):
        (self.folder / "file").write_text("")
        for arguments, words in [(("--corpus", "file"), "cannot make the folder file"),
                                 (("--corpus", ""), "--corpus"),
                                 (("--corpus", "a", "--input", "file"), "cannot go with")]:
            done = self.sweepcheck("fuzz", "-c", "refgc", *arguments, expect=2)
            self.assertIn(words, done.stderr)
