#include "audit/records.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The line is on the stack, which in a fiber or a signal handler is small. */
enum { LINE_BYTES = 8192, MAX_VALUE_BYTES = 1024 };

/* Copied at the start, since the program may change its environment. */
static struct {
    char folder[AUDIT_MAX_FOLDER_BYTES];
    bool is_read, is_thorough;
} settings;

/* Also called on first use, which may be from an earlier constructor. */
__attribute__((constructor)) static void read_settings(void)
{
    if (settings.is_read || !environ)
        return;
    const char *folder = getenv(AUDIT_FOLDER_VARIABLE);
    if (folder && strlen(folder) < sizeof settings.folder)
        memcpy(settings.folder, folder, strlen(folder));
    settings.is_thorough = getenv(AUDIT_THOROUGH_VARIABLE) != NULL;
    settings.is_read = true;
}

bool audit_is_on(void)
{
    read_settings();
    return settings.folder[0] != '\0';
}

bool audit_is_thorough(void)
{
    return audit_is_on() && settings.is_thorough;
}

/* ---- Lines ---- */

struct line {
    char *text;
    size_t size, capacity;
};
#define NEW_LINE(bytes)                                                                            \
    {                                                                                              \
        .text = (char[bytes]){0}, .capacity = (bytes)                                              \
    }

/* Leaves room for the line's end. */
static void put_char(struct line *line, char c)
{
    if (line->size + 1 < line->capacity)
        line->text[line->size++] = c;
}

static void put_word(struct line *line, const char *word)
{
    while (*word)
        put_char(line, *word++);
}

static void put_digits(struct line *line, uint64_t number)
{
    if (number >= 10)
        put_digits(line, number / 10);
    put_char(line, (char)('0' + number % 10));
}

static void put_escaped(struct line *line, const char *text)
{
    for (size_t i = 0; text[i] && i < MAX_VALUE_BYTES; i++) {
        unsigned char c = (unsigned char)text[i];
        if (c < ' ' || c == '%') {
            put_char(line, '%');
            put_char(line, "0123456789ABCDEF"[c / 16]);
            put_char(line, "0123456789ABCDEF"[c % 16]);
        } else {
            put_char(line, (char)c);
        }
    }
}

static void put_key(struct line *line, const char *key)
{
    put_char(line, '\t');
    put_word(line, key);
    put_char(line, '=');
}

static void put_text(struct line *line, const char *key, const char *text)
{
    if (!text)
        return;
    put_key(line, key);
    put_escaped(line, text);
}

static void put_number(struct line *line, const char *key, uint64_t number)
{
    put_key(line, key);
    put_digits(line, number);
}

/* ---- Addresses ---- */

struct origin {
    uintptr_t address, bias;
    const char *file;
};

static int find_origin(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct origin *origin = data;
    for (unsigned i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            origin->address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            origin->file = module->dlpi_name;
            origin->bias = module->dlpi_addr;
            return 1;
        }
    }
    return 0;
}

/* As ADDRESS:FILE. The executable has no name of its own in the loader's list. */
static void put_address(struct line *line, const char *key, const void *address)
{
    struct origin origin = {.address = (uintptr_t)address};
    if (!address || !dl_iterate_phdr(find_origin, &origin))
        return;
    int saved_errno = errno;
    char executable[MAX_VALUE_BYTES] = "";
    bool is_executable =
        !origin.file[0] && readlink("/proc/self/exe", executable, sizeof executable - 1) > 0;
    errno = saved_errno;
    put_number(line, key, origin.address - origin.bias);
    put_char(line, ':');
    put_escaped(line, is_executable ? executable : origin.file);
}

/* ---- Writing ---- */

/* By system calls, since the C library's are points at which a thread may be cancelled. */
static bool append(const char *path, const struct line *line)
{
    long file, written;
    do
        file = syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    while (file < 0 && errno == EINTR);
    if (file < 0)
        return false;
    do
        written = syscall(SYS_write, file, line->text, line->size);
    while (written < 0 && errno == EINTR);
    syscall(SYS_close, file);
    return written == (long)line->size;
}

