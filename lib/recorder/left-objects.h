#ifndef TIA_RECORDER_LEFT_OBJECTS_H
#define TIA_RECORDER_LEFT_OBJECTS_H

/* What tests leave in objects. git_tia/left_objects.py says what each function does. */

#include "recorder/python.h"

/* Notes what a result holds as it goes into a cache. `filler` stands for the function, `owner` is
 * its first argument or None, and `is_wrapped` says that the cache lies around it. */
void tia_note_cached_result(const void *filler, PyObject *owner, PyObject *result, bool is_wrapped);

extern const PyMethodDef tia_left_object_methods[];

#endif
