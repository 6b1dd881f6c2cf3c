"""An adapter never softens what its collector did, and is right under inherited settings."""
import os
import shlex
import subprocess
import unittest

from support import BUILD, WORKERS, CommandTest, violations

PRELUDE = """
#include <stdint.h>
#include <string.h>
#define WRAP(type, name, ...) type __real_##name(__VA_ARGS__); type __wrap_##name(__VA_ARGS__)
"""


def needs(name):
    return unittest.skipUnless((WORKERS / name).exists(), f"needs the {name} worker")


class AdapterTest(CommandTest):
    name = None

    def damaged(self, source):
        """Links the worker again, with the functions that `source` wraps replaced."""
        folder = BUILD / "harness/adapters" / self.name
        script = folder / f"CMakeFiles/worker-{self.name}.dir/link.txt"
        if not script.exists():
            self.skipTest("needs a build by make")
        (self.folder / "damage.c").write_text(PRELUDE + source)
        command = shlex.split(script.read_text())
        worker = command[command.index("-o") + 1] = self.folder / "worker"
        wraps = [f"-Wl,--wrap={wrap.split(',')[1].strip()}" for wrap in source.split("WRAP(")[1:]]
        subprocess.run([command[0], self.folder / "damage.c", *wraps, *command[1:]], cwd=folder,
                       check=True)
        return worker

    def found(self, worker, *operations):
        """The violations of a trace that must fail."""
        return violations(self.results("replay", self.write_trace(*operations), "-c", worker,
                                       "--no-shrink", expect=1))

    def rules(self, worker, *operations):
        return [violation["rule"] for violation in self.found(worker, *operations)]

    def narration(self, worker, *operations):
        """What the worker says of the operations, and not of those that the harness adds."""
        done = subprocess.run([worker, "--replay", self.write_trace(*operations)], text=True,
                              capture_output=True, timeout=60)
        self.assertIn(" audit\n", done.stdout, done.stderr)
        return done.stdout.partition(" audit\n")[0]

    def assert_nothing_ran(self, worker, operation):
        told = self.narration(worker, "major", operation).rpartition(f"2  {operation}\n")[2]
        self.assertNotRegex(told, "ran a")

    def assert_refused(self, collector, **variables):
        done = self.sweepcheck("run", "-c", collector, "reclaim/garbage-of-every-shape", expect=2,
                               env=dict(os.environ, **variables))
        self.assertIn(*variables, done.stderr)

    def assert_collects_inside(self, *operations):
        """The last operation has a point at which a collection runs, and nothing is lost to it."""
        told = self.narration(WORKERS / self.name, *operations[:-1], "collect-inside major 1",
                              operations[-1])
        self.assertRegex(told.rpartition("collect-inside")[2], "ran a major", operations)

    def assert_passes(self, collector, case, **variables):
        results = self.results("run", "-c", collector, case, env=dict(os.environ, **variables))
        self.assertEqual([entry["outcome"] for entry in results["cases"]], ["pass"])


