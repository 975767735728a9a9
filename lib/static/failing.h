#ifndef TIA_STATIC_FAILING_H
#define TIA_STATIC_FAILING_H

#include "inputs/project.h"
#include "map/map.h"

/*
 * The tests that are failing on this machine. They are kept apart, since a plan from the code
 * leaves no map.
 */

/* `recorded` holds what one run saw. */
void tia_failing_update(TiaProject *project, const TiaMap *recorded);

/* The paths of their files, and of those that fail according to `map`, which may be NULL. */
GPtrArray *tia_failing_files(TiaProject *project, const TiaMap *map);

#endif