static void send_line(struct line *line)
{
    if (!audit_is_on())
        return;
    int saved_errno = errno;
    line->text[line->size++] = '\n';
    struct line path = NEW_LINE(AUDIT_MAX_FOLDER_BYTES + 32);
    put_word(&path, settings.folder);
    put_char(&path, '/');
    size_t name_at = path.size;
    put_digits(&path, (uint64_t)getpid());
    if (!append(path.text, line)) {
        memcpy(path.text + name_at, AUDIT_LOST_NAME, sizeof AUDIT_LOST_NAME);
        mkdir(path.text, 0700);
    }
    errno = saved_errno;
}

/* ---- Records ---- */

static void send_pair(const char *record, const char *key, const char *text, const char *other_key,
                      const char *other_text)
{
    struct line line = NEW_LINE(LINE_BYTES);
    put_word(&line, record);
    put_text(&line, key, text);
    put_text(&line, other_key, other_text);
    send_line(&line);
}

void audit_record_runtime(const char *name, const char *version)
{
    send_pair("runtime", "name", name, "version", version);
}

void audit_record_refusal(const char *name, const char *version, const char *reason)
{
    struct line line = NEW_LINE(LINE_BYTES);
    put_word(&line, "refusal");
    put_text(&line, "name", name);
    put_text(&line, "version", version);
    put_text(&line, "reason", reason);
    send_line(&line);
}

void audit_record_extension(const char *name, const char *path)
{
    send_pair("extension", "extension", name, "path", path);
}

void audit_record_incidental(const char *extension)
{
    send_pair("incidental", "extension", extension, NULL, NULL);
}

void audit_record_defined(const char *extension, const char *method)
{
    send_pair("defined", "extension", extension, "method", method);
}

void audit_record_called(const char *extension, const char *method)
{
    send_pair("called", "extension", extension, "method", method);
}

void audit_record_type(const char *extension, const char *type, bool is_protected, uint64_t objects)
{
    struct line line = NEW_LINE(LINE_BYTES);
    put_word(&line, "type");
    put_text(&line, "extension", extension);
    put_text(&line, "type", type);
    put_number(&line, "protected", is_protected);
    put_number(&line, "objects", objects);
    send_line(&line);
}

/* Each `offset` starts a step. */
static void put_place(struct line *line, const struct audit_place *place)
{
    put_address(line, "static", place->static_word);
    for (size_t i = 0; i < AUDIT_MAX_FUNCTIONS; i++)
        put_address(line, "function", place->functions[i]);
    for (size_t i = 0; i < AUDIT_MAX_METHODS; i++)
        put_address(line, "method_at", place->methods[i]);
    put_text(line, "part", place->part);
    for (unsigned i = 0; i < place->step_count && i < AUDIT_MAX_STEPS; i++) {
        put_number(line, "offset", place->steps[i].offset);
        put_number(line, "block_bytes", place->steps[i].block_bytes);
        put_address(line, "allocator", place->steps[i].allocator);
    }
}

void audit_record_finding(const struct audit_finding *finding)
{
    struct line line = NEW_LINE(LINE_BYTES);
    put_word(&line, "finding");
    put_text(&line, "kind", audit_kind_names[finding->kind]);
    put_number(&line, "proven", finding->is_proven);
    put_text(&line, "extension", finding->extension);
    put_text(&line, "class", finding->class_name);
    put_text(&line, "type", finding->type);
    put_text(&line, "referent", finding->referent);
    put_text(&line, "stored_by", finding->stored_by);
    put_text(&line, "used_by", finding->used_by);
    put_text(&line, "evidence", finding->evidence);
    put_text(&line, "cure", finding->cure);
    put_place(&line, &finding->place);
    put_address(&line, "used_at", finding->used_at);
    send_line(&line);
}
