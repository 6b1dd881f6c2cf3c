/* The key=value options that follow a collector's name. */
#include "worker/worker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct option {
    const char *key, *value;
};

static SC_ARRAY(struct option) given;
static SC_ARRAY(const char *) asked;

static const char *find_given(const char *key)
{
    SC_EACH (option, &given)
        if (strcmp(option->key, key) == 0)
            return option->value;
    return NULL;
}

static void split_options(void)
{
    static char text[sizeof((struct sc_job){0}).options];
    if (*text)
        return;
    sc_set_text(text, "%s", sc_process_engine()->channel->job.options);
    char *rest;
    for (char *pair = strtok_r(text, ", ", &rest); pair; pair = strtok_r(NULL, ", ", &rest)) {
        const char *key = strsep(&pair, "=");
        if (find_given(key))
            sc_fatal("option '%s' is given twice", key);
        sc_push(&given, (struct option){key, pair ? pair : ""});
    }
}

static const char *ask_for(const char *key)
{
    split_options();
    sc_push(&asked, key);
    return find_given(key);
}

bool sc_is_option_given(const char *key)
{
    split_options();
    return find_given(key);
}

static void describe(const char *key, const char *const *values)
{
    for (; *values; values++) {
        int length = (int)strcspn(*values, " ");
        sc_add_text(sc_process_engine()->channel->description.options, "%s\t%.*s\t%s\n", key,
                    length, *values, *values + length + ((*values)[length] == ' '));
    }
}

unsigned sc_option(const char *key, const char *const *values)
{
    if (sc_process_engine()->channel->job.kind == SC_JOB_DESCRIBE)
        describe(key, values);
    const char *wanted = ask_for(key);
    if (!wanted)
        return 0;
    for (unsigned index = 0; values[index]; index++)
        if (strcspn(values[index], " ") == strlen(wanted) &&
            strncmp(values[index], wanted, strlen(wanted)) == 0)
            return index;
    struct sc_nearest nearest = {.word = wanted};
    for (; *values; values++)
        sc_consider(&nearest, strndup(*values, strcspn(*values, " ")));
    struct sc_error error;
    sc_refuse_unknown(&error, key, &nearest);
    sc_fatal("%s", error.text);
}

long sc_number_option(const char *key, long fallback, long min, long max)
{
    if (sc_process_engine()->channel->job.kind == SC_JOB_DESCRIBE)
        sc_add_text(sc_process_engine()->channel->description.options,
                    "%s\t%ld\t" SC_ANY_NUMBER "\n", key, fallback);
    const char *wanted = ask_for(key);
    if (!wanted)
        return fallback;
    char *end;
    errno = 0;
    long number = strtol(wanted, &end, 10);
    if (end == wanted || *end || errno || number < min || number > max)
        sc_fatal("option '%s' takes a number from %ld to %ld, not '%s'", key, min, max, wanted);
    return number;
}

void sc_reads_environment(const char *patterns)
{
    struct sc_description *description = &sc_process_engine()->channel->description;
    if (sc_process_engine()->channel->job.kind != SC_JOB_DESCRIBE)
        return;
    if (strlen(description->environment) + strlen(patterns) + 1 >= sizeof description->environment)
        sc_fatal("sc_reads_environment takes %zu bytes in all",
                 sizeof description->environment - 2);
    sc_add_text(description->environment, "%s ", patterns);
}

void sc_leave_out(const char *feature, const char *reason)
{
    struct sc_offer *offer = &sc_process_engine()->offer;
    sc_add_text(offer->left_out, "%s%s (%s)", *offer->left_out ? "; " : "", feature, reason);
}

void sc_reject_unknown_options(void)
{
    split_options();
    struct sc_error error;
    SC_EACH (option, &given)
        if (sc_look_up_in(asked.items, asked.count, sizeof *asked.items, "option", option->key,
                          &error) < 0)
            sc_fatal("%s", error.text);
}
