/* For a runtime that points at malloc'd memory from a heap that LeakSanitizer does not scan, and
 * allocates more of it as it runs. All of that would pass for leaks. */
int __lsan_is_turned_off(void)
{
    return 1;
}
