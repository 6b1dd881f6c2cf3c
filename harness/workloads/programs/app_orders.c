/* A shop's open orders, in a splay tree. Each step ships one at random and takes a new one, and
 * both rewire a path of old nodes. The size is the number of steps. */
#include "workloads/programs/app.h"

enum { LEFT, RIGHT, ITEMS };
enum { NEXT, DESCRIPTION };
enum { STEPS_PER_ORDER = 3, KEY_MASK = (1 << 29) - 1 };

static const struct sc_form order_form = {.slots = 3, .is_numbered = true};
static const struct sc_form item_form = {.slots = 2, .is_numbered = true};

struct book {
    sc_ref root, spare; /* the spare node collects what a splay sets aside */
    uint32_t taken;
    uint64_t live_bytes;
};

static uint32_t description_bytes(uint32_t product)
{
    return 16 + product % 80;
}

/* From the top down. Returns the new root: the key's node, or else a neighbour. */
static sc_ref splay(sc_heap heap, sc_ref spare, sc_ref root, uint32_t key)
{
    sc_ref tails[] = {SC_NO_REF, SC_NO_REF};
    for (uint32_t here; (here = sc_heap_number(heap, root, order_form)) != key;) {
        uint32_t side = key > here;
        sc_ref child = sc_heap_get(heap, root, order_form, side);
        uint32_t below = child == SC_NO_REF ? key : sc_heap_number(heap, child, order_form);
        if (below != key && (key > below) == side) {
            sc_heap_put(heap, root, order_form, side, sc_heap_get(heap, child, order_form, !side));
            sc_heap_put(heap, child, order_form, !side, root);
            root = child;
            child = sc_heap_get(heap, root, order_form, side);
        }
        if (child == SC_NO_REF)
            break;
        sc_heap_set(heap, tails[side] == SC_NO_REF ? spare : tails[side], order_form, side, root);
        sc_heap_release(heap, tails[side]);
        tails[side] = root;
        root = child;
    }
    for (uint32_t side = LEFT; side <= RIGHT; side++) {
        if (tails[side] == SC_NO_REF)
            continue;
        sc_heap_put(heap, tails[side], order_form, side,
                    sc_heap_get(heap, root, order_form, !side));
        sc_heap_put(heap, root, order_form, !side, sc_heap_get(heap, spare, order_form, side));
        sc_heap_set(heap, spare, order_form, side, SC_NO_REF);
        sc_heap_release(heap, tails[side]);
    }
    return root;
}

static uint32_t item_count(uint32_t key)
{
    return 2 + key % 13;
}

/* Returns its key. An odd multiplier scatters the keys, and repeats none. */
static uint32_t take_order(sc_heap heap, struct book *book)
{
    uint32_t key = ++book->taken * 0x13c6ef37U & KEY_MASK;
    sc_ref items = SC_NO_REF;
    for (uint32_t product = key + item_count(key); product > key; product--) {
        sc_ref description = sc_heap_new_bytes(heap, description_bytes(product), product);
        items = construct(heap, item_form, product, items, description);
        book->live_bytes += sc_form_bytes(item_form) + description_bytes(product);
    }
    sc_ref order = sc_heap_new(heap, order_form, key);
    give(heap, order, order_form, ITEMS, items);
    if (book->root != SC_NO_REF) {
        sc_ref neighbour = splay(heap, book->spare, book->root, key);
        uint32_t side = key > sc_heap_number(heap, neighbour, order_form);
        give(heap, order, order_form, side, sc_heap_get(heap, neighbour, order_form, side));
        sc_heap_set(heap, neighbour, order_form, side, SC_NO_REF);
        give(heap, order, order_form, !side, neighbour);
    }
    book->root = order;
    book->live_bytes += sc_form_bytes(order_form);
    return key;
}

static void ship_order(sc_heap heap, struct book *book, uint32_t key)
{
    sc_verify_answer(book->root != SC_NO_REF, "every order is missing");
    sc_ref order = splay(heap, book->spare, book->root, key);
    sc_verify_answer(sc_heap_number(heap, order, order_form) == key, "an order is missing");
    sc_ref left = sc_heap_get(heap, order, order_form, LEFT);
    book->root = sc_heap_get(heap, order, order_form, RIGHT);
    if (left != SC_NO_REF) {
        left = splay(heap, book->spare, left, key);
        sc_heap_put(heap, left, order_form, RIGHT, book->root);
        book->root = left;
    }
    sc_ref item = sc_heap_follow(heap, order, order_form, ITEMS);
    for (uint32_t product = key + 1; product <= key + item_count(key); product++) {
        sc_verify_answer(item != SC_NO_REF && sc_heap_number(heap, item, item_form) == product,
                         "an order has the wrong items");
        check_text(heap, fetch(heap, item, item_form, DESCRIPTION), description_bytes(product),
                   product);
        item = sc_heap_follow(heap, item, item_form, NEXT);
        book->live_bytes -= sc_form_bytes(item_form) + description_bytes(product);
    }
    book->live_bytes -= sc_form_bytes(order_form);
}

SC_WORKLOAD(app_orders)
{
    struct book book = {.root = SC_NO_REF, .spare = sc_heap_new(heap, order_form, 1)};
    uint32_t open = size / STEPS_PER_ORDER, *keys = sc_new_numbers(open);
    uint64_t random = 1;
    for (uint32_t index = 0; index < open; index++)
        keys[index] = take_order(heap, &book);
    for (uint32_t step = 1; step <= size; step++) {
        uint32_t index = sc_random_below(&random, open);
        ship_order(heap, &book, keys[index]);
        keys[index] = take_order(heap, &book);
        if (is_checkpoint(step, size))
            sc_checkpoint(book.live_bytes);
    }
    sc_work_done();
    for (uint32_t index = 0; index < open; index++)
        ship_order(heap, &book, keys[index]);
    sc_verify_answer(book.root == SC_NO_REF, "a shipped order is still open");
    free(keys);
}
