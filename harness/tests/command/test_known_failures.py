"""Lists of known failures, as a run reads them."""
from support import violations
from unruly import KEEPS_CHILD, PUT_INTO_OLD, WORKER, UnrulyTest, doing

BUG = "premature-sweep shape=box slot=element path=put"
WITNESSED = f'premature-sweep witness="{"; ".join(PUT_INTO_OLD)}"'


class KnownFailures(UnrulyTest):
    def listing(self, entry, deed="drop-barrier", cases="keeps-child*", expect=0):
        (self.folder / "known").write_text(entry + " -- a reason\n")
        return self.results("run", "-c", doing(deed), cases, "--known-failures", "known",
                            expect=expect)

    def test_a_witness_matches_in_any_case_and_stays_a_failure(self):
        results = self.listing(f"{WITNESSED} versions=1.0..1.2")
        self.assertEqual([entry["outcome"] for entry in results["cases"]], ["fail", "fail"])
        self.assertEqual([each["known_reason"] for each in violations(results)], ["a reason"] * 2)
        self.sweepcheck("replay", "-c", doing("drop-barrier"), self.write_trace(*PUT_INTO_OLD),
                        "--known-failures", "known")

    def test_a_case_alone_matches_in_that_case_only(self):
        results = self.listing(f"premature-sweep case={KEEPS_CHILD} versions=..", expect=1)
        self.assertEqual([each["known"] for each in violations(results)], [True, False])

    def test_an_entry_hides_nothing_else(self):
        for field in ["path=set", "versions=1.2.4..", "versions=..1.1", "with=mode=second",
                      "collector=other", "rule=weak.kept", "case=mocks/only-major"]:
            with self.subTest(field):
                results = self.listing(f"{WITNESSED} {field}", expect=1)
                self.assertFalse(any(each["known"] for each in violations(results)))
        self.listing(WITNESSED.replace("premature-sweep", "corruption"), expect=1)
        self.listing(f"{WITNESSED} with=mode=first with=does=drop-barrier collector=unruly")

    def test_an_entry_is_stale_only_if_its_case_came_to_a_verdict(self):
        entry = f"{BUG} case={KEEPS_CHILD} versions="
        (stale,) = self.listing(entry + "..", "nothing", expect=1)["stale"]
        self.assertEqual((stale["file"], stale["line"]), ("known", 1))
        self.listing(entry + "2..", "nothing")
        self.listing(entry + "..", "nothing", "keeps-child-again")
        self.listing(entry + "..", "only-majors", "mocks")
        self.listing(f"{BUG} case=mocks/needs-steps versions=..", "nothing", "mocks")

    def test_a_name_need_fit_only_one_of_the_collectors_that_share_a_list(self):
        (self.folder / "known").write_text(f"{WITNESSED} with=does=drop-barrier -- r")
        self.sweepcheck("run", "-c", doing("drop-barrier"), "-c", "refgc", "cycles-die",
                        KEEPS_CHILD, "--known-failures", "known")

    def test_the_suggested_entry_works_as_the_workers_own_list(self):
        (self.folder / "my worker").symlink_to(WORKER)
        command = ("run", "-c", "./my worker:does=drop-barrier", KEEPS_CHILD)
        told = self.sweepcheck(*command, expect=1).stdout
        entry = told.partition("to list it")[2].splitlines()[0].replace(" ", "\t")
        (self.folder / "my worker.known-failures").write_bytes(f"\ufeff# a\r\n\r\n{entry}".encode())
        self.assertIn("1 known fail", self.sweepcheck(*command).stdout)
        self.sweepcheck(*command, "--known-failures", "/dev/null", expect=1)

    def test_a_mistake_gets_its_file_and_line(self):
        for entry, words in [("premature path=put versions=.. -- r", "'premature-sweep'"),
                             ("crash versions=.. -- r", "would hide every crash"),
                             ("crash path=put -- r", "lacks versions"),
                             ("crash path=put versions=..", "a reason"),
                             ("crash paht=put versions=.. -- r", "'path'"),
                             ("crash path=put versions=2..1 -- r", "backwards"),
                             ("crash path=put versions=new -- r", "'new'"),
                             ("crash path=put versions=0.9-1.2 -- r", "'0.9-1.2'"),
                             ("crash path=putt versions=.. -- r", "nearest is 'put'"),
                             ("crash shape=Box versions=.. -- r", "nearest is 'box'"),
                             ("crash slot=elements versions=.. -- r", "nearest is 'element'"),
                             ("crash rule=weak.keep versions=.. -- r", "nearest is 'weak.kept'"),
                             ("crash path=put with=mod=first versions=.. -- r", "is 'mode'"),
                             ("crash path=put with=mode=frist versions=.. -- r", "is 'first'"),
                             ('crash witness="minor -- r', "closing quote"),
                             ('crash witness="minr" -- r', "nearest is 'minor'"),
                             ("crash witness=none.trace -- r", "No such file"),
                             ('crash needs=path:put witness="minor" -- r', "does not use all"),
                             ("crash case=mocks/keep-child versions=.. -- r", KEEPS_CHILD)]:
            (self.folder / "known").write_text(f"# a comment\n{entry}\n")
            self.refused("run", "-c", WORKER, "--known-failures", "known",
                         saying=["known:2: ", words])
        self.refused("run", "-c", WORKER, "--known-failures", "none", saying=["none: No such file"])
