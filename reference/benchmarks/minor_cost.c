/* Does a minor cost more when the old heap is ten times as large? Two heaps take turns at the same
 * young work: 1 MiB of nodes, a tenth of them stored into old nodes spread over the whole heap. */
#include "measure.h"

#include <refgc/refgc.h>

enum { SMALL_MIB = 16, LARGE_MIB = 160, ROUNDS = 301 };
enum { KEPT_PER_HOLDER = 10, DROPPED_PER_HOLDER = 90, HOLDERS = MIB / sizeof(struct node) / 100 };

struct subject {
    struct refgc_heap *heap;
    struct node *old_list, *holders[HOLDERS];
    double microseconds[ROUNDS];
};

static struct node *cons(struct refgc_heap *heap, struct node *rest)
{
    struct node *node = refgc_alloc(heap, sizeof *node);
    require(node, "out of memory");
    node->left = rest;
    return node;
}

static void build(struct subject *subject, size_t old_mib)
{
    struct refgc_options options = refgc_default_options();
    options.automatic = false;
    struct refgc_heap *heap = subject->heap = refgc_create(&options);
    require(heap && refgc_add_roots(heap, &subject->old_list, 1), "out of memory");
    for (size_t i = 0; i < HOLDERS; i++) {
        for (size_t bytes = 0; bytes < old_mib * MIB / HOLDERS; bytes += sizeof(struct node))
            subject->old_list = cons(heap, subject->old_list);
        subject->holders[i] = subject->old_list;
    }
    for (unsigned age = 0; age < options.promotion_age; age++)
        refgc_collect_major(heap);
    require(refgc_get_stats(heap).old_bytes >= old_mib * MIB, "the heap did not grow old");
}

static void run_round(struct subject *subject, size_t round)
{
    for (size_t i = 0; i < HOLDERS; i++) {
        struct node *kept = NULL, *holder = subject->holders[i];
        for (size_t j = 0; j < DROPPED_PER_HOLDER; j++)
            cons(subject->heap, NULL);
        for (size_t j = 0; j < KEPT_PER_HOLDER; j++)
            kept = cons(subject->heap, kept);
        refgc_store(subject->heap, holder, &holder->right, kept);
    }
    double start = cpu_microseconds();
    struct refgc_outcome outcome = refgc_collect_minor(subject->heap);
    subject->microseconds[round] = cpu_microseconds() - start;
    require(outcome.minors == 1 && outcome.majors == 0, "the collection was not a minor");
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values)
{
    qsort(values, ROUNDS, sizeof *values, compare);
    return values[ROUNDS / 2];
}

int main(void)
{
    static struct subject small, large;
    double ratios[ROUNDS];
    build(&small, SMALL_MIB);
    build(&large, LARGE_MIB);
    for (size_t round = 0; round < ROUNDS; round++) {
        run_round(&small, round);
        run_round(&large, round);
        ratios[round] = large.microseconds[round] / small.microseconds[round];
    }
    printf("%s barrier, median of %d minors\n", refgc_barrier_name(), ROUNDS);
    printf("%4d MiB old  %7.1f us\n", SMALL_MIB, median(small.microseconds));
    printf("%4d MiB old  %7.1f us\n", LARGE_MIB, median(large.microseconds));
    printf("paired ratio  %7.2f\n", median(ratios));
    refgc_destroy(small.heap);
    refgc_destroy(large.heap);
    return EXIT_SUCCESS;
}