@needs("lua")
class Lua(AdapterTest):
    name = "lua"

    def test_a_dangling_weak_slot_is_not_empty(self):
        # A cleared slot gives the value that was last stored. A thread's top is its third word.
        worker = self.damaged("""
            static char stored[16];
            static char *top(void *lua) { return ((char **)lua)[2] - sizeof stored; }
            WRAP(void, lua_rawseti, void *lua, int table, long long index) {
                memcpy(stored, top(lua), sizeof stored);
                __real_lua_rawseti(lua, table, index);
            }
            WRAP(int, lua_rawget, void *lua, int table) {
                int type = __real_lua_rawget(lua, table);
                if (type || !stored[8])
                    return type;
                memcpy(top(lua), stored, sizeof stored);
                return stored[8] & 15;
            }""")
        for shape in "hash", "userdata", "lua-closure 3", "coroutine":
            with self.subTest(shape):
                self.assertEqual(self.rules(worker, "new r0 weak-values 1", f"new r1 {shape}",
                                            "store r0 0 r1 via lua_rawseti", "drop r1", "major",
                                            "load r1 r0 0"), ["weak.cleared"])

    def test_a_step_that_does_nothing_is_no_minor(self):
        self.assert_nothing_ran(self.damaged("""
            WRAP(int, lua_gc, void *lua, int what, long a, long b, long c) {
                enum { STEP = 5 };
                return what == STEP ? 0 : __real_lua_gc(lua, what, a, b, c);
            }"""), "minor")

    def test_an_error_in_a_finalizer_is_not_swallowed(self):
        worker = self.damaged("""
            int luaL_error(void *lua, const char *format, ...);
            static void *state;
            WRAP(int, lua_setmetatable, void *lua, int object) {
                return __real_lua_setmetatable(state = lua, object);
            }
            WRAP(void, sc_finalized, uint32_t id) {
                __real_sc_finalized(id);
                luaL_error(state, "damaged");
            }""")
        found, = self.found(worker, "new r0 table", "finalizer r0", "drop r0", "major")
        self.assertEqual(found["kind"], "crash")


@needs("mruby")
class Mruby(AdapterTest):
    name = "mruby"

    def test_a_returning_frame_needs_its_own_barrier(self):
        worker = self.damaged("""
            #include <mruby.h>
            #include <mruby/proc.h>
            WRAP(void, mrb_write_barrier, mrb_state *mrb, struct RBasic *object) {
                if (object->tt != MRB_TT_ENV || MRB_ENV_ONSTACK_P((struct REnv *)object) ||
                    mrb->c == mrb->root_c)
                    __real_mrb_write_barrier(mrb, object);
            }""")
        found, = self.found(worker, "new r0 open-closure 3", "make-old r0", "new r1 array",
                            "store r0 0 r1 via op_setupvar.return", "drop r1", "minor")
        self.assertEqual(found["kind"], "premature-sweep")

    def test_a_frame_that_assigns_its_own_variable_needs_the_barrier_of_its_fiber(self):
        worker = self.damaged("""
            #include <mruby.h>
            WRAP(void, mrb_write_barrier, mrb_state *mrb, struct RBasic *object) {
                if (object->tt != MRB_TT_FIBER)
                    __real_mrb_write_barrier(mrb, object);
            }""")
        found, = self.found(worker, "new r0 open-closure 3", "make-old r0", "new r1 array",
                            "store r0 0 r1 via op_move", "drop r1", "minor")
        self.assertEqual(found["kind"], "premature-sweep")

    def test_no_barrier_of_the_adapters_hides_that_of_mrb_ary_modify(self):
        worker = self.damaged("WRAP(void, mrb_ary_modify, void *mrb, void *array) {}")
        found, = self.found(worker, "new r0 array 1", "make-old r0", "new r1 array",
                            "store r0 0 r1 via mrb_ary_modify", "drop r1", "minor")
        self.assertEqual(found["kind"], "premature-sweep")

    def test_a_collection_falls_between_the_parts_of_a_closure(self):
        worker = self.damaged("""
            #include <mruby.h>
            WRAP(void, mrb_field_write_barrier, mrb_state *mrb, struct RBasic *holder,
                 struct RBasic *value) {
                if (value->tt != MRB_TT_ENV)
                    __real_mrb_field_write_barrier(mrb, holder, value);
            }""")
        self.sweepcheck("run", "-c", worker, "collection-inside-a-constructor", "--fail-fast",
                        "--no-shrink", expect=1)

    def test_nested_registrations_are_judged_where_they_count_or_are_required_to(self):
        worker = self.damaged("""
            #include <mruby.h>
            WRAP(void, mrb_gc_unregister, mrb_state *mrb, mrb_value object) {
                __real_mrb_gc_unregister(mrb, object);
                __real_mrb_gc_unregister(mrb, object);
            }""")
        nested = ("new r0 array", "alias r1 r0", "hold r0 registered", "hold r1 registered",
                  "release r1", "drop r1", "major")
        self.sweepcheck("replay", self.write_trace(*nested), "-c", worker)
        done = self.sweepcheck("run", "-c", worker, "main-stack-alone")
        self.assertRegex(done.stdout, "leaves out .*nested registrations")
        found, = self.found(f"{worker}:registration=counted", *nested)
        self.assertEqual(found["kind"], "premature-sweep")

    def test_a_missing_class_leaves_out_its_shape_and_the_known_failures_that_use_it(self):
        worker = self.damaged("WRAP(void, mrb_mruby_fiber_gem_init, void *mrb) {}")
        done = self.sweepcheck("run", "-c", worker, "garbage-of-every-shape", "--known-failures",
                               WORKERS / "mruby.known-failures")
        self.assertRegex(done.stdout, r"the shape fiber \([^;]*Fiber")

    def test_a_collection_that_does_nothing_is_not_reported(self):
        worker = self.damaged("""
            WRAP(void, mrb_incremental_gc, void *mrb) {}
            WRAP(void, mrb_full_gc, void *mrb) {}""")
        for operation in "minor", "major":
            self.assert_nothing_ran(worker, operation)


