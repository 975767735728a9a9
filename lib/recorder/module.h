#ifndef TIA_RECORDER_MODULE_H
#define TIA_RECORDER_MODULE_H

#include "recorder/python.h"

/* The recorder as its Python sees it. git_tia/native.py says what each function does. */
PyObject *tia_module_new(void);

#endif
