#ifndef TIA_RUN_READ_DEPENDENCIES_H
#define TIA_RUN_READ_DEPENDENCIES_H

/* Turns what the recorder names into the map's units, facts and sets. */

#include "run/reading.h"

/* The set that a list of numbers in the current log stands for. */
TiaSetId tia_read_set(TiaReading *reading, const json_t *numbers);
/* What a test depends on if the recorder has missed some of what it did. */
TiaDep tia_read_blindness(TiaReading *reading);
/* The indices in the map of the units that are evaluated at a line, at import. */
GArray *tia_units_of_statement(TiaReading *reading, const char *path, guint line);
/* Likewise for the function, or the units that may hold the lambda, that a sighting names. */
GArray *tia_units_of_code(TiaReading *reading, const TiaSighting *sighting);

#endif
