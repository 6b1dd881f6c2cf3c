/* When to collect, and how big the heap may grow. Nothing here affects which objects are safe.
 *
 * Each major sets a *target* size of twice what it found live. The room between the live bytes
 * and the target is the *nursery*: when allocation has used it, a minor runs. Each minor's
 * survivors stay, dead or not, and make the nursery smaller. When they have taken half of it,
 * the next collection is a major.
 *
 * That is the whole idea. The later sections adapt it to majors in steps, to memory outside the
 * heap, and to programs whose objects do not die young. */
#include "internal.h"

#define MIN_TARGET_BYTES (4 * MIB)
#define MIN_NURSERY_BYTES (64 * KIB)

/* Old garbage is not kept for ever, even if it stops growing. */
enum { TARGETS_BETWEEN_MAJORS = 64 };

static enum request next_request(const struct heap *heap);
static bool major_is_due(const struct heap *heap);
static size_t room(const struct heap *heap);
static size_t room_above(const struct heap *heap, size_t live_bytes);
static void set_target(struct heap *heap);
static void trim_surplus(struct heap *heap);
static void judge_minor(struct heap *heap);
static size_t step_budget(const struct heap *heap);
static size_t bytes_between_steps(const struct heap *heap);
static bool steps_are_behind(const struct heap *heap);
static size_t external_growth(const struct heap *heap);
static size_t external_allowance(const struct heap *heap);
static bool old_external_is_due(const struct heap *heap);
static bool external_is_due(const struct heap *heap);

/* ---- Deciding ------------------------------------------------------------------------------- */

/* How many bytes may be allocated before a collection or a step is due. */
size_t refgc_policy_allowance(const struct heap *heap)
{
    if (!heap->options.automatic)
        return SIZE_MAX;
    uint64_t next_work = heap->policy.next_work;
    return external_is_due(heap) ? 0 : next_work - min_size(next_work, heap->stats.allocated_bytes);
}

/* Called, with the world stopped, by an allocation that is past its allowance. Another thread may
 * have done the work meanwhile. A large allocation runs up a debt of steps, which the following
 * ones pay one each. */
void refgc_policy_poll(struct heap *heap, size_t incoming_bytes)
{
    if (incoming_bytes < refgc_policy_allowance(heap))
        return;
    struct policy *policy = &heap->policy;
    bool is_due = heap->stats.allocated_bytes + incoming_bytes >= policy->next_work;
    enum request request = next_request(heap);
    if (request != REQUEST_STEP)
        policy->next_work = heap->stats.allocated_bytes;
    else if (is_due)
        policy->next_work += bytes_between_steps(heap);
    refgc_serve(heap, request, step_budget(heap));
}

static enum request next_request(const struct heap *heap)
{
    if (heap->phase != REFGC_IDLE)
        return steps_are_behind(heap) ? REQUEST_FINISH : REQUEST_STEP;
    if (!major_is_due(heap))
        return REQUEST_MINOR;
    return heap->options.incremental || heap->options.pause_goal_us ? REQUEST_START : REQUEST_MAJOR;
}

/* The usual reason is the third: survivors have taken half of the room. The others are garbage
 * that minors cannot free (external bytes, remembered unprotected objects, old objects), or
 * minors that are off or do not pay. */
static bool major_is_due(const struct heap *heap)
{
    const struct policy *policy = &heap->policy;
    return !heap->options.generational || policy->minors_to_skip > 0 ||
           room(heap) < room_above(heap, policy->major_live) / 2 || old_external_is_due(heap) ||
           heap->remembered_unprotected > policy->max_unprotected ||
           heap->stats.allocated_bytes - policy->last_major >
               TARGETS_BETWEEN_MAJORS * policy->target_bytes;
}

static size_t room(const struct heap *heap)
{
    return room_above(heap, heap->stats.live_bytes);
}

/* Under a heap limit the target stops short of it, so that minors and steps come before the
 * emergency major does. */
