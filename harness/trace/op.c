#include "trace/op.h"

const struct sc_op_form sc_op_forms[SC_OP_KINDS] = {
#define OPERATION(name, runner, word, letters, ...) {word, .operands = letters, __VA_ARGS__},
#include "trace/operations.h"
#undef OPERATION
};

/* How each operand letter is kept in an operation. */
struct operand {
    enum { REGISTER, NUMBER, SLOT, THREAD, WORD, NAME } type;
    size_t offset;
    uint32_t limit; /* of a number; for a name, its kind */
    const char *what;
    const char *words[4]; /* one for each value, up to the limit */
};

static const struct operand operands[128] = {
    ['r'] = {REGISTER, offsetof(struct sc_op, reg), 0, .what = "a register (r0 to r31)"},
    ['d'] = {REGISTER, offsetof(struct sc_op, value), 0, .what = "a register (r0 to r31)"},
    ['v'] = {REGISTER, offsetof(struct sc_op, value), 0, .what = "a register (r0 to r31) or nil"},
    ['s'] = {REGISTER, offsetof(struct sc_op, source), 0, .what = "a source register (r0 to r31)"},
    ['@'] = {SLOT, offsetof(struct sc_op, slot), SC_MAX_ELEMENTS, .what = "a slot"},
    ['t'] = {NUMBER, offsetof(struct sc_op, times), SC_MAX_TIMES, .what = "a number of times"},
    ['n'] = {NUMBER, offsetof(struct sc_op, count), SC_MAX_ELEMENTS, .what = "a count"},
    ['b'] = {NUMBER, offsetof(struct sc_op, count), SC_MAX_BYTES, .what = "a number of bytes"},
    ['a'] = {NUMBER, offsetof(struct sc_op, amount), SC_MAX_BYTES, .what = "a number"},
    ['o'] = {WORD, offsetof(struct sc_op, count), 1, .what = "on or off", {"off", "on"}},
    ['S'] = {NAME, offsetof(struct sc_op, name), SC_SHAPE_NAMES, .what = "a shape"},
    ['P'] = {NAME, offsetof(struct sc_op, name), SC_PATH_NAMES, .what = "'via' and a path"},
    ['L'] = {NAME, offsetof(struct sc_op, name), SC_PLACE_NAMES, .what = "a place"},
    ['M'] = {NAME, offsetof(struct sc_op, name), SC_MODE_NAMES, .what = "a mode"},
    ['T'] = {NAME, offsetof(struct sc_op, name), SC_SETTING_NAMES, .what = "a setting"},
    ['K'] = {WORD,
             offsetof(struct sc_op, name),
             SC_COLLECT_COMPACT,
             .what = "major, minor, step or compact",
             {"major", "minor", "step", "compact"}},
    ['H'] = {THREAD, offsetof(struct sc_op, thread), SC_MAX_THREADS - 1,
             .what = "a thread (t0 to t7)"},
    ['W'] = {WORD,
             offsetof(struct sc_op, name),
             SC_POLLING,
             .what = "blocked or polling",
             {"blocked", "polling"}},
};

static bool is_byte(const struct operand *operand)
{
    return operand->offset <= offsetof(struct sc_op, name);
}

static uint32_t get(const struct sc_op *op, char letter)
{
    const struct operand *operand = &operands[(unsigned char)letter];
    const uint8_t *field = (const uint8_t *)op + operand->offset;
    return is_byte(operand) ? *field : *(const uint32_t *)field;
}

static void set(struct sc_op *op, char letter, uint32_t value)
{
    const struct operand *operand = &operands[(unsigned char)letter];
    uint8_t *field = (uint8_t *)op + operand->offset;
    if (is_byte(operand))
        *field = (uint8_t)value;
    else
        *(uint32_t *)field = value;
}

static uint32_t default_of(char letter)
{
    return letter == 't' ? 1 : 0;
}

static bool are_defaults(const struct sc_op *op, const char *letters)
{
    for (; *letters; letters++)
        if (get(op, *letters) != default_of(*letters))
            return false;
    return true;
}

static void format_operand(const struct sc_offer *offer, char letter, uint32_t value,
                           struct sc_op_text *out)
{
    const struct operand *operand = &operands[(unsigned char)letter];
    if (operand->type == REGISTER && value == SC_NIL)
        sc_add_text(out->text, " nil");
    else if (operand->type == NAME)
        sc_add_text(out->text, " %s%s", letter == 'P' ? "via " : "",
                    sc_offer_name(offer, operand->limit, value));
    else if (operand->type == SLOT && (int32_t)value < 0)
        sc_add_text(out->text, " %s", sc_slot_kind(offer, (int32_t)value));
    else if (operand->type == WORD)
        sc_add_text(out->text, " %s", value <= operand->limit ? operand->words[value] : "?");
    else if (operand->type == THREAD)
        sc_add_text(out->text, " t%u", value);
    else
        sc_add_text(out->text, " %s%u", operand->type == REGISTER ? "r" : "", value);
}

