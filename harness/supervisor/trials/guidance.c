#include "supervisor/trials/guidance.h"

#include "base/random.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

enum { MOST_UNDER_WAY = 256, MOST_UNTRIED = 192, MOST_PARENTS = 48 };

struct find {
    struct corpus_entry entry;
    struct corpus_entry *read; /* in place of that, if it came from the folder */
    struct sc_novelties novelties;
};

struct harvest {
    bool is_collected;
    size_t first_untried, untried; /* its range of those that were read */
    SC_ARRAY(struct find) finds;
    struct sc_features *seen;
};

struct guidance {
    struct corpus *corpus;
    uint64_t random_state;
    pthread_mutex_t lock;
    pthread_cond_t change;
    uint64_t dealt, merged; /* batches */
    size_t next_untried;
    struct sc_features seen;
    struct harvest harvests[MOST_UNDER_WAY + 1]; /* a ring */
};

struct guidance *guidance_new(struct corpus *corpus, uint64_t seed)
{
    struct guidance *guidance = words_allocate(1, sizeof *guidance);
    guidance->corpus = corpus;
    guidance->random_state = seed + options.shard_index;
    pthread_mutex_init(&guidance->lock, NULL);
    pthread_cond_init(&guidance->change, NULL);
    return guidance;
}

static struct harvest *harvest_of(struct guidance *guidance, uint64_t batch)
{
    return &guidance->harvests[batch % SC_COUNT(guidance->harvests)];
}

/* The lag grows, so that early finds are soon built on, and yet many threads come to have work. */
static uint64_t batches_seen_by(uint64_t batch)
{
    return batch - MIN(batch, MIN(1 + batch / 2, MOST_UNDER_WAY));
}

/* Batches that run side by side find the same things, and the first of them is kept. A trace that
 * is in the folder for some other reason is worth mutating, whatever it reaches. */
static void merge_next(struct guidance *guidance)
{
    struct harvest *harvest = harvest_of(guidance, guidance->merged++);
    SC_EACH (find, &harvest->finds) {
        const struct sc_novelties *novelties = &find->novelties;
        bool is_kept = find->read && !find->read->is_own;
        for (size_t i = 0; i < MIN(novelties->count, SC_COUNT(novelties->features)); i++)
            is_kept |= sc_add_feature(&guidance->seen, novelties->features[i]);
        (is_kept ? corpus_keep : corpus_discard)(guidance->corpus,
                                                 find->read ? find->read : &find->entry);
    }
    for (size_t i = 0; i < SC_COUNT(guidance->seen.words); i++)
        guidance->seen.words[i] |= harvest->seen->words[i];
    free(harvest->seen);
    free(harvest->finds.items);
    *harvest = (struct harvest){0};
}

/* A quarter of the room is left for the batch's own finds. */
static bool deal_entry(struct sc_guide *guide, const struct corpus_entry *entry)
{
    uint32_t count = (uint32_t)entry->ops.count;
    if (guide->op_count + count > SC_COUNT(guide->ops) / 4 * 3)
        return false;
    memcpy(guide->ops + guide->op_count, entry->ops.items, count * sizeof *guide->ops);
    guide->specimens[guide->count++] = (struct sc_specimen){.first = guide->op_count, count};
    guide->op_count += count;
    return true;
}

static void fill_guide(struct guidance *guidance, struct harvest *harvest, struct sc_guide *guide)
{
    const corpus_entries *read = &guidance->corpus->read, *kept = &guidance->corpus->kept;
    memset(guide, 0, offsetof(struct sc_guide, seen));
    guide->seen = guidance->seen;
    harvest->first_untried = guidance->next_untried;
    while (guidance->next_untried < read->count && guide->count < MOST_UNTRIED &&
           deal_entry(guide, &read->items[guidance->next_untried]))
        guidance->next_untried++;
    harvest->untried = guide->untried = guide->count;
    /* A fair sample, in order of age. */
    for (uint32_t index = 0, wanted = MOST_PARENTS; index < kept->count; index++)
        if (sc_random_below(&guidance->random_state, (uint32_t)kept->count - index) < wanted)
            wanted -= deal_entry(guide, &kept->items[index]);
    guide->dealt = guide->count;
}

void guidance_deal(struct guidance *guidance, uint64_t batch, struct runner *runner)
{
    pthread_mutex_lock(&guidance->lock);
    while (guidance->dealt < batch || guidance->merged < batches_seen_by(batch)) {
        if (guidance->dealt == batch && harvest_of(guidance, guidance->merged)->is_collected)
            merge_next(guidance);
        else
            pthread_cond_wait(&guidance->change, &guidance->lock);
    }
    fill_guide(guidance, harvest_of(guidance, guidance->dealt++), &runner->channel->guide);
    runner->job.is_guided = true;
    pthread_cond_broadcast(&guidance->change);
    pthread_mutex_unlock(&guidance->lock);
}

/* False if the collector has scribbled on it. */
static bool copy_ops(const struct runner *runner, const struct sc_specimen *specimen, sc_ops *ops)
{
    const struct sc_guide *guide = &runner->channel->guide;
    if (specimen->count > SC_SPECIMEN_OPS ||
        specimen->first > SC_COUNT(guide->ops) - specimen->count)
        return false;
    for (uint32_t index = 0; index < specimen->count; index++) {
        struct sc_op op = guide->ops[specimen->first + index];
        if (!sc_op_is_well_formed(&runner->collector->offer, &op))
            return false;
        sc_push(ops, op);
    }
    return ops->count > 0;
}

void guidance_collect(struct guidance *guidance, uint64_t batch, const struct runner *runner)
{
    const struct sc_guide *guide = &runner->channel->guide;
    struct harvest *harvest = harvest_of(guidance, batch);
    for (size_t index = 0; index < MIN(guide->tried, harvest->untried); index++)
        sc_push(&harvest->finds,
                (struct find){.read = &guidance->corpus->read.items[harvest->first_untried + index],
                              guide->specimens[index].novelties});
    for (size_t index = guide->dealt; index < MIN(guide->count, SC_COUNT(guide->specimens));
         index++) {
        struct find find = {.novelties = guide->specimens[index].novelties};
        if (!copy_ops(runner, &guide->specimens[index], &find.entry.ops))
            find.novelties.count = 0;
        sc_push(&harvest->finds, find);
    }
    harvest->seen = words_allocate(1, sizeof *harvest->seen);
    *harvest->seen = guide->seen;
    pthread_mutex_lock(&guidance->lock);
    harvest->is_collected = true;
    pthread_cond_broadcast(&guidance->change);
    pthread_mutex_unlock(&guidance->lock);
}

void guidance_end(struct guidance *guidance)
{
    while (guidance->merged < guidance->dealt)
        merge_next(guidance);
    pthread_cond_destroy(&guidance->change);
    pthread_mutex_destroy(&guidance->lock);
    free(guidance);
}
