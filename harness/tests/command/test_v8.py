"""The V8 adapter. scripts/tools/long/v8.sh runs all of its cases, on two builds."""
import platform
import subprocess
import unittest

from support import SOURCE, WORKERS, CommandTest, violations


@unittest.skipUnless((WORKERS / "v8").exists(), "needs the v8 worker")
class V8(CommandTest):
    def test_the_doctor_finds_no_mistake(self):
        self.assertIn("No mistakes", self.sweepcheck("doctor", "-c", "v8").stdout)

    def test_a_raw_store_loses_an_object_in_a_minor_and_behind_the_marker(self):
        results = self.results("run", "-c", "v8", "--strict", "--variants", 4,
                               "old-holder-keeps-young-child", "hidden-behind-the-marker")
        controls = results["collectors"][0]["controls"]
        self.assertEqual((controls["old-to-young"], controls["insertion"]), ("seen", "seen"))

    def test_random_programs_stay_in_their_tiers(self):
        (search,) = self.results("fuzz", "-c", "v8", "--seed", 1, "--programs", 30)["searches"]
        self.assertGreater(search["conclusive"], 20)

    @unittest.skipUnless(platform.machine() == "x86_64", "the sabotage is x86-64 code")
    def test_a_barrier_that_turbofan_alone_leaves_out_is_blamed_on_it(self):
        subprocess.run([SOURCE / "harness/adapters/v8/sabotage.sh", WORKERS / "v8", "turbofan",
                        self.folder], check=True)
        for tier, status in ("sparkplug", 0), ("turbofan", 1):
            trace = self.write_trace("new r0 object", "make-old r0", "new r1 object",
                                     f"store r0 first r1 via property.{tier}", "drop r1", "minor")
            found = violations(self.results("replay", trace, "-c", self.folder / "worker",
                                            "--no-shrink", expect=status))
            self.assertEqual(f"property.{tier}" in str(found), bool(status))
