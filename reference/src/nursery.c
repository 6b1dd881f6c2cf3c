/* Fitting minors to the program. The *nursery* is the number of bytes allocated between two of
 * them. What each minor found decides three things about the next:
 *
 *   - The nursery's size. A small one is reused while it is still in the cache, and keeps the
 *     program small. But minors then come often, so it is only as small as their cost allows.
 *   - Whether to promote at once. A few survivors are mostly objects that just happened to be in
 *     use. Once old, they and all that is later stored in them would stay until a major, so they
 *     wait for `promotion_age`. Many survivors would be too costly to mark twice.
 *   - Whether to run it at all. */
#include "internal.h"

#define SMALLEST_NURSERY_BYTES MIB

enum {
    /* Allocating this much takes some twenty times as long as a minor's unit of work. */
    BYTES_PER_UNIT = 1024,
    ROOT_WORDS_PER_UNIT = 4,
    FEW_SURVIVORS_SHARE = 32,
    MAX_SKIPPED_MINORS = 15,
};

/* The units of work that all collections have done so far. */
static uint64_t total_work(const struct heap *heap)
{
    return heap->stats.marked_objects + heap->stats.remembered_slots +
           heap->root_words_scanned / ROOT_WORDS_PER_UNIT;
}

/* A major gains about a byte of room for each byte that it marks. A minor that finds most of the
 * room alive does worse, so after one the next few collections are majors: 1, then 3, 7, 15. */
static void judge_minor(struct heap *heap, size_t survivor_bytes, size_t room_bytes)
{
    struct nursery *nursery = &heap->nursery;
    bool was_wasteful = survivor_bytes > room_bytes / 2 && !heap->options.pause_goal_us;
    nursery->skip_length =
        was_wasteful ? min_size(2 * nursery->skip_length + 1, MAX_SKIPPED_MINORS) : 0;
    nursery->minors_to_skip = nursery->skip_length;
}

/* While the heap grew, no minor could pay. That says nothing of the time after. */
static void judge_major(struct nursery *nursery, bool is_growing)
{
    nursery->minors_to_skip -= nursery->minors_to_skip > 0;
    if (nursery->was_growing && !is_growing)
        nursery->minors_to_skip = nursery->skip_length = 0;
    nursery->was_growing = is_growing;
}

/* Follows each sweep. The survivors are those that it added, and the room is what there was before
 * them. The nursery grows at once and shrinks slowly. */
void refgc_nursery_adapt(struct heap *heap, enum refgc_collection collection, size_t survivor_bytes,
                         size_t room_bytes)
{
    struct nursery *nursery = &heap->nursery;
    uint64_t work = total_work(heap) - nursery->work_before;
    nursery->work_before += work;
    size_t least = SMALLEST_NURSERY_BYTES * max_size(1, heap->stats.threads);
    if (collection == REFGC_MAJOR) {
        nursery->bytes = max_size(nursery->bytes, least);
        judge_major(nursery, survivor_bytes > room_bytes / 2);
        return;
    }
    size_t used = min_size(nursery->bytes, room_bytes);
    size_t wanted = max_size(work * BYTES_PER_UNIT, survivor_bytes * FEW_SURVIVORS_SHARE);
    nursery->bytes = max_size(max_size(least, wanted), used - used / 8);
    nursery->promotes_at_once = survivor_bytes > used / FEW_SURVIVORS_SHARE;
    judge_minor(heap, survivor_bytes, room_bytes);
}
