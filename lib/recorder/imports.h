#ifndef TIA_RECORDER_IMPORTS_H
#define TIA_RECORDER_IMPORTS_H

/* Sees each import statement, also of a module that is loaded already. */

#include "recorder/python.h"

/* Needs the GIL. Returns whether it has worked. */
bool tia_imports_start(PyObject *builtins);

#endif
