/* A summary, as `get` shows it to people. */
#ifndef BAYESCTL_SUMMARY_H
#define BAYESCTL_SUMMARY_H

#include "wire/document.h"

void ctl_print_summary(const msgpack_object *summary);

#endif