static size_t room_above(const struct heap *heap, size_t live_bytes)
{
    size_t target = heap->policy.target_bytes, limit = heap->options.heap_limit_bytes;
    if (limit)
        target = min_size(target, limit - (limit - min_size(limit, heap->policy.major_live)) / 4);
    return target - min_size(target, live_bytes);
}

/* ---- Sizing the heap after a collection ----------------------------------------------------- */

#define MIN_TRIM_BYTES MIB

enum {
    MIN_UNPROTECTED_LIMIT = 1024,

    /* Cautious rates, per microsecond, that turn a pause goal into amounts of work. */
    NURSERY_BYTES_PER_US = 512,
    TRIMMED_BYTES_PER_US = 4096,
};

void refgc_policy_marked(struct heap *heap, enum refgc_collection collection)
{
    struct policy *policy = &heap->policy;
    policy->nursery_start = heap->stats.allocated_bytes;
    policy->external_floor = heap->stats.external_bytes;
    if (collection == REFGC_MAJOR) {
        policy->major_external = heap->stats.external_bytes;
        policy->last_major = heap->stats.allocated_bytes;
        policy->minors_to_skip -= policy->minors_to_skip > 0;
    }
}

void refgc_policy_swept(struct heap *heap, enum refgc_collection collection)
{
    if (collection == REFGC_MAJOR)
        set_target(heap);
    else
        judge_minor(heap);
    heap->policy.last_live = heap->stats.live_bytes;
    trim_surplus(heap);
    refgc_policy_schedule(heap);
}

/* The target shrinks slowly, since a program that needed the memory may well need it again. */
static void set_target(struct heap *heap)
{
    struct policy *policy = &heap->policy;
    size_t live = policy->major_live = heap->stats.live_bytes;
    policy->target_bytes = max_size(max_size(2 * live, MIN_TARGET_BYTES),
                                    policy->target_bytes - policy->target_bytes / 16);
    policy->max_unprotected = max_size(MIN_UNPROTECTED_LIMIT, 2 * heap->remembered_unprotected);
}

/* A major that the embedder asks for sizes the heap by what is live now. */
void refgc_policy_forget_target(struct heap *heap)
{
    heap->policy.target_bytes = 0;
}

/* Sets when the next collection or step is due. A minor cannot be interrupted, so under a pause
 * goal the nursery is kept small enough to be marked in time even if all of it survives. */
void refgc_policy_schedule(struct heap *heap)
{
    size_t bytes = room(heap), goal = heap->options.pause_goal_us;
    if (goal && refgc_has_barrier && heap->options.generational)
        bytes = min_size(bytes, goal * NURSERY_BYTES_PER_US);
    heap->policy.next_work = heap->stats.allocated_bytes;
    if (heap->phase == REFGC_IDLE)
        heap->policy.next_work = heap->policy.nursery_start + max_size(bytes, MIN_NURSERY_BYTES);
}

/* Returns memory to the system once the resident blocks exceed the expected need by half. */
static void trim_surplus(struct heap *heap)
{
    size_t resident = heap->stats.resident_bytes, goal = heap->options.pause_goal_us;
    size_t needed = heap->stats.heap_bytes + room(heap);
    if (resident < needed + max_size(MIN_TRIM_BYTES, needed / 2))
        return;
    size_t surplus = resident - needed;
    refgc_arena_trim(heap,
                     resident - (goal ? min_size(surplus, goal * TRIMMED_BYTES_PER_US) : surplus));
}

/* ---- Tuning: minors that do not pay --------------------------------------------------------- */

enum { MAX_SKIPPED_MINORS = 15 };

/* A major gains a byte of room for each byte that it marks. A minor that finds most of a full
 * nursery alive does worse, so after one the next few collections are majors: 1, then 3, 7, 15. */
