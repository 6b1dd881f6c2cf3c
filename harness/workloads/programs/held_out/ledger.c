/* A bank's accounts, in a persistent trie. A transfer copies two paths and changes nothing. The
 * latest snapshots are kept, and each is audited before it is dropped. The size is the number of
 * transfers. */
#include "workloads/programs/app.h"

enum { WAY_BITS = 3, WAYS = 1 << WAY_BITS, OPENING_BALANCE = 1000 };
enum { EPOCHS = 32, SNAPSHOTS = 4 };

static const struct sc_form branch_form = {.slots = WAYS};
static const struct sc_form balance_form = {.is_numbered = true};
static const struct sc_form snapshots_form = {.slots = SNAPSHOTS};

struct bank {
    sc_ref root;
    uint32_t bits, epoch; /* an account's number has so many bits */
    uint32_t *epochs;     /* when the object at each place in the trie was made; the root's is 1 */
    uint64_t trie_bytes, replaced_bytes[SNAPSHOTS]; /* what each snapshot is the last to hold */
};

static sc_ref open_accounts(sc_heap heap, struct bank *bank, uint32_t bits)
{
    bank->trie_bytes += sc_form_bytes(bits ? branch_form : balance_form);
    if (bits == 0)
        return sc_heap_new(heap, balance_form, OPENING_BALANCE);
    sc_ref branch = sc_heap_new(heap, branch_form, 0);
    for (uint32_t way = 0; way < WAYS; way++)
        sc_heap_put(heap, branch, branch_form, way, open_accounts(heap, bank, bits - WAY_BITS));
    return branch;
}

/* Returns a copy in which the balance has changed by `*amount`. That is first cut, so that the
 * balance stays positive. Releases the node. */
static sc_ref credit(sc_heap heap, struct bank *bank, sc_ref node, uint32_t bits, uint32_t account,
                     int32_t *amount)
{
    uint32_t *epoch = &bank->epochs[(account | 1U << bank->bits) >> bits];
    if (*epoch != bank->epoch)
        bank->replaced_bytes[bank->epoch % SNAPSHOTS] +=
            sc_form_bytes(bits ? branch_form : balance_form);
    *epoch = bank->epoch;
    if (bits == 0) {
        int32_t balance = (int32_t)sc_heap_take_number(heap, node, balance_form);
        *amount = balance + *amount > 0 ? *amount : 1 - balance;
        return sc_heap_new(heap, balance_form, (uint32_t)(balance + *amount));
    }
    uint32_t below = bits - WAY_BITS, changed = (account >> below) % WAYS;
    sc_ref child =
        credit(heap, bank, fetch(heap, node, branch_form, changed), below, account, amount);
    sc_ref copy = sc_heap_new(heap, branch_form, 0);
    for (uint32_t way = 0; way < WAYS; way++)
        give(heap, copy, branch_form, way,
             way == changed ? child : sc_heap_get(heap, node, branch_form, way));
    sc_heap_release(heap, node);
    return copy;
}

/* Releases the node. */
static uint64_t total_of(sc_heap heap, sc_ref node, uint32_t bits)
{
    if (bits == 0)
        return sc_heap_take_number(heap, node, balance_form);
    uint64_t total = 0;
    for (uint32_t way = 0; way < WAYS; way++)
        total += total_of(heap, fetch(heap, node, branch_form, way), bits - WAY_BITS);
    sc_heap_release(heap, node);
    return total;
}

static void audit(sc_heap heap, const struct bank *bank, sc_ref root)
{
    sc_verify_answer(total_of(heap, root, bank->bits) == (uint64_t)OPENING_BALANCE << bank->bits,
                     "the accounts do not add up");
}

static void take_snapshot(sc_heap heap, struct bank *bank, sc_ref snapshots)
{
    uint64_t live_bytes = bank->trie_bytes;
    for (uint32_t slot = 0; slot < SNAPSHOTS; slot++)
        live_bytes += bank->replaced_bytes[slot];
    sc_checkpoint(live_bytes);
    uint32_t slot = ++bank->epoch % SNAPSHOTS;
    if (bank->epoch > SNAPSHOTS)
        audit(heap, bank, fetch(heap, snapshots, snapshots_form, slot));
    sc_heap_set(heap, snapshots, snapshots_form, slot, bank->root);
    bank->replaced_bytes[slot] = 0;
}

SC_WORKLOAD(heldout_ledger)
{
    struct bank bank = {.bits = WAY_BITS};
    while ((uint32_t)WAYS << bank.bits <= size)
        bank.bits += WAY_BITS;
    bank.epochs = sc_new_numbers((size_t)2 << bank.bits);
    bank.root = open_accounts(heap, &bank, bank.bits);
    sc_ref snapshots = sc_heap_new(heap, snapshots_form, 0);
    uint64_t random = 1;
    for (uint32_t transfer = 1; transfer <= size; transfer++) {
        /* Anyone may pay, but a few accounts receive most of the payments. */
        uint32_t payer = sc_random_below(&random, 1U << bank.bits);
        uint32_t payee = sc_mix(skewed_random(&random, bank.bits)) % (1U << bank.bits);
        int32_t amount = -1 - (int32_t)sc_random_below(&random, 100);
        bank.root = credit(heap, &bank, bank.root, bank.bits, payer, &amount);
        amount = -amount;
        bank.root = credit(heap, &bank, bank.root, bank.bits, payee, &amount);
        if (transfer % (size / EPOCHS) == 0)
            take_snapshot(heap, &bank, snapshots);
    }
    sc_work_done();
    audit(heap, &bank, bank.root);
    free(bank.epochs);
}
