/* Shares the `latest/` feed among the open streams.
 *
 * A subscriber that falls behind slows ingest, so one thread does nothing but copy summaries into bounded
 * mailboxes. A full mailbox drops them, and says so. */
#ifndef BD_HTTP_HUB_H
#define BD_HTTP_HUB_H

#include "base/buffer.h"
#include "base/text.h"

typedef struct bd_hub bd_hub;
typedef struct bd_mailbox bd_mailbox;

/* NULL after a failure. */
bd_hub *bd_hub_start(void *zmq_context, bd_error *error);

/* Ends every wait, now and later. */
void bd_hub_interrupt(bd_hub *hub);

/* Every mailbox must be closed by now. */
void bd_hub_free(bd_hub *hub);

/* Collects for the names with the prefix, or for that name alone. NULL: out of memory. */
bd_mailbox *bd_mailbox_open(bd_hub *hub, const char *prefix, bool whole_name);
void bd_mailbox_close(bd_mailbox *mailbox);

/* Waits up to so long for summaries, and replaces `records` with them, as in base/records.h. Sets `dropped`
 * if any were lost since the last call. False once the hub is interrupted. */
bool bd_mailbox_take(bd_mailbox *mailbox, int wait_s, bd_buffer *records, bool *dropped);

#endif
