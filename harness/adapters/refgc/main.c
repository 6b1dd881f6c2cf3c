/* The workers of the real refgc, one for each barrier. */
#include "adapter.h"

void sc_adapter_main(void)
{
    sc_refgc_serve(SC_REFGC_NAME, refgc_default_options());
}
