#ifndef TIA_RECORDER_READS_H
#define TIA_RECORDER_READS_H

/*
 * Tells the plugin who reads the attributes, or the items, of the objects of some classes. Only the
 * class's way to its C code changes, so its members stay as they were. Needs the GIL.
 */

#include "recorder/python.h"

/* To assign a special method undoes the watch. Mends that, and returns whether all was well. */
bool tia_reads_check(void);

extern const PyMethodDef tia_read_methods[];

#endif
