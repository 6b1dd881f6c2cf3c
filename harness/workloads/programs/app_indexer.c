/* A search engine's indexer. A hash table maps each word to a vector of the documents that use it,
 * and each full segment is written out as one string. All three start small and double. The size
 * is the number of words. */
#include "workloads/programs/app.h"

enum { NEXT, USES, LENGTH }; /* a term's length is a buffer, because it changes */
enum { SEGMENTS = 4, WORDS_PER_DOCUMENT = 50, WORD_BITS = 20, FIRST_CAPACITY = 2 };

static const struct sc_form term_form = {.slots = 3, .is_numbered = true};
static const struct sc_form document_form = {.is_numbered = true};

struct segment {
    sc_ref table, text;
    uint32_t buckets, terms, text_length, text_capacity;
    uint64_t object_bytes; /* of all but the table and the text */
};

/* Of a vector with this many elements. */
static uint32_t capacity_for(uint32_t length)
{
    return length <= FIRST_CAPACITY ? FIRST_CAPACITY : 2U << (31 - __builtin_clz(length - 1));
}

static void link_term(sc_heap heap, const struct segment *segment, sc_ref term)
{
    struct sc_form form = array_of(segment->buckets);
    uint32_t bucket = sc_mix(sc_heap_number(heap, term, term_form)) & (form.slots - 1);
    sc_heap_put(heap, term, term_form, NEXT, sc_heap_get(heap, segment->table, form, bucket));
    sc_heap_set(heap, segment->table, form, bucket, term);
}

static void rehash(sc_heap heap, struct segment *segment)
{
    sc_ref old = segment->table;
    struct sc_form old_form = array_of(segment->buckets);
    segment->table = sc_heap_new(heap, array_of(segment->buckets *= 2), 0);
    for (uint32_t bucket = 0; bucket < old_form.slots; bucket++)
        for (sc_ref term = sc_heap_get(heap, old, old_form, bucket); term != SC_NO_REF;) {
            sc_ref next = sc_heap_get(heap, term, term_form, NEXT);
            link_term(heap, segment, term);
            sc_heap_release(heap, term);
            term = next;
        }
    sc_heap_release(heap, old);
}

static sc_ref term_for(sc_heap heap, struct segment *segment, uint32_t word)
{
    sc_ref term = sc_heap_get(heap, segment->table, array_of(segment->buckets),
                              sc_mix(word) & (segment->buckets - 1));
    for (; term != SC_NO_REF; term = sc_heap_follow(heap, term, term_form, NEXT))
        if (sc_heap_number(heap, term, term_form) == word)
            return term;
    if (++segment->terms > segment->buckets / 4 * 3)
        rehash(heap, segment);
    sc_ref length = sc_heap_new_buffer(heap, sizeof(uint32_t));
    memset(sc_heap_buffer_bytes(heap, length), 0, sizeof(uint32_t));
    term =
        construct(heap, term_form, word, SC_NO_REF, sc_heap_new(heap, array_of(FIRST_CAPACITY), 0));
    give(heap, term, term_form, LENGTH, length);
    link_term(heap, segment, term);
    segment->object_bytes +=
        sc_form_bytes(term_form) + sc_form_bytes(array_of(FIRST_CAPACITY)) + sizeof(uint32_t);
    return term;
}

/* Returns the length as it was. */
static uint32_t add_to_length(sc_heap heap, sc_ref term, uint32_t more)
{
    sc_ref buffer = fetch(heap, term, term_form, LENGTH);
    uint32_t length;
    memcpy(&length, sc_heap_buffer_bytes(heap, buffer), sizeof length);
    memcpy(sc_heap_buffer_bytes(heap, buffer), &(uint32_t){length + more}, sizeof length);
    sc_heap_release(heap, buffer);
    return length;
}

static void add_use(sc_heap heap, struct segment *segment, uint32_t word, sc_ref document)
{
    sc_ref term = term_for(heap, segment, word), uses = fetch(heap, term, term_form, USES);
    uint32_t length = add_to_length(heap, term, 1);
    struct sc_form form = array_of(capacity_for(length + 1));
    if (length == capacity_for(length)) {
        sc_ref wider = sc_heap_new(heap, form, 0);
        for (uint32_t use = 0; use < length; use++)
            give(heap, wider, form, use, sc_heap_get(heap, uses, array_of(length), use));
        sc_heap_set(heap, term, term_form, USES, wider);
        sc_heap_release(heap, uses);
        uses = wider;
        segment->object_bytes += sc_form_bytes(array_of(length));
    }
    sc_heap_set(heap, uses, form, length, document);
    sc_heap_release(heap, uses);
    sc_heap_release(heap, term);
}

