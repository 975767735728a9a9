#ifndef TIA_RUN_READ_TRACES_H
#define TIA_RUN_READ_TRACES_H

#include "run/reading.h"

/* Gives the map, which has its files and tests, the coverage that git_tia/traces.py left in `dir`.
 */
void tia_read_traces(TiaReading *reading, const char *dir);

#endif
