#ifndef TIA_REPORT_ENVIRONMENT_H
#define TIA_REPORT_ENVIRONMENT_H

#include "inputs/snapshot.h"
#include "map/map.h"

#include <stdio.h>

/*
 * Prints how the environment that all of a map's tests share differs here, and what can be done
 * about it. Prints nothing if it is the same. The text is for the user alone.
 */
void tia_report_environment(FILE *out, const TiaMap *map, TiaSnapshot *snapshot);

#endif
