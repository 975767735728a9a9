#ifndef TIA_RUN_READ_CYTHON_H
#define TIA_RUN_READ_CYTHON_H

#include "run/reading.h"

/*
 * If a profiled extension was loaded, sets reading->has_cython and ties the statements of the
 * map's modules to the Cython names that they use.
 */
void tia_read_cython_modules(TiaReading *reading);

/* Adds to `deps`, an array of TiaDep, the Cython names that these units of the map use. */
void tia_read_cython_uses(TiaReading *reading, const GArray *units, GArray *deps);

/* What a sighting of a Cython function, or of a profiled extension, stands for. */
TiaDep tia_read_cython_function(TiaReading *reading, const TiaSighting *sighting);
TiaDep tia_read_cython_extension(TiaReading *reading, const TiaSighting *sighting);

#endif
