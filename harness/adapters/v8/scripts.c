/* The adapter's JavaScript, as one string in the worker. */
__asm__(".pushsection .rodata\n"
        ".globl js_source\n"
        "js_source:\n"
        ".incbin \"" SCRIPTS "/shapes.js\"\n"
        ".incbin \"" SCRIPTS "/tiers.js\"\n"
        ".byte 0\n"
        ".popsection\n");
