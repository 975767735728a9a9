#ifndef TIA_RUN_READ_SKIPS_H
#define TIA_RUN_READ_SKIPS_H

/* Flags the skips and expected failures that have to be tried again. */

#include "base/json.h"

/* A TiaRecordFunc, for a map that is otherwise complete. */
void tia_read_skip(const char *type, const json_t *record, gpointer reading);

#endif