struct sc_op_text sc_op_format(const struct sc_offer *offer, const struct sc_op *op)
{
    struct sc_op_text out = {"?"};
    if (op->kind >= SC_OP_KINDS)
        return out;
    sc_set_text(out.text, "%s", sc_op_forms[op->kind].keyword);
    bool optional = false;
    for (const char *letter = sc_op_forms[op->kind].operands; *letter; letter++) {
        if (*letter == '?')
            optional = true;
        else if (optional && op->kind != SC_OP_STEP && are_defaults(op, letter))
            break;
        else
            format_operand(offer, *letter, get(op, *letter), &out);
    }
    return out;
}

static bool is_for_programs(uint64_t reg)
{
    return reg < SC_PROGRAM_REGISTERS || reg == SC_LAST_REGISTER;
}

static bool is_in_range(const struct sc_offer *offer, char letter, uint32_t value)
{
    const struct operand *operand = &operands[(unsigned char)letter];
    if (operand->type == REGISTER)
        return is_for_programs(value) || (letter == 'v' && value == SC_NIL);
    if (operand->type == NAME)
        return value < sc_offer_count(offer, operand->limit);
    if (operand->type == SLOT && (int32_t)value < 0)
        return ~value < sc_offer_count(offer, SC_SLOT_NAMES);
    return value <= operand->limit;
}

bool sc_op_is_well_formed(const struct sc_offer *offer, const struct sc_op *op)
{
    if (op->kind >= SC_OP_KINDS)
        return false;
    for (const char *letter = sc_op_forms[op->kind].operands; *letter; letter++)
        if (*letter != '?' && !is_in_range(offer, *letter, get(op, *letter)))
            return false;
    return true;
}

static bool parse_operand(const struct sc_offer *offer, char letter, const char *word,
                          uint32_t *value, struct sc_error *error)
{
    const struct operand *operand = &operands[(unsigned char)letter];
    uint64_t number = 0;
    bool parsed;
    if (operand->type == NAME)
        return sc_offer_lookup(offer, operand->limit, word, value, error);
    if (operand->type == SLOT && *word >= 'A') {
        parsed = sc_offer_lookup(offer, SC_SLOT_NAMES, word, value, error);
        *value = ~*value;
        return parsed;
    }
    if (operand->type == WORD) {
        while (number <= operand->limit && strcmp(word, operand->words[number]) != 0)
            number++;
        parsed = number <= operand->limit;
    } else if (operand->type == THREAD) {
        parsed = *word == 't' && sc_parse_number(word + 1, operand->limit, &number);
    } else if (letter == 'v' && strcmp(word, "nil") == 0) {
        number = SC_NIL;
        parsed = true;
    } else if (operand->type == REGISTER) {
        parsed = *word == 'r' && sc_parse_number(word + 1, SC_LAST_REGISTER, &number) &&
                 is_for_programs(number);
    } else if (!(parsed = sc_parse_number(word, operand->limit, &number))) {
        return sc_refuse(error, "expected %s from 0 to %u, not '%.100s'", operand->what,
                         operand->limit, word);
    }
    *value = (uint32_t)number;
    return parsed || sc_refuse(error, "expected %s, not '%.100s'", operand->what, word);
}

bool sc_op_parse(const struct sc_offer *offer, char *line, struct sc_op *op, struct sc_error *error)
{
    static const char blanks[] = " \t";
    char *rest;
    const char *keyword = strtok_r(line, blanks, &rest);
    int kind = sc_look_up(sc_op_forms, "operation", keyword ? keyword : "", error);
    if (kind < 0)
        return false;
    *op = (struct sc_op){.kind = (uint8_t)kind};
    bool optional = false;
    for (const char *letter = sc_op_forms[op->kind].operands; *letter; letter++) {
        optional |= *letter == '?';
        if (*letter == '?')
            continue;
        const char *word = strtok_r(NULL, blanks, &rest);
        if (*letter == 'P')
            word = word && strcmp(word, "via") == 0 ? strtok_r(NULL, blanks, &rest) : NULL;
        uint32_t value = default_of(*letter);
        if (!word && !optional)
            return sc_refuse(error, "'%s' lacks %s", keyword,
                             operands[(unsigned char)*letter].what);
        if (word && !parse_operand(offer, *letter, word, &value, error))
            return false;
        set(op, *letter, value);
    }
    const char *extra = strtok_r(NULL, blanks, &rest);
    return !extra || sc_refuse(error, "'%.100s' is one word too many for '%s'", extra, keyword);
}