static void write_number(sc_heap heap, struct segment *segment, uint32_t number, char separator)
{
    char digits[11], *end = digits + sizeof digits, *first = end;
    for (*--first = separator; number > 0; number /= 10)
        *--first = (char)('0' + number % 10);
    if (segment->text_length + sizeof digits > segment->text_capacity) {
        sc_ref wider = sc_heap_new_buffer(heap, segment->text_capacity *= 2);
        memcpy(sc_heap_buffer_bytes(heap, wider), sc_heap_buffer_bytes(heap, segment->text),
               segment->text_length);
        sc_heap_release(heap, segment->text);
        segment->text = wider;
    }
    char *text = sc_heap_buffer_bytes(heap, segment->text);
    while (first < end)
        text[segment->text_length++] = *first++;
}

/* As "word:document,document,". */
static void write_term(sc_heap heap, struct segment *segment, sc_ref term)
{
    write_number(heap, segment, sc_heap_number(heap, term, term_form), ':');
    sc_ref uses = fetch(heap, term, term_form, USES);
    for (uint32_t use = 0, length = add_to_length(heap, term, 0); use < length; use++) {
        sc_ref document = fetch(heap, uses, array_of(capacity_for(length)), use);
        write_number(heap, segment, sc_heap_take_number(heap, document, document_form), ',');
    }
    sc_heap_release(heap, uses);
}

static uint64_t digest_of_text(const char *text, uint32_t length)
{
    uint64_t digest = 0, word = 0, number = 0;
    for (const char *end = text + length; text < end; text++) {
        if (*text == ':')
            word = number;
        else if (*text == ',')
            digest += sc_mix(word << 32 | number);
        number = *text == ':' || *text == ',' ? 0 : number * 10 + (uint64_t)(*text - '0');
    }
    return digest;
}

static void index_segment(sc_heap heap, uint32_t documents, uint64_t *random)
{
    struct segment segment = {.buckets = 16, .text_capacity = 16};
    segment.table = sc_heap_new(heap, array_of(segment.buckets), 0);
    segment.text = sc_heap_new_buffer(heap, segment.text_capacity);
    uint64_t digest = 0;
    for (uint32_t number = 1; number <= documents; number++) {
        sc_ref document = sc_heap_new(heap, document_form, number);
        for (uint32_t read = 0; read < WORDS_PER_DOCUMENT; read++) {
            uint32_t word = skewed_random(random, WORD_BITS);
            add_use(heap, &segment, word, document);
            digest += sc_mix((uint64_t)word << 32 | number);
        }
        sc_heap_release(heap, document);
        segment.object_bytes += sc_form_bytes(document_form);
        if (is_checkpoint(number, documents))
            sc_checkpoint(segment.object_bytes + sc_form_bytes(array_of(segment.buckets)));
    }
    struct sc_form form = array_of(segment.buckets);
    for (uint32_t bucket = 0; bucket < form.slots; bucket++)
        for (sc_ref term = sc_heap_get(heap, segment.table, form, bucket); term != SC_NO_REF;
             term = sc_heap_follow(heap, term, term_form, NEXT))
            write_term(heap, &segment, term);
    sc_checkpoint(segment.object_bytes + sc_form_bytes(form) + segment.text_capacity);
    const char *text = sc_heap_buffer_bytes(heap, segment.text);
    sc_verify_answer(digest_of_text(text, segment.text_length) == digest, "the index is wrong");
    sc_heap_release(heap, segment.table);
    sc_heap_release(heap, segment.text);
}

SC_WORKLOAD(app_indexer)
{
    sc_heap_require_buffers();
    uint64_t random = 1;
    for (uint32_t segment = 0; segment < SEGMENTS; segment++)
        index_segment(heap, 1 + (size - 1) / SEGMENTS / WORDS_PER_DOCUMENT, &random);
    sc_work_done();
}
