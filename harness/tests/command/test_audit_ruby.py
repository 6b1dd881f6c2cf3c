"""The audit of Ruby, on extensions with each mistake and on right ones.

SWEEPCHECK_AUDITED_RUBY names a Ruby to use in place of the PATH's.
"""
import json
import os
import platform
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import BUILD, SOURCE, CommandTest

INPUTS = SOURCE / "harness/tests/audit/ruby"
RUBY = os.environ.get("SWEEPCHECK_AUDITED_RUBY") or shutil.which("ruby")
LIBRARY = BUILD / "lib/sweepcheck/audit/ruby.so"

# The kind, the type, the method that stored it and the method that used it.
MISTAKES = {
    ("missing-barrier", "barrier", "Twins::Barrier#put", None),
    ("missing-barrier", "elsewhere", "Twins::Elsewhere#put", None),
    ("missing-barrier", "argument", "Twins.put_into", None),
    ("missing-barrier", "raising", "Twins::Raising#put", None),
    ("missing-barrier", "yielding", "Twins::Yielding#put", None),
    ("missing-mark", "unmarked", "Twins::Unmarked#initialize", "Twins::Unmarked#describe"),
    ("missing-mark", "Twins::Untyped", "Twins::Untyped#set", "Twins::Untyped#get"),
    ("missing-mark", "owner", "Twins::Owner#put", "Twins::Owner#describe"),
    ("missing-mark", "updated", "Twins::Updated#keep", "Twins::Updated#show"),
    ("missing-mark", None, "Twins.remember", "Twins.recall"),
    ("missing-mark", "table", "Twins::Table#enter", "Twins::Table#look_up"),
    ("missing-mark", None, "Twins.add_name", "Twins.first_name"),
    ("missing-update", "moving_table", "Twins::MovingTable#add", "Twins::MovingTable#find"),
    ("missing-update", "movable", "Twins::Movable#hold", "Twins::Movable#fetch"),
    ("missing-update", None, "Twins::Client#subscribe", "Twins::Client#notify"),
    ("missing-update", None, "Init_twins", "Twins.make_record"),
    ("unreported-memory", "heavy", "Twins::Heavy#fill", None),
}
EMBEDDED_MISTAKES = {
    ("missing-mark", "embedded", "Twins::Embedded#embed", "Twins::Embedded#read"),
    ("missing-barrier", "declared", "Twins::Declared#declare", None),
}
THOROUGH_MISTAKES = {
    ("unrooted-value", None, "Twins.join_items", "Twins.join_items"),
    ("unrooted-value", None, "Twins.count_letters", "Twins.count_letters"),
}


def start_compiler(source, output, *flags):
    output.parent.mkdir(exist_ok=True)
    return subprocess.Popen(["cc", "-shared", "-fPIC", "-O2", "-g", source, "-o", output, *flags])


def outline(findings):
    return {(finding["kind"], finding.get("type"), finding.get("stored_by"),
             finding.get("used_by")) for finding in findings}


@unittest.skipUnless(LIBRARY.exists(), "the library is not built")
class LibraryTest(CommandTest):
    def audit(self, *command, expect, options=()):
        self.done = self.sweepcheck("audit", "--out", "out", *options, "--", *command,
                                    expect=expect)
        audit, = json.loads((self.folder / "out/results.json").read_text())["audits"]
        return audit


class OtherProgramTest(LibraryTest):
    def test_a_program_that_is_not_ruby_is_left_alone(self):
        self.audit("sh", "-c", "seq 1000 | sort -r | head -n 1", expect=2)
        self.assertEqual(self.done.stdout, "999\n")

    def test_an_unsupported_ruby_is_refused(self):
        (self.folder / "old.c").write_text(
            'const char ruby_version[] = "2.7.8"; void ruby_init(void) {} int main(void) {}')
        subprocess.run(["cc", "-rdynamic", "old.c", "-o", "old"], cwd=self.folder, check=True)
        self.audit("./old", expect=2)
        self.assertIn("2.7.8", self.done.stderr)
        self.assertIn("3.1 and 4.0", self.done.stderr)


