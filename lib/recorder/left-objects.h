#ifndef TIA_RECORDER_LEFT_OBJECTS_H
#define TIA_RECORDER_LEFT_OBJECTS_H

/* What tests leave in objects. git_tia/left_objects.py says what each function does. */

#include "recorder/python.h"

/* Notes what a result holds as it goes into a cache. `filler` stands for the function. */
void tia_note_cached_result(const void *filler, PyObject *result);

extern const PyMethodDef tia_left_object_methods[];

#endif
