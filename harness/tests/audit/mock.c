/* An audit library for no runtime, and the extension that it reports on. In a process that has MOCK
 * in its environment, it does what each word there says. test_audit.py compiles it. */
#include "audit/records.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef unsigned long value;

struct pair {
    value key, item;
};

typedef struct {
    long depth;
    struct {
        value name, stream;
    } output;
    struct pair *pairs;
    union {
        value object;
        char *text;
    } either;
    void *opaque;
    value slots[4];
} writer;

/* It has a writer's size, and is no writer. */
struct decoy {
    value words[10];
};

struct node {
    value left, right, data;
};

static struct pair cache;
static volatile value sink;

static void mark_writer(void *data)
{
    const writer *self = data;
    sink = self->output.name;
}

static void mark_decoy(void *data)
{
    const struct decoy *decoy = ((writer *)data)->opaque;
    sink = decoy->words[0];
}

static __attribute__((noinline)) const void *return_address(void)
{
    return __builtin_return_address(0);
}

static __attribute__((noinline)) const void *allocate_node(void)
{
    struct node *volatile node = NULL;
    const void *site = return_address();
    sink = (value)node;
    return site;
}

static __attribute__((noinline)) void use_node(struct node *volatile node)
{
    sink = node ? node->data : 0; /* the use */
}

static struct audit_finding finding_at(size_t offset)
{
    const char *class_name = getenv("MOCK_CLASS");
    return (struct audit_finding){
        .kind = AUDIT_MISSING_MARK,
        .is_proven = true,
        .extension = "toy/ext",
        .class_name = class_name ? class_name : "Writer",
        .type = class_name ? class_name : "writer",
        .place = {.functions = {mark_writer}, .steps = {{offset, sizeof(writer)}}, .step_count = 1},
        .stored_by = "Writer#open",
        .used_by = "Writer#write",
        .evidence = "It was used.",
        .cure = "Mark it.",
    };
}

static void add_step(struct audit_finding *finding, struct audit_step step)
{
    finding->place.steps[finding->place.step_count++] = step;
}

/* False if the word names no finding. */
static bool report(const char *word)
{
    struct audit_finding finding = finding_at(offsetof(writer, output.stream));
    const struct audit_step in_node = {16, sizeof(struct node), allocate_node()};
    if (!strcmp(word, "suspect")) {
        finding.is_proven = false;
        finding.used_by = NULL;
    } else if (!strcmp(word, "slots")) {
        finding = finding_at(offsetof(writer, slots[1]));
        audit_record_finding(&finding);
        finding = finding_at(offsetof(writer, slots[3]));
    } else if (!strcmp(word, "union")) {
        finding = finding_at(offsetof(writer, either));
    } else if (!strcmp(word, "pairs")) {
        finding = finding_at(offsetof(writer, pairs));
        add_step(&finding, (struct audit_step){40, 4 * sizeof(struct pair), NULL});
    } else if (!strcmp(word, "opaque") || !strcmp(word, "opaque-used")) {
        finding = finding_at(offsetof(writer, opaque));
        add_step(&finding, in_node);
        finding.used_at = strchr(word, '-') ? use_node : NULL;
    } else if (!strcmp(word, "methods")) {
        finding.place = (struct audit_place){.methods = {allocate_node, use_node}};
        add_step(&finding, (struct audit_step){16, sizeof(struct node), NULL});
    } else if (!strcmp(word, "decoy")) {
        finding.place.functions[0] = mark_decoy;
    } else if (!strncmp(word, "static", 6)) {
        finding.class_name = finding.type = NULL;
        finding.place = (struct audit_place){.static_word = word[6] ? &cache.key : &cache.item};
    } else if (!strncmp(word, "library-", 8)) {
        finding.type = finding.place.functions[0] = NULL;
        finding.stored_by = word + 8;
    } else if (!strcmp(word, "memory")) {
        finding.kind = AUDIT_UNREPORTED_MEMORY;
        finding.place = (struct audit_place){0};
    } else if (strcmp(word, "stream") != 0 && (strcmp(word, "slow") != 0 || !audit_is_thorough())) {
        return false;
    }
    audit_record_finding(&finding);
    return true;
}

static void *count_objects(void *unused)
{
    for (int i = 0; i < 100; i++)
        audit_record_type("toy/ext", "node", false, 1);
    return unused;
}

static void count_in_threads(void)
{
    pthread_t threads[4];
    pid_t child = fork();
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, count_objects, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    if (child == 0)
        _exit(0);
    waitpid(child, NULL, 0);
}

static void perform(const char *word)
{
    if (report(word))
        return;
    if (!strcmp(word, "load")) {
        audit_record_extension("toy/ext", "/somewhere/ext.so");
        audit_record_defined("toy/ext", "Writer#open");
        audit_record_defined("toy/ext", "Writer#write");
        audit_record_defined("toy/ext", "Writer#close");
    } else if (!strcmp(word, "open") || !strcmp(word, "write")) {
        audit_record_called("toy/ext", *word == 'o' ? "Writer#open" : "Writer#write");
        audit_record_type("toy/ext", "writer", true, 1);
    } else if (!strcmp(word, "other")) {
        audit_record_called("other", "Other#call");
    } else if (!strcmp(word, "incidental")) {
        audit_record_incidental("other");
    } else if (!strcmp(word, "refuse")) {
        audit_record_refusal("mock", "0.1", "it is too old");
    } else if (!strcmp(word, "threads")) {
        count_in_threads();
    } else if (!strcmp(word, "wander")) {
        closefrom(3);
        sink = (value)(chdir("/") + clearenv());
    } else if (!strcmp(word, "starve")) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
    } else if (!strcmp(word, "crash")) {
        abort();
    }
}

__attribute__((constructor)) static void start(void)
{
    if (!audit_is_on() || !getenv("MOCK"))
        return;
    char words[200], *rest = words;
    snprintf(words, sizeof words, "%s", getenv("MOCK"));
    audit_record_runtime("mock", "1.2");
    while (rest)
        perform(strsep(&rest, " "));
}