@unittest.skipUnless(RUBY and platform.machine() == "x86_64", "it needs a Ruby on x86-64")
class ExtensionTest(LibraryTest):
    @classmethod
    def setUpClass(cls):
        query = 'puts RUBY_VERSION, RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir")'
        version, *headers = subprocess.check_output(
            [RUBY, "--disable-gems", "-rrbconfig", "-e", query], text=True).splitlines()
        if not version.startswith(("3.1.", "4.0.")) or not Path(headers[0], "ruby.h").exists():
            raise unittest.SkipTest("it needs Ruby 3.1 or 4.0, with its headers")
        cls.mistakes = MISTAKES | (EMBEDDED_MISTAKES if version >= "4" else set())

        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.built = Path(folder.name)
        library = cls.built / "library.so"
        start_compiler(INPUTS / "library.c", library).wait()
        flags = [f"-I{header}" for header in headers]
        compilers = [
            start_compiler(INPUTS / "twins.c", cls.built / "wrong/twins.so", "-DIS_RIGHT=0",
                           library, *flags),
            start_compiler(INPUTS / "twins.c", cls.built / "right/twins.so", "-DIS_RIGHT=1",
                           library, *flags, "-fno-plt", "-Wl,-z,now"),
            start_compiler(INPUTS / "lookalikes.c", cls.built / "right/lookalikes.so", *flags)]
        assert [compiler.wait() for compiler in compilers] == [0, 0, 0]

    def run_script(self, folder, script, *arguments, expect, options=()):
        """Also checks that the audit changes nothing that the script prints."""
        command = [RUBY, "--disable-gems", f"-I{self.built / folder}", INPUTS / script, *arguments]
        audit = self.audit(*command, expect=expect, options=options)
        self.assertEqual(self.done.stdout, subprocess.check_output(command, text=True))
        return audit

    def test_each_mistake_is_proven_once(self):
        for setting in "main", "thread", "fiber", "fork":
            with self.subTest(setting):
                audit = self.run_script("wrong", "twins.rb", setting, expect=1)
                self.assertEqual(outline(audit["findings"]), self.mistakes)
                self.assertEqual(len(audit["findings"]), len(self.mistakes))

    def test_a_finding_points_at_its_cause(self):
        audit = self.run_script("wrong", "twins.rb", expect=1)
        found = {finding["stored_by"]: finding for finding in audit["findings"]}
        self.assertIn("another object", found["Twins::Elsewhere#put"]["evidence"])
        self.assertNotIn("another object", found["Twins::Barrier#put"]["evidence"])
        self.assertEqual(found["Twins::Table#enter"]["place"],
                         "a value of an st_table, reached from offset 32 in its struct of 40 bytes")
        self.assertRegex(found["Twins.add_name"]["place"], "^a key of an st_table, .* the static")
        if "field" in found["Twins::Table#enter"]:  # the command can read debug information
            self.assertEqual(found["Twins.add_name"]["field"], "names")
            self.assertRegex(found["Twins.add_name"]["used_at"], r"^twins\.c:")

    def test_it_says_what_it_covered(self):
        audit = self.run_script("right", "twins.rb", "fork", expect=0)
        extension, = audit["extensions"]
        methods = 32 if self.mistakes > MISTAKES else 29
        self.assertEqual((extension["name"], extension["methods_defined"],
                          extension["methods_called"]), ("twins", methods, methods))
        types = {type["type"]: (type["protected"], type["objects"]) for type in audit["types"]}
        self.assertEqual(types["heavy"], (False, 17))
        self.assertEqual(types["elsewhere"], (True, 2))

    def test_the_right_twins_are_not_even_suspected(self):
        for setting in "main", "thread", "fiber":
            with self.subTest(setting):
                audit = self.run_script("right", "twins.rb", setting, expect=0)
                self.assertEqual(audit["findings"] + audit["suspicions"], [])

    def test_thorough_finds_what_is_unrooted_inside_a_call(self):
        audit = self.run_script("wrong", "twins.rb", expect=1, options=["--thorough"])
        self.assertEqual(outline(audit["findings"]), self.mistakes | THOROUGH_MISTAKES)
        self.run_script("right", "twins.rb", expect=0, options=["--thorough"])

    def test_right_code_that_looks_wrong_is_at_most_suspected(self):
        for options in [], ["--thorough"]:
            with self.subTest(options):
                audit = self.run_script("right", "lookalikes.rb", expect=0, options=options)
                self.assertIn(("missing-mark", "thing", "Thing#repeated?", None),
                              outline(audit["suspicions"]))
