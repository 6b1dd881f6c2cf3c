/* libFuzzer's way in. PARSER in the environment names one of parsers.h; without it, this writes
 * each one's sample into a folder of that name. */
#include "supervisor/system/files.h"
#include "supervisor/system/words.h"
#include "tests/fuzz/parsers.h"

#include <stdlib.h>
#include <string.h>

static const struct parser *chosen;

static void write_sample(const struct parser *parser)
{
    char *path = words_format("%s/sample", parser->name);
    files_make_folder(parser->name);
    files_replace(path, parser->sample, strlen(parser->sample));
    free(path);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("PARSER");
    for (const struct parser *parser = parsers; parser < parsers + PARSERS; parser++) {
        if (!name)
            write_sample(parser);
        else if (strcmp(name, parser->name) == 0)
            chosen = parser;
    }
    if (!chosen)
        exit(name ? 2 : 0);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    chosen->feed(data, size);
    return 0;
}
