#ifndef TIA_INPUTS_PINS_H
#define TIA_INPUTS_PINS_H

#include "inputs/files.h"

/*
 * Sets is_decided[i] for each TiaFact about the environment that a file may decide, as a lock file
 * decides the version of a library. A wrong yes only selects more tests.
 */
void tia_find_decided(TiaFiles *files, const char *path, const GArray *facts, gboolean *is_decided);

#endif
