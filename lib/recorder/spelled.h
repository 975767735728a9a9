#ifndef TIA_RECORDER_SPELLED_H
#define TIA_RECORDER_SPELLED_H

/* The names that the project's code spells, as far as it has been loaded. Needs the GIL. */

#include "recorder/python.h"

/* Adds the names and the quoted identifiers of one code object, without those nested in it. */
void tia_spelled_add(PyObject *code);
/* `name` may be NULL. */
bool tia_is_spelled(const char *name);

extern const PyMethodDef tia_spelled_methods[];

#endif
