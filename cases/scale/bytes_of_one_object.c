#include "../scale.h"

SC_CASE(bytes_of_one_object,
        .summary = "Pointer-free objects of any size keep their bytes beside others that die",
        .rule = "heap.intact")
{
    /* Every size class that is a multiple of 8 up to 2 KiB, and then each power of two. */
    uint32_t choice = sc_each_between(m, 0, 8 + 13), step = choice < 8 ? 8 : 1;
    uint32_t first = choice < 8 ? 8 + choice * 256 : (1U << (choice + 3)) - 1;
    uint32_t sizes = choice < 8 ? 32 : 3;
    struct sc_root list = sc_new_node(m);
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < sizes && (round == 0 || first < PATTERN_MIB); i++) {
            sc_drop(m, sc_new_bytes(m, first + i * step));
            list = scale_enlist(m, list, sc_new_bytes(m, first + i * step));
        }
        pattern_move(m);
    }
}
