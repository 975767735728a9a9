#ifndef TIA_RUN_READ_FILES_H
#define TIA_RUN_READ_FILES_H

#include "run/reading.h"

/* Gives the map the files of the tree and those that ran, with their units. */
void tia_read_files(TiaReading *reading);

#endif
