#ifndef TIA_RECORDER_REMAINS_H
#define TIA_RECORDER_REMAINS_H

/* What tests leave in objects. git_tia/remains.py says what each function does. */

#include "recorder/python.h"

/* Notes what a result holds as it goes into a cache. `filler` stands for the function. */
void tia_remains_note_result(const void *filler, PyObject *result);

extern const PyMethodDef tia_remains_methods[];

#endif
