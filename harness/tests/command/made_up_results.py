"""Results files with chosen contents, for the tests of report and compare."""
import json

from support import CommandTest

MACHINE = {"cpu": "Test CPU", "cores": 2, "architecture": "x86_64", "memory_bytes": 8 << 30}
HOSTILE = ('=1+1 </td></summary><script>alert(1)</script> ]]> &amp; "q" | `a` **b** [l](u) '
           '$\\frac$ 語\n# h\x1b[31m\0\ud800')


def violation(kind="premature-sweep", **more):
    return {"kind": kind, "message": "#2 leaf was reclaimed", "shape": "array",
            "story": [{"label": "path", "text": "r0 -> #1 array[0] -> #2 leaf"}],
            "replay": "sweepcheck replay t.trace", **more}


def over_a_bound(**more):
    """As a file without the key `policy` has it."""
    return {"kind": "memory-bound", "message": "RSS grew by 300 MiB", "rule": "memory.bounded",
            **more}


def case(name, outcome="pass", *violations, collector="gc", **more):
    return {"collector": collector, "case": name, "outcome": outcome, "variants": 3,
            "violations": list(violations), **more}


def search(*violations, collector="gc", operations=1000, **more):
    return {"collector": collector, "operations": operations, "collections": 10, "cpu_s": 0.5,
            "violations": list(violations), **more}


def benchmark(times, collector="gc", workload="churn", rss=10 << 20, **more):
    return {"collector": collector, "workload": workload, "size": 5, "outcome": "pass",
            "samples": [{"cpu_s": time, "wall_s": time, "peak_rss_bytes": rss} for time in times],
            **more}


def everything(name):
    """A run with every section, in which `name` stands wherever an adapter's words can."""
    told = violation(message=name, shape=name, story=[{"label": name, "text": name}])
    checkpoints = {"iteration": [0, 9], "rss_bytes": [1e6, 9e6], "live_bytes": [0, 1e6],
                   "collections": [0, 4]}
    timeline = {"rss": {"time_s": [0, 1], "rss_bytes": [1e6, 2e6]}, "checkpoints": checkpoints,
                "collections": {"time_s": [0.2, 0.7], "is_major": [0, 1]},
                "utilisation": {"window_s": [0.001, 1], "minimum": [0, 0.9]}}
    curve = {"minimum_bytes": 1e6, "points": [
        {"multiple": 1, "limit_bytes": 1e6, "samples": []},
        {"multiple": 2, "limit_bytes": 2e6, "samples": [{"cpu_s": 1}, {"cpu_s": 1.1}],
         "lower_bound_overhead": {"mean": 1.2, "low": 1.1, "high": 1.3}}]}
    ran = {"collector": name, "outcome": "pass"}
    return {
        "collectors": [{"collector": name, "version": name, "environment": {"GC_PARAMS": name},
                        "controls": {"deletion": "unseen"}}],
        "arguments": ["run", "-c", name],
        "displaced": [{"file": "failed-1.json", "arguments": [name], "message": name}],
        "cases": [case("a/fails", "fail", told, collector=name),
                  case("a/skips", "skip", collector=name, reason=name, summary=name),
                  case("a/fails", "fail", told, collector="gc:fault=leak")],
        "searches": [search(violation(known=True, known_reason=name), over_a_bound(known=True),
                            collector=name, programs=9, conclusive=3)],
        "benchmarks": [benchmark([1, 2], name, timeline=timeline, heap_curve=curve),
                       benchmark([], outcome="fail", reason=name)],
        "experiments": [
            {**ran, "experiment": "unprotected", "variant": "shapes",
             "remembered_after_protected": 0, "remembered_after_unprotected": 100,
             "minors": {"unprotected_share": [0, 1], "minor_s": [0.001, 0.004]}},
            {**ran, "experiment": "coroutine-stacks", "variant": "carved", "finding": "lost",
             "objects": 8, "lost": 3, "detail": name},
            {**ran, "experiment": "external-memory", "variant": "unreported",
             "peak_rss_bytes": 9e6, "checkpoints": checkpoints}]}


class ResultsTest(CommandTest):
    def write_run(self, folder, **contents):
        """A key whose value is None is left out."""
        (self.folder / folder).mkdir(exist_ok=True)
        run = {"tool": "sweepcheck", "format": 1, "version": "1", "command": "run",
               "complete": True, "machine": MACHINE, "cases": [], "exit_status": 0, **contents}
        run = {key: value for key, value in run.items() if value is not None}
        (self.folder / folder / "results.json").write_text(json.dumps(run))
        return folder

    def read(self, name):
        return (self.folder / name).read_text()