static void judge_minor(struct heap *heap)
{
    struct policy *policy = &heap->policy;
    size_t live = heap->stats.live_bytes;
    size_t room_before = room_above(heap, policy->last_live);
    bool was_wasteful = live > policy->last_live + room_before / 2 && !heap->options.pause_goal_us;
    policy->skip_length =
        was_wasteful ? min_size(2 * policy->skip_length + 1, MAX_SKIPPED_MINORS) : 0;
    policy->minors_to_skip = policy->skip_length;
}

/* ---- Tuning: pacing the steps --------------------------------------------------------------- */

enum {
    DEFAULT_STEP_US = 1000,

    /* Cautious rates, per microsecond, that turn a pause goal into a step's budget. */
    MARKED_OBJECTS_PER_US = 16,
    SWEPT_BLOCKS_PER_US = 1,

    /* What may be allocated for each unit of a step's work. At 2 bytes for an object of at least
     * 16, the heap grows by at most an eighth while it is being marked. */
    BYTES_PER_MARKED_OBJECT = 2,
    BYTES_PER_SWEPT_BLOCK = 16,
};

static size_t step_budget(const struct heap *heap)
{
    size_t us = heap->options.pause_goal_us ? heap->options.pause_goal_us : DEFAULT_STEP_US;
    return us * (heap->phase == REFGC_MARKING ? MARKED_OBJECTS_PER_US : SWEPT_BLOCKS_PER_US);
}

static size_t bytes_between_steps(const struct heap *heap)
{
    return step_budget(heap) *
           (heap->phase == REFGC_MARKING ? BYTES_PER_MARKED_OBJECT : BYTES_PER_SWEPT_BLOCK);
}

/* When steps cannot keep up, memory matters more than the pause. */
static bool steps_are_behind(const struct heap *heap)
{
    return heap->stats.allocated_bytes > heap->policy.next_work + heap->policy.target_bytes / 2 ||
           external_growth(heap) / 2 >= external_allowance(heap);
}

/* ---- Tuning: external bytes -----------------------------------------------------------------
 * A small object may own a large buffer, so growth in such bytes brings a collection too.
 *
 * Growth is measured from the lowest total since a collection, not from the total at its end. So
 * what its finalizers release later is credited to it, and does not put off the next one. */

#define MIN_EXTERNAL_GROWTH (8 * MIB)

void refgc_report_external(struct refgc_heap *handle, ptrdiff_t bytes)
{
    struct heap *heap = heap_of(handle);
    lock_heap(heap);
    size_t *total = &heap->stats.external_bytes;
    if (bytes >= 0)
        *total = min_size(*total + (size_t)bytes, PTRDIFF_MAX);
    else
        *total -= min_size(*total, -(size_t)bytes);
    heap->policy.external_floor = min_size(heap->policy.external_floor, *total);
    heap->policy.major_external = min_size(heap->policy.major_external, *total);
    if (external_is_due(heap))
        refgc_interrupt_runs(mutator_of(handle));
    unlock_heap(heap);
}

static size_t external_growth(const struct heap *heap)
{
    return heap->stats.external_bytes - heap->policy.external_floor;
}

static size_t external_allowance(const struct heap *heap)
{
    return max_size(MIN_EXTERNAL_GROWTH,
                    (heap->stats.live_bytes + heap->policy.major_external) / 3);
}

/* What outlived the last minor and its finalizers belongs to objects that minors will not free. */
static bool old_external_is_due(const struct heap *heap)
{
    return heap->policy.external_floor - heap->policy.major_external >= external_allowance(heap);
}

/* Minors that the embedder asks for can keep the growth small for ever, so what they leave counts
 * too, from the level that automatic minors stay below. */
static bool external_is_due(const struct heap *heap)
{
    size_t allowance = external_allowance(heap);
    return external_growth(heap) >= allowance ||
           (old_external_is_due(heap) &&
            (heap->policy.external_floor - heap->policy.major_external) / 2 >= allowance);
}