@needs("ocaml")
class Ocaml(AdapterTest):
    name = "ocaml"

    def test_a_freed_block_is_not_empty(self):
        worker = self.damaged("""
            WRAP(intptr_t, caml_callback2, intptr_t function, intptr_t a, intptr_t b) {
                static intptr_t freed[2] = {1 << 10, 0}; /* a header, and the free list's end */
                intptr_t result = __real_caml_callback2(function, a, b);
                return result == 1 ? (intptr_t)&freed[1] : result;
            }""")
        self.assertEqual(self.rules(worker, "new r0 weak 1", "new r1 block",
                                    "store r0 0 r1 via weak.set", "drop r1", "major",
                                    "load r1 r0 0"), ["weak.cleared"])

    def test_a_collection_that_does_nothing_is_not_reported(self):
        worker = self.damaged("""
            const intptr_t *caml_named_value(const char *name);
            WRAP(intptr_t, caml_callback, intptr_t function, intptr_t argument) {
                if (function == *caml_named_value("minor") ||
                    function == *caml_named_value("major"))
                    return 1;
                return __real_caml_callback(function, argument);
            }""")
        for operation in "minor", "major":
            self.assert_nothing_ran(worker, operation)

    def test_a_step_does_some_work_under_any_overhead(self):
        self.sweepcheck("replay", self.write_trace("new r0 block", "finish-cycle", "finish-cycle"),
                        "-c", "ocaml", "--no-shrink", env=dict(os.environ, OCAMLRUNPARAM="o=400"))

    def test_a_setting_gives_way_to_the_users_own_parameters(self):
        def minors(**variables):
            return self.results("replay", self.write_trace("garbage 2000 block 8"), "-c",
                                "ocaml:setting=tiny-minor-heap",
                                env=dict(os.environ, **variables))["cases"][0]["collections"]

        self.assertGreater(minors(), minors(OCAMLRUNPARAM="s=1M") + 4)
        self.assertGreater(minors(), minors(CAMLRUNPARAM="s=1M") + 4)

    def test_library_functions_collect_in_their_callbacks(self):
        for shape, store in [("calling-hashtbl 1", "0 r1 via calling-hashtbl.replace"),
                             ("initialized-array 1", "0 r1 via array.init"),
                             ("weak-set", "member r1 via weak-set.add"),
                             ("lazy", "result r1 via lazy.force")]:
            self.assert_collects_inside(f"new r0 {shape}", "new r1 block", f"store r0 {store}")


