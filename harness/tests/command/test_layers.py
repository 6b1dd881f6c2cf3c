"""scripts/tools/layers.py reports each kind of breach in a made-up tree, and passes a clean one."""
import json
import shlex
import subprocess
import sys

from support import SOURCE, CommandTest


def defines(name):
    return f"void {name}(void) {{}}\n"


def calls(name, caller=None):
    return f"void {name}(void);\nvoid {caller or 'calls_' + name}(void) {{ {name}(); }}\n"


class Layers(CommandTest):
    def setUp(self):
        super().setUp()
        self.build = self.folder / "build"
        self.build.mkdir()
        (self.build / "CMakeCache.txt").write_text(f"CMAKE_HOME_DIRECTORY:INTERNAL={self.folder}\n")
        self.commands = []
        self.add("harness/include/sweepcheck/adapter.h",
                 "/* Not sc_private(). */\nvoid sc_public(void);\n")
        self.add("harness/base/text.c", defines("text"))

    def add(self, name, text="", target="all", flags=()):
        """Writes a file, and compiles it if it is no header."""
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        if file.suffix == ".c":
            (self.build / f"{target}.dir").mkdir(exist_ok=True)
            command = ["cc", f"-I{self.folder}/harness", *flags, "-o",
                       f"{target}.dir/{len(self.commands)}.o", "-c", str(file)]
            subprocess.run(command, cwd=self.build, check=True)
            self.commands.append(
                {"directory": str(self.build), "command": shlex.join(command), "file": str(file)})

    def check(self, expect=1):
        (self.build / "compile_commands.json").write_text(json.dumps(self.commands))
        done = subprocess.run([sys.executable, SOURCE / "scripts/tools/layers.py", self.build],
                              text=True, capture_output=True)
        self.assertEqual(done.returncode, expect, done.stdout + done.stderr)
        self.assertNotIn("Traceback", done.stderr)
        return done.stdout + done.stderr

    def test_a_clean_tree_passes(self):
        self.add("harness/base/text.h")
        self.add("harness/sources/cases/catalog.c",
                 '#include "base/text.h"\n' + calls("text") + calls("control"))
        self.add("cases/controls.c", defines("control"))
        self.add("harness/engine/one.c", calls("two", "one"))  # only adapters' files are ordered
        self.add("harness/engine/two.c", calls("one", "two"))
        self.add("harness/adapters/support/holds.c", defines("hold"))
        self.add("harness/adapters/a/main.c", calls("hold") + calls("store"))
        self.add("harness/adapters/a/paths.c", calls("text", "store"))
        self.add("reference/src/heap.h")
        self.add("reference/src/heap.c", '#include "heap.h"\n')
        self.assertEqual(self.check(expect=0), "")

    def test_an_include_of_a_later_folder(self):
        self.add("harness/model/model.h")
        self.add("harness/trace/op.h", '#include "model/model.h"\n')
        self.add("harness/base/array.h", '#  include "../model/model.h"\n')
        self.assertEqual(self.check().splitlines(), [
            'harness/base/array.h includes "../model/model.h" (harness/model/model.h): '
            "base may not use model, which comes after it",
            'harness/trace/op.h includes "model/model.h" (harness/model/model.h): '
            "trace may not use model, which comes after it"])

    def test_calls_data_and_weak_references_to_a_later_folder(self):
        self.add("harness/supervisor/commands/run.c", defines("run") + "int count, maybe;\n")
        self.add("harness/supervisor/output/table.c", calls("run") +
                 "extern int count, maybe __attribute__((weak));\n"
                 "int sum(void) { return count + maybe; }\n")
        report = self.check()
        for name in "run", "count", "maybe":
            self.assertIn(f"harness/supervisor/output/table.c refers to {name} "
                          "(harness/supervisor/commands/run.c)", report)

    def test_only_public_functions_may_be_called_from_anywhere(self):
        self.add("harness/worker/calls.c", defines("sc_public") + defines("sc_private"))
        self.add("harness/model/heap.c", calls("sc_public"))
        self.check(expect=0)
        self.add("harness/model/ages.c", calls("sc_private"))
        self.assertIn("refers to sc_private", self.check())

    def test_earlier_folders_that_are_barred(self):
        pairs = [("workloads", used) for used in ("model", "engine", "sources")]
        pairs += [("supervisor/bench", used) for used in ("engine", "sources", "worker")]
        for user, used in pairs:
            self.add(f"harness/{used}/it.h")
            self.add(f"harness/{user}/{used}.h", f'#include "{used}/it.h"\n')
        report = self.check()
        for user, used in pairs:
            self.assertIn(f"{user} may not use {used}\n", report)

    def test_no_adapter_is_used_by_another_or_by_support(self):
        self.add("harness/adapters/a/main.c", defines("start"), target="a")
        self.add("harness/adapters/b/main.c", calls("start"), target="b")
        self.add("harness/adapters/support/holds.c", calls("start"))
        report = self.check()
        self.assertIn("b/main.c refers to start (harness/adapters/a/main.c): one adapter", report)
        self.assertIn("adapters/support may not use adapters/a", report)

    def test_adapters_may_define_the_same_name(self):
        for name in "a", "b":
            self.add(f"harness/adapters/{name}/paths.c", defines("start"), target=name)
            self.add(f"harness/adapters/{name}/main.c", calls("start"), target=name)
        self.check(expect=0)

    def test_a_workload_reaches_an_adapter_only_through_its_native_header(self):
        self.add("harness/adapters/a/native.h", calls("allocate"))
        self.add("harness/adapters/a/heap.c", defines("allocate"), target="a")
        self.add("harness/workloads/programs/trees.c", "#include SC_NATIVE_HEADER\n", target="a",
                 flags=[f'-DSC_NATIVE_HEADER="{self.folder}/harness/adapters/a/native.h"'])
        self.check(expect=0)
        self.add("harness/workloads/run.c", calls("allocate"))
        self.assertIn("workloads may not use adapters/a", self.check())

    def test_a_cycle_of_calls_and_data_in_an_adapter(self):
        self.add("harness/adapters/a/main.c", "int state;\n" + calls("store"))
        self.add("harness/adapters/a/paths.c", calls("load", "store"))
        self.add("harness/adapters/a/shapes.c",
                 "extern int state;\nvoid load(void) { state++; }\n")
        report = self.check()
        self.assertEqual(report.count("the files of adapters/a form a cycle"), 1)
        for step in ("main.c refers to store", "paths.c refers to load",
                     "shapes.c refers to state (harness/adapters/a/main.c)"):
            self.assertIn(step, report)

    def test_a_cycle_of_includes_in_support(self):
        self.add("harness/adapters/support/one.h", '#include "two.h"\n')
        self.add("harness/adapters/support/two.h", '#include "adapters/support/one.h"\n')
        self.assertIn("the files of adapters/support form a cycle", self.check())

    def test_the_reference_collector_uses_nothing_of_the_harness(self):
        self.add("reference/src/heap.h", "#include <sweepcheck/adapter.h>\n")
        self.add("reference/src/heap.c", calls("text"))
        self.assertEqual(self.check().count("reference/ may use nothing from harness/"), 2)

    def test_a_folder_that_is_not_listed(self):
        names = [f"harness/{folder}stray.h" for folder in ("", "cli/", "adapters/",
                                                           "supervisor/", "supervisor/new/")]
        for name in names:
            self.add(name)
        report = self.check()
        for name in names:
            self.assertIn(f"{name} is in a folder that has no layer", report)

    def test_an_unfinished_build_is_no_pass(self):
        (self.build / "all.dir/0.o").unlink()
        self.assertIn("harness/base/text.c has not been compiled", self.check(expect=2))
        (self.build / "CMakeCache.txt").unlink()
        self.assertIn("CMakeCache.txt", self.check(expect=2))
