/* When to collect, and how big the heap may grow. Nothing here affects which objects are safe.
 *
 * Each major sets a *target* size: what it found live, plus *room* to allocate in. The more the
 * major had to mark, the more room, so that majors take a steady share of the time. A minor runs
 * when allocation has filled the nursery (nursery.c), which is part or all of that room. Each
 * minor's survivors stay, dead or not, and make the room smaller. When too little is left, the next
 * collection is a major.
 *
 * That is the whole idea. The last section adapts it to majors in steps. */
#include "internal.h"

#define MIN_ROOM_BYTES MIB
#define MIN_NURSERY_BYTES (64 * KIB)

static enum request next_request(const struct heap *heap);
static bool major_is_due(const struct heap *heap);
static bool review_is_due(const struct heap *heap);
static size_t room(const struct heap *heap);
static size_t room_above(const struct heap *heap, size_t live_bytes);
static size_t nursery_bytes(const struct heap *heap);
static void set_target(struct heap *heap);
static void trim_surplus(struct heap *heap);
static size_t step_budget(const struct heap *heap);
static size_t bytes_between_steps(const struct heap *heap);
static bool steps_are_behind(const struct heap *heap);

/* ---- Deciding ------------------------------------------------------------------------------- */

/* How many bytes may be allocated before a collection or a step is due. */
size_t refgc_policy_allowance(const struct heap *heap)
{
    if (!heap->options.automatic)
        return SIZE_MAX;
    uint64_t next_work = heap->policy.next_work;
    return refgc_external_is_due(heap)
               ? 0
               : next_work - min_size(next_work, heap->stats.allocated_bytes);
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
    /* A pause goal leaves no time to mark the last minor's survivors again. */
    heap->marker.promotes_at_once = heap->nursery.promotes_at_once || heap->options.pause_goal_us;
    refgc_choose_shading(heap);
    refgc_serve(heap, request, step_budget(heap));
    heap->marker.promotes_at_once = false;
    refgc_choose_shading(heap);
}

static enum request next_request(const struct heap *heap)
{
    if (heap->phase != REFGC_IDLE)
        return steps_are_behind(heap) ? REQUEST_FINISH : REQUEST_STEP;
    if (!major_is_due(heap))
        return REQUEST_MINOR;
    return heap->options.incremental || heap->options.pause_goal_us ? REQUEST_START : REQUEST_MAJOR;
}

/* The usual reason is the first: survivors have left less room than the nursery wants, and less
 * than half of what there was. The others are minors that are off or do not pay, or garbage that
 * minors cannot free. */
static bool major_is_due(const struct heap *heap)
{
    const struct policy *policy = &heap->policy;
    return room(heap) < min_size(heap->nursery.bytes, room_above(heap, policy->major_live) / 2) ||
           !heap->options.generational || heap->nursery.minors_to_skip > 0 ||
           refgc_old_external_is_due(heap) ||
           heap->remembered_unprotected > policy->max_unprotected || review_is_due(heap);
}

/* Old objects may die while none are promoted, as when a program goes idle after a burst. So a
 * major *reviews* the heap once the room has been allocated several times over. */
static bool review_is_due(const struct heap *heap)
{
    const struct policy *policy = &heap->policy;
    return heap->stats.allocated_bytes - policy->last_major >
           policy->rooms_until_review *
               (policy->target_bytes - min_size(policy->target_bytes, policy->major_live));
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
    MIN_ROOMS_UNTIL_REVIEW = 8,
    MAX_ROOMS_UNTIL_REVIEW = 64,

    /* Cautious rates, per microsecond, that turn a pause goal into amounts of work. */
    NURSERY_BYTES_PER_US = 512,
    TRIMMED_BYTES_PER_US = 4096,
};

void refgc_policy_marked(struct heap *heap, enum refgc_collection collection)
{
    struct policy *policy = &heap->policy;
    policy->last_live = heap->stats.live_bytes;
    policy->nursery_start = heap->stats.allocated_bytes;
    policy->external_floor = heap->stats.external_bytes;
    if (collection == REFGC_MAJOR) {
        policy->is_review = review_is_due(heap);
        policy->major_external = heap->stats.external_bytes;
        policy->last_major = heap->stats.allocated_bytes;
    }
}

void refgc_policy_swept(struct heap *heap, enum refgc_collection collection)
{
    size_t live_before = heap->policy.last_live, room_before = room_above(heap, live_before);
    if (collection == REFGC_MAJOR)
        set_target(heap);
    refgc_nursery_adapt(heap, collection,
                        heap->stats.live_bytes - min_size(heap->stats.live_bytes, live_before),
                        room_before);
    trim_surplus(heap);
    refgc_policy_schedule(heap);
}

/* The target shrinks slowly, since a program that needed the memory may well need it again. After
 * a review it has not, for long. Reviews that free little come ever more rarely. */
static void set_target(struct heap *heap)
{
    struct policy *policy = &heap->policy;
    size_t live = policy->major_live = heap->stats.live_bytes;
    size_t earned = live + heap->marking_cost + MIN_ROOM_BYTES;
    size_t kept = min_size(policy->target_bytes - policy->target_bytes / 16, 16 * earned);
    policy->target_bytes = policy->is_review ? earned : max_size(earned, kept);
    bool was_in_vain = policy->is_review && live > policy->last_live - policy->last_live / 4;
    policy->rooms_until_review =
        was_in_vain ? min_size(2 * policy->rooms_until_review, MAX_ROOMS_UNTIL_REVIEW)
                    : MIN_ROOMS_UNTIL_REVIEW;
    policy->max_unprotected = max_size(MIN_UNPROTECTED_LIMIT, 2 * heap->remembered_unprotected);
}

/* A major that the embedder asks for sizes the heap by what is live now. */
void refgc_policy_forget_target(struct heap *heap)
{
    heap->policy.target_bytes = 0;
}

/* With no minors, allocation has all of the room. A minor cannot be interrupted, so under a pause
 * goal the nursery is kept small enough to be marked in time even if all of it survives. */
static size_t nursery_bytes(const struct heap *heap)
{
    size_t bytes = room(heap), goal = heap->options.pause_goal_us;
    if (!refgc_has_barrier || !heap->options.generational)
        return bytes;
    bytes = min_size(bytes, heap->nursery.bytes);
    return goal ? min_size(bytes, goal * NURSERY_BYTES_PER_US) : bytes;
}

/* Sets when the next collection or step is due, and so how big the heap will get. */
void refgc_policy_schedule(struct heap *heap)
{
    refgc_arena_expect(heap, heap->stats.live_bytes + room(heap));
    heap->policy.next_work = heap->stats.allocated_bytes;
    if (heap->phase == REFGC_IDLE)
        heap->policy.next_work =
            heap->policy.nursery_start + max_size(nursery_bytes(heap), MIN_NURSERY_BYTES);
}

/* Returns memory to the system once the resident pages exceed the expected need by half. */
static void trim_surplus(struct heap *heap)
{
    size_t resident = heap->stats.resident_bytes, goal = heap->options.pause_goal_us;
    size_t needed = heap->stats.heap_bytes + room(heap);
    if (resident < needed + max_size(MIN_TRIM_BYTES, needed / 2))
        return;
    size_t surplus = resident - needed;
    refgc_pages_trim(heap,
                     resident - (goal ? min_size(surplus, goal * TRIMMED_BYTES_PER_US) : surplus));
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
           refgc_external_is_overdue(heap);
}
