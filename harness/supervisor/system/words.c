#include "supervisor/system/words.h"

#include "base/random.h"
#include "supervisor/system/process.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void *words_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        process_fail("out of memory");
    return memory;
}

char *words_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        process_fail("out of memory");
    return text;
}

void draft_open(struct draft *draft)
{
    draft->file = open_memstream(&draft->text, &draft->size);
    if (!draft->file)
        process_fail("out of memory");
}

void draft_close(struct draft *draft)
{
    if (ferror(draft->file) || fclose(draft->file) != 0)
        process_fail("out of memory");
}

/* The length of the printable character at `text`, or 0 if there is none. */
static size_t printable_length(const unsigned char *text)
{
    static const uint32_t smallest[] = {0, 0, 0xA0, 0x800, 0x10000};
    if (*text < 0x80)
        return *text >= ' ' && *text != 0x7F;
    if (*text < 0xC0 || *text >= 0xF8)
        return 0;
    size_t length = *text < 0xE0 ? 2 : *text < 0xF0 ? 3 : 4;
    uint32_t code = *text & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3F);
    }
    bool is_reserved = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF;
    return code >= smallest[length] && code <= 0x10FFFF && !is_reserved ? length : 0;
}

void words_clean(char *text, size_t size, const char *kept)
{
    text[size - 1] = '\0';
    while (*text) {
        size_t length = printable_length((const unsigned char *)text);
        if (!length && !strchr(kept, *text))
            *text = '?';
        text += length ? length : 1;
    }
}

void words_quote(FILE *file, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=:,./@%";
    if (*word && !word[strspn(word, plain)]) {
        fputs(word, file);
        return;
    }
    fputc('\'', file);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", file);
        else
            fputc(*word, file);
    fputc('\'', file);
}

char *words_command(strings *words)
{
    struct draft line;
    draft_open(&line);
    SC_EACH (word, words) {
        fputs(word == words->items ? "" : " ", line.file);
        words_quote(line.file, *word);
    }
    draft_close(&line);
    words_free(words);
    return line.text;
}

const char *words_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool words_end_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

uint64_t words_hash(const char *text, size_t size)
{
    uint64_t sum = size;
    for (size_t i = 0; i < size; i++)
        sum = sc_mix(sum + (unsigned char)text[i]);
    return sum;
}

void words_free(strings *words)
{
    SC_EACH (word, words)
        free(*word);
    free(words->items);
    *words = (strings){0};
}
