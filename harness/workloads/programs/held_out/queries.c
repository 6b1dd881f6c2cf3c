/* Reports on a table of sales. Each query filters the rows, projects them to tuples, sorts those by
 * merging arrays, and sums them by group. The latest reports are cached. The size is the number of
 * rows. */
#include "workloads/programs/app.h"

enum { CUSTOMER, NOTE };
enum { SALE };
enum { NEXT, FIRST_SALE };
enum { QUERIES = 24, REGIONS = 6, CACHED = 4, SALES_PER_CUSTOMER = 8, MOST_AMOUNT = 1000 };

static const struct sc_form customer_form = {.is_numbered = true};
static const struct sc_form sale_form = {.slots = 2, .is_numbered = true};  /* its row plus one */
static const struct sc_form tuple_form = {.slots = 1, .is_numbered = true}; /* the key */
static const struct sc_form line_form = {.slots = 2, .is_numbered = true};  /* the group's total */
static const struct sc_form cache_form = {.slots = CACHED};

struct array {
    sc_ref slots; /* SC_NO_REF if it is empty */
    uint32_t length;
};

static uint32_t note_bytes(uint32_t number)
{
    return 8 + number * 11 % 113;
}

static uint32_t amount_of(uint32_t number)
{
    return 1 + number * 7919U % MOST_AMOUNT;
}

static uint32_t customer_of(uint32_t number, uint32_t rows)
{
    return 1 + (uint32_t)((sc_mix(number) >> 32) * (rows / SALES_PER_CUSTOMER) >> 32);
}

static bool is_selected(uint32_t number, uint32_t query)
{
    return (number * (2 * query + 1) * 0x9e3779b1U >> 16) % REGIONS == 0;
}

static sc_ref element(sc_heap heap, struct array array, uint32_t index)
{
    return index < array.length ? fetch(heap, array.slots, array_of(array.length), index)
                                : SC_NO_REF;
}

static uint32_t key_of(sc_heap heap, sc_ref tuple)
{
    return tuple == SC_NO_REF ? UINT32_MAX : sc_heap_number(heap, tuple, tuple_form);
}

/* Releases both. */
static struct array merge(sc_heap heap, struct array left, struct array right)
{
    if (left.length == 0 || right.length == 0)
        return left.length ? left : right;
    struct sc_form form = array_of(left.length + right.length);
    sc_ref merged = sc_heap_new(heap, form, 0);
    struct array inputs[] = {left, right};
    sc_ref heads[] = {element(heap, left, 0), element(heap, right, 0)};
    for (uint32_t index = 0, taken[] = {0, 0}; index < form.slots; index++) {
        uint32_t side = key_of(heap, heads[1]) < key_of(heap, heads[0]);
        give(heap, merged, form, index, heads[side]);
        heads[side] = element(heap, inputs[side], ++taken[side]);
    }
    sc_heap_release(heap, left.slots);
    sc_heap_release(heap, right.slots);
    return (struct array){merged, form.slots};
}

/* The selected rows of the range, as tuples in order of customer. */
static struct array select_sorted(sc_heap heap, struct array table, uint32_t query, uint32_t first,
                                  uint32_t count)
{
    if (count > 1) {
        struct array left = select_sorted(heap, table, query, first, count / 2);
        return merge(heap, left,
                     select_sorted(heap, table, query, first + count / 2, count - count / 2));
    }
    sc_ref sale = element(heap, table, first);
    if (!is_selected(sc_heap_number(heap, sale, sale_form), query)) {
        sc_heap_release(heap, sale);
        return (struct array){SC_NO_REF, 0};
    }
    sc_ref customer = fetch(heap, sale, sale_form, CUSTOMER);
    sc_ref tuple =
        sc_heap_new(heap, tuple_form, sc_heap_take_number(heap, customer, customer_form));
    give(heap, tuple, tuple_form, SALE, sale);
    sc_ref alone = sc_heap_new(heap, array_of(1), 0);
    give(heap, alone, array_of(1), 0, tuple);
    return (struct array){alone, 1};
}

