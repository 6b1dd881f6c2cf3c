/* Breaks the running VM's barriers, to show that sweepcheck notices. The linker puts these
 * functions in front of the adapter's, in a worker that only the long check runs. x86-64 only. */
#include "adapters/hotspot/hotspot.h"

#include <string.h>
#include <sys/mman.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
void __real_jvm_compile(struct jvm *jvm, struct jvm_code *code);
void __real_sc_serve_version(unsigned version, const struct sc_adapter *adapter, void *context);

enum { CARD_SHIFT = 9 };
static enum { C1_CARDS, C2_CARDS, DELETION, JNI_STORES } sabotage;
static struct sc_adapter sound;

/* ---- The card mark: one tier's code is given a table that no collector reads ---- */

static uint64_t table, decoy; /* each is biased, so that it is indexed by address >> CARD_SHIFT */

/* C1 emits `shr $9, reg; movabs $table, reg`. */
static void find_table(struct jvm *jvm)
{
    enum { SPARE_COPY = 7, SHIFT_BYTES = 3, MOVABS_BYTES = 2 };
    struct jvm_code code;
    jvm_find_code(jvm, &code, jvm_define_for_tier(jvm, "sweepcheck/PathsInTierX", SPARE_COPY),
                  "putFirst", "(" JVM_OBJECT_TYPE "I" JVM_OBJECT_TYPE ")V", JVM_C1);
    __real_jvm_compile(jvm, &code);
    for (const uint8_t *at = (uint8_t *)code.start; !table && at < (uint8_t *)code.end; at++)
        if (at[0] == 0xc1 && (at[1] & 0xf8) == 0xe8 && at[2] == CARD_SHIFT &&
            (at[SHIFT_BYTES + 1] & 0xf8) == 0xb8)
            memcpy(&table, at + SHIFT_BYTES + MOVABS_BYTES, sizeof table);
    if (!table)
        sc_fatal("C1's code has no card mark that the sabotage knows; use gc=serial or parallel");
}

static void make_decoy(struct jvm *jvm)
{
    enum { BYTES = 16 << 20 }; /* the cards of 4 GiB on each side of any object */
    uint64_t address = (uint64_t)JVM_WHITE_BOX(Long, "getObjectAddress0", "(" JVM_OBJECT_TYPE ")J",
                                               jvm->white_box);
    void *cards = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (cards == MAP_FAILED)
        sc_fatal("no memory for a second card table");
    decoy = (uintptr_t)cards + BYTES / 2 - (address >> CARD_SHIFT);
}

void __wrap_jvm_compile(struct jvm *jvm, struct jvm_code *code)
{
    __real_jvm_compile(jvm, code);
    if (!(sabotage == C1_CARDS && code->tier == JVM_C1) &&
        !(sabotage == C2_CARDS && code->tier == JVM_C2))
        return;
    char *at = (char *)code->start, *end = (char *)code->end;
    while ((at = memmem(at, (size_t)(end - at), &table, sizeof table)))
        memcpy(at, &decoy, sizeof decoy);
}

/* ---- G1's deletion barrier: the program's thread is told that no marking is going on ---- */

enum { THREAD_BYTES = 128 }; /* the barriers' data come first, to be reached by short offsets */
static uint8_t *thread, *is_marking;

static void find_thread(struct jvm *jvm)
{
    jobject current =
        JVM_CALL_STATIC(Object, "java/lang/Thread", "currentThread", "()Ljava/lang/Thread;");
    thread = (uint8_t *)JNI(GetLongField, current,
                            JNI(GetFieldID, JVM_CLASS_OF("java/lang/Thread"), "eetop", "J"));
}

/* It is the byte that turns from 0 to 1, alone in its word, as the first cycle starts. */
static void find_flag(const uint8_t *before)
{
    for (size_t word = 0; word < THREAD_BYTES; word += sizeof(void *)) {
        if (before[word] != 0 || thread[word] != 1 ||
            memcmp(before + word + 1, thread + word + 1, sizeof(void *) - 1) != 0)
            continue;
        if (is_marking)
            sc_fatal("two bytes of the thread look like its flag for marking");
        is_marking = thread + word;
    }
    if (!is_marking)
        sc_fatal("no byte of the thread looks like its flag for marking");
}

/* The VM's own stores, such as JNI's, read another flag. What they have logged is undone: the
 * log's position and its buffer are in the words before this flag. */
static enum sc_collection collect_without_barrier(void *context, enum sc_request request)
{
    static uint8_t queue[3 * sizeof(void *)];
    static bool was_marking;
    if (was_marking && ((struct jvm *)context)->stops)
        memcpy(is_marking - sizeof queue, queue, sizeof queue);
    uint8_t before[THREAD_BYTES];
    memcpy(before, thread, sizeof before);
    enum sc_collection ran = sound.collect(context, request);
    if (ran == SC_RAN_MARKING && !is_marking)
        find_flag(before);
    was_marking = ((struct jvm *)context)->stops && is_marking;
    if (was_marking) {
        *is_marking = 0;
        memcpy(queue, is_marking - sizeof queue, sizeof queue);
    }
    return ran;
}

/* ---- Every barrier of the path that cases build their heaps with, on any collector ---- */

static bool store_without_barrier(void *context, const struct sc_store *store)
{
    struct jvm *jvm = context;
    if (store->path != 0)
        return sound.store(context, store);
    jvm_enter(jvm);
    jvm_store_raw(jvm, jvm_get(jvm, store->holder), store->slot, jvm_get(jvm, store->value));
    jvm_leave(jvm);
    jvm_catch_up(jvm);
    return true;
}

void __wrap_sc_serve_version(unsigned version, const struct sc_adapter *adapter, void *context)
{
    struct jvm *jvm = context;
    struct sc_adapter broken = sound = *adapter;
    sabotage = sc_option(
        "sabotage", (const char *const[]){"c1-cards", "c2-cards", "deletion", "jni-stores", NULL});
    jvm_enter(jvm);
    if (sabotage == DELETION) {
        find_thread(jvm);
        broken.collect = collect_without_barrier;
    } else if (sabotage == JNI_STORES) {
        broken.store = store_without_barrier;
    } else {
        find_table(jvm);
        make_decoy(jvm);
    }
    jvm_leave(jvm);
    __real_sc_serve_version(version, &broken, context);
}
/* NOLINTEND(bugprone-reserved-identifier) */