@needs("ruby")
class Ruby(AdapterTest):
    name = "ruby"

    def test_a_zeroed_slot_is_not_empty(self):
        worker = self.damaged("WRAP(uintptr_t, rb_ary_entry, void) { return 0; }")
        self.assertEqual(self.rules(worker, "new r0 array 1", "load r1 r0 0"), ["heap.intact"])

    def test_a_minor_that_does_nothing_is_not_the_last_collection_again(self):
        self.assert_nothing_ran(self.damaged("WRAP(uintptr_t, rb_funcallv_kw, void) { return 0; }"),
                                "minor")

    def test_a_setting_that_turns_minors_off_is_refused(self):
        self.assert_refused("ruby", RUBY_GC_HEAP_OLDOBJECT_LIMIT_FACTOR="0.9")

    def test_methods_collect_in_their_callbacks(self):
        for shape, change in [("calling-hash", "store r0 0 r1 via calling-hash.store"),
                              ("calling-hash", "load r2 r0 0"),
                              ("hash", "store r0 0 r1 via hash.transform_values"),
                              ("array", "insert r0 0 r1 via array.sort_by"),
                              ("array", "remove r0 0 via array.reject")]:
            self.assert_collects_inside(f"new r0 {shape} 2", "new r1 data", change)

    def test_a_registered_address_is_all_that_keeps_its_object(self):
        program = ["new r0 data", "hold r0 registered-address", "major", "release r0"]
        self.sweepcheck("replay", self.write_trace(*program), "-c", "ruby")
        worker = self.damaged("WRAP(void, rb_gc_register_address, void *root) {}")
        self.assertEqual([found["kind"] for found in self.found(worker, *program)],
                         ["premature-sweep"])

    def test_steps_end_inside_a_short_list(self):
        if not self.results("doctor", "-c", "ruby")["collectors"][0]["version"].startswith("3.1."):
            self.skipTest("needs version 3.1")
        build = ["new r0 data", *["new r1 data 2", "store r1 0 r0 via rb_obj_write",
                                  "alias r0 r1"] * 8, "drop r1", "finish-cycle"]
        # The far end's child moves to the head, so it is lost only if marking is between the two.
        move = ["load r1 r0 0", *["load r1 r1 0"] * 6, "load r2 r1 0", "store r0 1 r2 via raw",
                "store r1 0 nil via raw", "drop r1", "drop r2", "finish-cycle"]
        losses = [self.results("replay", self.write_trace(*build, f"step {steps}", *move), "-c",
                               "ruby", expect=None)["cases"][0]["expected_losses"]
                  for steps in range(1, 6)]
        self.assertGreaterEqual(sum(losses), 2, losses)


