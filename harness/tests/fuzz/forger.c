/* Stands in for a worker, and leaves whatever parsers.c has chosen as its progress. */
#include "trace/channel.h"

#include <string.h>
#include <sys/mman.h>

int main(void)
{
    struct sc_channel *channel =
        mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE, MAP_SHARED, SC_CHANNEL_FD, 0);
    if (channel == MAP_FAILED)
        return 2;
    channel->handshake.worker_version = SC_INTERFACE_VERSION;
    channel->handshake.worker_layout = sizeof *channel;
    /* The supervisor cleared `progress`, so the forgery waits in a part that is not in use. */
    memcpy(&channel->progress, &channel->description, sizeof channel->progress);
    return 0;
}
