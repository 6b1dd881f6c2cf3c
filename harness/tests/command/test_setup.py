"""scripts/run and the choice of adapters, in a tiny tree of two, on a machine with a mock apt."""
import json
import os
import shlex
import shutil
import subprocess
import sys
import unittest

from support import IS_SANITIZED, SOURCE, CommandTest

TREE = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.21)
        project(tiny NONE)
        set(SWEEPCHECK_WORKER_DIR "${PROJECT_BINARY_DIR}/libexec/sweepcheck")
        include(cmake/adapters.cmake)
        sweepcheck_add_adapters()
        file(COPY sweepcheck DESTINATION bin FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
        """,
    # It prints its arguments, and each worker with the runtime that it was built from.
    "sweepcheck": """#!/bin/sh
        echo "$@"
        cd "${0%/*}/../libexec/sweepcheck" && grep -H . -s heavy light
        exit 0
        """,
    "harness/adapters/light/needs.txt": "runtime liblight-dev\n",
    "harness/adapters/heavy/needs.txt": "on-request\nruntime libheavy-dev\ntools heavy-cc\n",
    **{f"harness/adapters/{name}/CMakeLists.txt": f"""
        if(EXISTS "$ENV{{MACHINE}}/{name}-is-broken")
          message(FATAL_ERROR "{name} is broken")
        elseif(SWEEPCHECK_{name.upper()}_PREFIX)
          cmake_path(GET SWEEPCHECK_{name.upper()}_PREFIX FILENAME found)
        elseif(EXISTS "${{PROJECT_BINARY_DIR}}/runtimes/{name}/usr/share/lib{name}-dev")
          set(found unpacked)
        elseif(EXISTS "$ENV{{MACHINE}}/own-{name}"
               OR NOT EXISTS "$ENV{{MACHINE}}/missing/lib{name}-dev")
          set(found system)
        else()
          sweepcheck_absent_worker({name})
          return()
        endif()
        file(REMOVE "${{SWEEPCHECK_WORKER_DIR}}/{name}.absent")
        file(WRITE "${{SWEEPCHECK_WORKER_DIR}}/{name}" "${{found}}\\n")
        """ for name in ("light", "heavy")},
}
TOOLS = {
    "sudo": 'exec "$@"',
    "dpkg-query": 'test -e "$MACHINE/missing/$4" || echo install ok installed',
    **{tool: shlex.join(["exec", sys.executable, "-IS",
                         f"{SOURCE}/harness/tests/command/mock_apt.py", tool]) + ' "$@"'
       for tool in ("apt-get", "apt-cache")},
}


@unittest.skipIf(IS_SANITIZED or not shutil.which("dpkg-deb"), "needs dpkg-deb, and runs no C")
class SetUp(CommandTest):
    def setUp(self):
        super().setUp()
        self.machine, self.build = self.folder / "machine", self.folder / "build"
        files = {**TREE, **{f"machine/bin/{name}": f"#!/bin/sh\n{text}\n"
                            for name, text in TOOLS.items()},
                 **{name: (SOURCE / name).read_text() for name in (
                     "scripts/run", "scripts/tools/common.sh", "scripts/tools/packages.sh",
                     "cmake/adapters.cmake")}}
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
            (self.folder / name).chmod(0o755)
        (self.machine / "missing").mkdir()
        self.lack("libheavy-dev", "libextra")
        self.let_apt()

    def lack(self, *packages):
        for package in packages:
            (self.machine / "missing" / package).touch()

    def let_apt(self, plan="", replaces="libbase (<< 1), libextra", is_offline=False):
        """`plan` is what it would do besides adding packages, or None if it refuses."""
        (self.machine / "state.json").write_text(json.dumps(
            {"plan": plan, "replaces": replaces, "is_offline": is_offline}))

    def run_script(self, *arguments, expect=0):
        """Returns what it printed, and what apt did apart from updating its lists."""
        log = self.machine / "log"
        log.write_text("")
        done = subprocess.run(
            ["scripts/run", *arguments], cwd=self.folder, text=True, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, env=dict(os.environ, MACHINE=str(self.machine),
                                               PATH=f"{self.machine}/bin:{os.environ['PATH']}"))
        self.assertEqual(done.returncode, expect, done.stdout)
        return done.stdout, [line for line in log.read_text().splitlines() if line != "update"]

    def test_a_plain_run_leaves_it_alone_even_if_the_machine_has_it(self):
        (self.machine / "own-heavy").touch()
        self.lack("liblight-dev", "heavy-cc")
        for arguments, installs in ([], ["install liblight-dev"]), (
                ["run", "heavy", "-c", "./heavy", "-ocheavy", "--", "-c", "heavy"], []):
            said, done = self.run_script(*arguments)
            self.assertEqual(done, installs)
            self.assertIn("light:system", said)
            self.assertNotIn("heavy:", said)
        self.assertEqual((self.build / "libexec/sweepcheck/heavy.absent").read_text(),
                         "libheavy-dev heavy-cc\n")
        self.assertTrue((self.build / "libexec/sweepcheck/heavy.on-request").exists())

    def test_every_spelling_asks_for_it(self):
        self.lack("heavy-cc")
        self.let_apt(plan="Remv mine [1.0]")
        for words in ("-c heavy", "-cheavy:gc=z", "-vc heavy", "-qcheavy", "--collector heavy:a=b",
                      "--collector=heavy", "--coll heavy", "-c light --c=heavy"):
            with self.subTest(words):
                said, done = self.run_script("fuzz", *words.split(), expect=2)
                self.assertIn("this needs heavy-cc, but apt would remove mine", said)
                self.assertEqual(done, [])

    def test_first_use_installs_what_is_harmless(self):
        self.lack("heavy-cc")
        said, done = self.run_script("run", "-c", "heavy:gc=z")
        self.assertEqual(done, ["install heavy-cc", "install libheavy-dev"])
        self.assertIn("run -c heavy:gc=z\nheavy:system", said)
        self.assertEqual(self.run_script(), ("run\nheavy:system\nlight:system\n", []))

    def test_a_runtime_that_is_here_is_used(self):
        (self.machine / "own-heavy").touch()
        said, done = self.run_script("run", "-c", "heavy")
        self.assertEqual(done, [])
        self.assertIn("heavy:system", said)

    def test_what_would_change_a_package_is_unpacked(self):
        for behaviour, reason in (
                ({"plan": "Remv mine [1.0]"}, "apt would remove mine"),
                ({"plan": "Inst libheavy1 [1.0] (2.0 Debian:12 [amd64])"}, "upgrade libheavy1"),
                ({"replaces": "old (<< 1), mine"}, "replace files of mine"),
                ({"plan": None}, "cannot install it beside")):
            with self.subTest(reason):
                for folder in self.build / "runtimes", self.machine / "trees":
                    shutil.rmtree(folder, ignore_errors=True)
                self.let_apt(**behaviour)
                said, done = self.run_script("run", "-c", "heavy")
                self.assertEqual(done, ["download libheavy-dev libheavy1 libextra"])
                self.assertIn(reason, said)
                self.assertIn("heavy:unpacked", said)
        self.assertEqual(self.run_script("run", "-c", "heavy")[1], [])
        link = self.build / "runtimes/heavy/usr/share/libextra"
        self.assertEqual((os.readlink(link), link.read_text()), ("../../etc/libextra", "unpacked"))

    def test_a_failed_download_leaves_no_runtime(self):
        self.let_apt(plan=None, is_offline=True)
        self.assertIn("could not download", self.run_script("run", "-c", "heavy", expect=2)[0])
        self.assertFalse((self.build / "runtimes/heavy").exists())

    def test_no_install_is_honoured(self):
        self.lack("liblight-dev", "heavy-cc")
        self.run_script("--no-install", "run", "-c", "heavy")
        self.assertEqual((self.machine / "log").read_text(), "")
        self.assertTrue((self.build / "libexec/sweepcheck/heavy.absent").exists())

    def test_a_worker_that_does_not_build_stops_no_later_run(self):
        (self.machine / "heavy-is-broken").touch()
        self.assertIn("heavy is broken", self.run_script("run", "-c", "heavy", expect=2)[0])
        self.assertIn("light:system", self.run_script()[0])

    def test_a_prefix_lasts_for_one_command(self):
        self.lack("liblight-dev")
        (self.folder / "my build").mkdir()
        said, done = self.run_script("--prefix", "light=my build", "--prefix=heavy=my build")
        self.assertEqual(done, [])
        self.assertIn("heavy:my build\nlight:my build", said)
        self.assertIn("heavy:my build\nlight:system",
                      self.run_script("--prefix", "heavy=my build")[0])
        self.assertFalse(self.build.exists())

    def test_a_bad_prefix_is_named(self):
        for words, complaint in (([], "takes NAME=DIR"), (["heavy"], "takes NAME=DIR"),
                                 (["hevy=."], "'hevy' is none of heavy light"),
                                 (["heavy=nowhere"], "no folder 'nowhere'")):
            self.assertIn(complaint, self.run_script("--prefix", *words, expect=2)[0])