@needs("libgc")
class Libgc(AdapterTest):
    name = "libgc"

    def test_a_dangling_link_to_cleared_memory_is_not_empty(self):
        worker = self.damaged("""
            int GC_is_marked(const void *object);
            static uintptr_t hidden;
            WRAP(int, GC_general_register_disappearing_link, void **link, void *object) {
                hidden = ~(uintptr_t)object;
                return 0;
            }
            WRAP(void, GC_gcollect, void) {
                __real_GC_gcollect();
                if (!GC_is_marked((void *)~hidden))
                    *(void **)~hidden = 0;
            }""")
        self.assertEqual(self.rules(worker, "new r0 links 1", "new r2 plain", "new r1 plain",
                                    "store r0 0 r1 via disappearing-link", "drop r1", "major",
                                    "load r1 r0 0"), ["weak.cleared"])

    def test_settings_that_would_falsify_verdicts_are_refused(self):
        self.assert_refused("libgc", GC_DONT_GC="1")
        self.assert_refused("libgc", GC_FIND_LEAK="1")
        self.assert_refused("libgc", GC_MAXIMUM_HEAP_SIZE="4M")
        self.assert_refused("libgc", GC_INITIAL_HEAP_SIZE="64M")
        self.assert_refused("libgc", GC_ENABLE_INCREMENTAL="1")
        self.assert_refused("libgc:mode=manual", GC_DISABLE_INCREMENTAL="1")
        self.assert_refused("libgc:interior=off", GC_ALL_INTERIOR_POINTERS="1")

    def test_a_setting_gives_way_to_the_users_own_variables(self):
        self.assert_passes("libgc:setting=no-interior", "reclaim/garbage-of-every-shape",
                           GC_ALL_INTERIOR_POINTERS="1")

    def test_the_kernel_writes_only_where_libgc_protects_nothing(self):
        trace = self.write_trace("new r0 plain 1", "make-old r0", "new r1 plain",
                                 "store r0 0 r1 via read", "drop r1", "minor")
        self.sweepcheck("replay", trace, "-c", "libgc:mode=manual")
        refused = self.sweepcheck("replay", trace, "-c", "libgc:mode=mprotect", expect=2)
        self.assertIn("store path", refused.stderr)

    def test_a_protected_page_that_should_be_writable_is_a_crash(self):
        worker = self.damaged("WRAP(int, GC_incremental_protection_needs, void) { return 0; }")
        found, = self.found(f"{worker}:mode=mprotect", "new r0 plain 1", "make-old r0", "minor",
                            "store r0 0 r0 via read")
        self.assertEqual(found["kind"], "crash")


@needs("mono")
class Mono(AdapterTest):
    name = "mono"

    def test_ageing_follows_an_inherited_nursery(self):
        for parameters in "minor=split", "minor=split,promotion-age=5":
            self.assert_passes("mono", "barrier/contents-taken-over", MONO_GC_PARAMS=parameters)

    def test_settings_that_would_falsify_verdicts_are_refused(self):
        self.assert_refused("mono", MONO_GC_PARAMS="max-heap-size=64m")
        self.assert_refused("mono", MONO_GC_DEBUG="disable-minor")
        self.assert_refused("mono", MONO_THREADS_SUSPEND="hybrid")
        self.assert_refused("mono:minor=split", MONO_GC_PARAMS="minor=simple")

    def test_no_limit_is_offered_if_the_users_nursery_would_change_it(self):
        results = self.results("run", "-c", "mono", "*-under-a-fixed-limit", "cycles-die",
                               env=dict(os.environ, MONO_GC_PARAMS="nursery-size=16m"))
        self.assertEqual(sorted(case["outcome"] for case in results["cases"]), ["pass", "skip"])

    def test_a_collection_may_come_between_a_store_and_its_barrier(self):
        self.assert_collects_inside("new r0 array 1", "make-old r0", "new r1 array",
                                    "store r0 0 r1 via wbarrier_generic_nostore")

    def test_a_key_that_its_table_cannot_find_does_not_read_back(self):
        worker = self.damaged("""
            const char *mono_method_get_name(void *method);
            WRAP(char *, mono_runtime_invoke, void *method, void *self, void *with, void *error) {
                char *result = __real_mono_runtime_invoke(method, self, with, error);
                if (strcmp(mono_method_get_name(method), "ContainsKey") == 0)
                    result[2 * sizeof(void *)] = 0;
                return result;
            }""")
        self.assertEqual(self.rules(worker, "new r0 identity-dictionary", "new r1 array",
                                    "store r0 identity-key r1 via dictionary.add-key"),
                         ["heap.intact"])

    def test_an_object_with_another_header_does_not_read_back(self):
        worker = self.damaged("""
            WRAP(void, mono_gc_wbarrier_set_arrayref, void **array, void **slot, void **value) {
                __real_mono_gc_wbarrier_set_arrayref(array, slot, value);
                *value = *array;
            }""")
        self.assertEqual(self.rules(worker, "new r0 array 1", "new r1 bytes",
                                    "store r0 0 r1 via wbarrier_set_arrayref", "load r2 r0 0"),
                         ["heap.intact"])
