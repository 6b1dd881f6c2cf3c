/* The supervisor's readers of text that it cannot trust. */
#include "base/random.h"
#include "supervisor/system/words.h"
#include "supervisor/triage/versions.h"

#include <criterion/criterion.h>
#include <jansson.h>

TestSuite(cli_text, .timeout = 60);

Test(cli_text, versions_compare_by_number_as_far_as_the_bound_goes)
{
    cr_assert_gt(versions_compare("5.4.10", "5.4.9"), 0);
    cr_assert_lt(versions_compare("5.4", "5.4.1"), 0);
    cr_assert_eq(versions_compare("5.4.4", "5.4"), 0);
    cr_assert_eq(versions_compare("Ruby 3.1.2p20", "3.1.2"), 0);
    cr_assert_eq(versions_compare("anything", ""), 0);
}

Test(cli_text, cleaning_keeps_good_text_and_replaces_the_rest)
{
    char text[] = "é語😀\n\t\x1b\xc2\x9b\xed\xa0\x80\xf4\x90\x80\x80\xe8\xaa";
    words_clean(text, sizeof text, "\n");
    cr_assert_str_eq(text, "é語😀\n?????????????");
}

Test(cli_text, any_bytes_come_out_as_text_that_json_accepts)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[12];
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = (char)(sc_random(&seed) | (round & 1 ? 0x80 : 0));
        words_clean_line(text);
        json_t *string = json_string(text);
        if (!string)
            cr_assert_fail("round %d", round);
        json_decref(string);
    }
}
