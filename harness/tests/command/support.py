"""What the tests of the command share."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("SWEEPCHECK_BUILD", SOURCE / "build"))
SWEEPCHECK = BUILD / "bin/sweepcheck"
WORKERS = BUILD / "libexec/sweepcheck"
MOCKS = BUILD / "mocks"
IS_LONG = "SWEEPCHECK_LONG" in os.environ
IS_SANITIZED = "SWEEPCHECK_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()


class CommandTest(unittest.TestCase):
    """Each test runs in an empty folder of its own."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="sweepcheck test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def sweepcheck(self, *arguments, expect=0, **options):
        """Runs the command. `expect` is its exit status, or None for any."""
        done = subprocess.run([SWEEPCHECK, *map(str, arguments)], cwd=self.folder, text=True,
                              capture_output=True, timeout=500, **options)
        if expect is not None:
            self.assertEqual(done.returncode, expect, done.stdout[-4000:] + done.stderr[-4000:])
        return done

    def results(self, *arguments, expect=0, **options):
        """Runs the command with `--out out`, and returns its results.json."""
        self.sweepcheck(*arguments, "--out", "out", expect=expect, **options)
        return json.loads((self.folder / "out/results.json").read_text())

    def write_trace(self, *operations, name="written.trace"):
        path = self.folder / name
        path.write_text("\n".join(["sweepcheck-trace 1", *operations, ""]))
        return path


@unittest.skipIf(IS_SANITIZED, "a worker outside the tree is not linked with the sanitizers")
class InstalledTest(CommandTest):
    """Its shell commands find the package, installed in a scratch prefix."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.prefix = Path(folder.name)
        subprocess.run(["cmake", "--install", BUILD, "--prefix", cls.prefix], check=True,
                       stdout=subprocess.DEVNULL)

    def shell(self, script, expect=0, prefix=None):
        prefix = prefix or self.prefix
        environment = dict(os.environ, PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig",
                           PATH=f"{prefix}/bin:{os.environ['PATH']}")
        done = subprocess.run(["bash", "-ec", script], cwd=self.folder, text=True, env=environment,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=500)
        self.assertEqual(done.returncode, expect, done.stdout[-4000:])
        return done.stdout


def violations(results):
    return [violation for entry in results.get("cases", []) + results.get("searches", [])
            for violation in entry["violations"]]
