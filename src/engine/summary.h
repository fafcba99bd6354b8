/* The one writer of summaries, behind `get`, `list`, `refit` and `latest/`. */
#ifndef BD_ENGINE_SUMMARY_H
#define BD_ENGINE_SUMMARY_H

#include "engine/parameter.h"

/* Adds the summary's keys to an open map. */
void bd_summary_put(bd_writer *writer, const bd_parameter *parameter, double wall_s);

#endif
