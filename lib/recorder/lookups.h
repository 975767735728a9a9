#ifndef TIA_RECORDER_LOOKUPS_H
#define TIA_RECORDER_LOOKUPS_H

/* The lookups that no source shows: by a computed name, by a library, or of all names at once. */

#include "recorder/python.h"

/* Needs the GIL. Returns whether this Python is laid out as that needs. */
bool tia_lookups_start(PyObject *builtins);

#endif
