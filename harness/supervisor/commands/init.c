/* sweepcheck init: a working adapter to start from. */
#include "supervisor/commands/commands.h"
#include "supervisor/system/files.h"
#include "supervisor/system/options.h"
#include "supervisor/system/process.h"
#include "supervisor/system/words.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char workflow[] = ".github/workflows/sweepcheck.yml";
static const char *const names[] = {"adapter.c", "toy_gc.h", "CMakeLists.txt", workflow};

static const struct usage usage = {
    .words = "DIR",
    .help = "Writes an adapter for a toy collector, a CMakeLists.txt and a CI example into DIR. "
            "It overwrites nothing.",
};

static void refuse_if_taken(const char *path)
{
    struct stat file;
    if (lstat(path, &file) == 0)
        process_fail("%s exists, so nothing was written; choose another folder", path);
    if (errno != ENOENT)
        process_fail("cannot write %s: %s", path, strerror(errno));
}

static void copy(const char *name, char *path)
{
    char *source = words_format("%s/share/sweepcheck/starter/%s", files_prefix(), name);
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen(source, "re");
    ssize_t size = file ? getdelim(&text, &capacity, '\0', file) : -1;
    if (size < 0)
        process_fail("cannot read %s: %s", source, strerror(errno));
    fclose(file);
    char *folder = words_format("%s", path);
    files_make_folder(dirname(folder));
    if (!files_create(path, text, (size_t)size))
        refuse_if_taken(path);
    printf("Wrote %s\n", path);
    free(folder);
    free(text);
    free(source);
}

static void print_next_steps(const char *folder)
{
    printf("\nFor CI, write sweepcheck's git URL as SWEEPCHECK_URL in %s.\n", workflow);
    fputs("\nNext:\n  cd ", stdout);
    words_quote(stdout, folder);
    fputs("\n  cmake -S . -B build -DCMAKE_PREFIX_PATH=", stdout);
    words_quote(stdout, files_prefix());
    fputs("\n  cmake --build build\n", stdout);
    const char *program = program_invocation_name;
    char *absolute = words_format("%s/bin/sweepcheck", files_prefix());
    for (int step = 0; step < 2; step++) {
        fputs("  ", stdout);
        words_quote(stdout, strchr(program, '/') ? absolute : program);
        printf(" %s -c build/worker\n", step ? "run" : "doctor");
    }
    free(absolute);
}

int command_init(int argc, char **argv)
{
    options_parse(&usage, argc, argv);
    if (options.words.count != 1 || !*options.words.items[0])
        process_fail("init takes the name of one folder");
    char *paths[SC_COUNT(names)];
    for (size_t i = 0; i < SC_COUNT(names); i++) {
        paths[i] = words_format("%s/%s", options.words.items[0], names[i]);
        refuse_if_taken(paths[i]);
    }
    for (size_t i = 0; i < SC_COUNT(names); i++) {
        copy(names[i], paths[i]);
        free(paths[i]);
    }
    print_next_steps(options.words.items[0]);
    return STATUS_OK;
}
