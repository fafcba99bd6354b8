/* Looks through msgpack bytes without building anything. */
#ifndef BD_WIRE_SCAN_H
#define BD_WIRE_SCAN_H

#include "base/text.h"

/* Whether the bytes are exactly one well-formed value, within the limit on nesting. */
bool bd_scan_frame(bd_text bytes, bd_error *error);

/* The bytes of the value under a key of the frame's map; {NULL, 0} where there is none. */
bd_text bd_scan_find(bd_text bytes, const char *key);

/* The same for a value that its decoder will check. As the map's last entry it is not read, and all that is
 * left of the frame is returned, well formed or not. */
bd_text bd_scan_find_unread(bd_text bytes, const char *key);

#endif
