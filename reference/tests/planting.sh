#!/bin/sh
# Gives faults/plant.cmake good and bad records for a small program. CC must name a compiler.
# Usage: planting.sh
set -eu
plant=$(dirname "$0")/../faults/plant.cmake
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mkdir "$scratch/src" "$scratch/records"
: >"$scratch/records/helpers.h"
cat >"$scratch/src/sum.c" <<'END'
#include <stdio.h>
#include <stdlib.h>
size_t refgc_selected_fault;
static int sum(const int *terms);

static int sum(const int *terms)
{
    int subtotal = terms[0] + /* a comment */
                   terms[1];
    return subtotal * 2;
}

int main(int count, char **arguments)
{
    refgc_selected_fault = strtoul(arguments[count - 1], NULL, 10);
    printf("%d", sum((int[]){5, 3}));
}
END

# record NAME PLACE LINE...
record() {
    printf 'fault %s\nabout A "mistake"\nbreaks contract\nin %s\n' "$1" "$2"
    shift 2
    printf '%s\n' "$@" ''
}

plant() {
    cat >"$scratch/records/test.faults"
    cmake -Dsource="$scratch" -Drecords="$scratch/records" -Dcopy="$scratch/copy" -P "$plant"
}

fail() {
    echo "$*" >&2
    exit 1
}

# refused WORDS: planting the records on stdin must fail, say WORDS, and leave no table behind.
refused() {
    if plant 2>"$scratch/log"; then
        fail "accepted a record that should give: $1"
    fi
    grep -qF "test.faults: $1" "$scratch/log" || fail "expected '$1' in: $(cat "$scratch/log")"
    [ ! -e "$scratch/copy/fault_table.inc" ] || fail "'$1' left the table, so make would go on"
}

# Records that edit the same code do not disturb each other, and only the selected one applies.
{
    record minus 'src/sum.c sum' '- terms[0] + terms[1];' '+ terms[0] - terms[1];'
    record twice 'src/sum.c sum' '- terms[1]' '+ 1' '...' '+ subtotal++;' '  return'
    record early 'src/sum.c sum' '+ return 0;'
} | plant
"$CC" -I"$scratch/records" "$scratch/copy/src/sum.c" -o "$scratch/sum"
sums=$(for fault in 0 1 2 3; do printf '%s ' "$("$scratch/sum" $fault)"; done)
[ "$sums" = "16 4 14 0 " ] || fail "the faults gave $sums"
grep -qF '{"twice", "any", "A \"mistake\""},' "$scratch/copy/fault_table.inc"

record a 'src/sum.c sum' '- terms[2]' |
    refused "fault 'a' no longer applies: sum in src/sum.c does not contain"
record a 'src/sum.c sum' '- total * 2' | refused "fault 'a' no longer applies"
record a 'src/sum.c sum' '- strtoul' | refused "fault 'a' no longer applies"
record a 'src/sum.c add' '- terms' |
    refused "fault 'a' no longer applies: src/sum.c does not define add"
record a 'src/add.c sum' '- terms' | refused "fault 'a' no longer applies: there is no src/add.c"
record a 'src/sum.c sum' '- subtotal' '+ 0' | refused "fault 'a' is ambiguous"
record a 'src/sum.c sum' '  return' | refused "fault 'a' changes nothing"
record a 'src/sum.c sum' 'return' | refused "fault 'a' needs 'in FILE FUNCTION'"
record a 'src/sum.c sum' '- * 2' 'in src/sum.c sum' '- int' | refused "fault 'a' names sum twice"
record a 'src/sum.c sum' '- * 2' | grep -v ^about | refused "fault 'a' needs the lines"
{ record a 'src/sum.c sum' '- * 2' && record a 'src/sum.c sum' '- int'; } |
    refused "fault 'a' is defined twice"