/* Returns a list with a line for each key, and adds up its bytes. Releases the tuples. */
static sc_ref sum_groups(sc_heap heap, struct array tuples, uint64_t *bytes)
{
    sc_ref report = SC_NO_REF, tuple = element(heap, tuples, 0);
    for (uint32_t index = 0; tuple != SC_NO_REF; *bytes += sc_form_bytes(line_form)) {
        uint32_t key = key_of(heap, tuple), total = 0;
        sc_ref first_sale = fetch(heap, tuple, tuple_form, SALE);
        for (; key_of(heap, tuple) == key; tuple = element(heap, tuples, ++index))
            total += amount_of(sc_heap_take_number(
                heap, sc_heap_follow(heap, tuple, tuple_form, SALE), sale_form));
        report = construct(heap, line_form, total, report, first_sale);
    }
    sc_heap_release(heap, tuples.slots);
    return report;
}

/* Releases the report. */
static void check_report(sc_heap heap, sc_ref line, uint32_t rows, uint32_t query)
{
    uint64_t digest = 0;
    for (uint32_t number = 1; number <= rows; number++)
        if (is_selected(number, query))
            digest += amount_of(number) * sc_mix(customer_of(number, rows));
    for (uint32_t last = UINT32_MAX; line != SC_NO_REF;
         line = sc_heap_follow(heap, line, line_form, NEXT)) {
        sc_ref sale = fetch(heap, line, line_form, FIRST_SALE);
        uint32_t number = sc_heap_number(heap, sale, sale_form);
        check_text(heap, sc_heap_follow(heap, sale, sale_form, NOTE), note_bytes(number), number);
        sc_verify_answer(customer_of(number, rows) < last, "a report is out of order");
        last = customer_of(number, rows);
        digest -= sc_heap_number(heap, line, line_form) * sc_mix(last);
    }
    sc_verify_answer(digest == 0, "a report has the wrong totals");
}

static struct array load_sales(sc_heap heap, uint32_t rows, uint64_t *bytes)
{
    struct sc_form form = array_of(rows / SALES_PER_CUSTOMER);
    sc_ref customers = sc_heap_new(heap, form, 0), table = sc_heap_new(heap, array_of(rows), 0);
    for (uint32_t slot = 0; slot < form.slots; slot++)
        sc_heap_put(heap, customers, form, slot, sc_heap_new(heap, customer_form, slot + 1));
    for (uint32_t number = 1; number <= rows; number++) {
        sc_ref note = sc_heap_new_bytes(heap, note_bytes(number), number);
        sc_ref customer = fetch(heap, customers, form, customer_of(number, rows) - 1);
        sc_heap_put(heap, table, array_of(rows), number - 1,
                    construct(heap, sale_form, number, customer, note));
        *bytes += sizeof(void *) + sc_form_bytes(sale_form) + note_bytes(number);
    }
    sc_heap_release(heap, customers);
    *bytes += form.slots * sc_form_bytes(customer_form);
    return (struct array){table, rows};
}

SC_WORKLOAD(heldout_queries)
{
    uint64_t live_bytes = 0, report_bytes[QUERIES] = {0};
    struct array table = load_sales(heap, size, &live_bytes);
    sc_ref cache = sc_heap_new(heap, cache_form, 0);
    for (uint32_t query = 0; query < QUERIES + CACHED; query++) {
        uint32_t slot = query % CACHED;
        if (query == QUERIES)
            sc_work_done();
        if (query >= CACHED) {
            check_report(heap, sc_heap_get(heap, cache, cache_form, slot), size, query - CACHED);
            sc_heap_set(heap, cache, cache_form, slot, SC_NO_REF);
            live_bytes -= report_bytes[query - CACHED];
        }
        if (query < QUERIES) {
            struct array tuples = select_sorted(heap, table, query, 0, size);
            sc_heap_put(heap, cache, cache_form, slot,
                        sum_groups(heap, tuples, &report_bytes[query]));
            live_bytes += report_bytes[query];
            sc_checkpoint(live_bytes +
                          tuples.length * (sizeof(void *) + sc_form_bytes(tuple_form)));
        }
    }
}
