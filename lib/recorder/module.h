#ifndef TIA_RECORDER_MODULE_H
#define TIA_RECORDER_MODULE_H

#include "recorder/python.h"

/* The recorder as its Python sees it. git_tia/native.py says what each function does. */
PyObject *tia_module_new(void);

/* Start the definition of one of its functions, with the arguments in `given`, or with none. */
#define TIA_FUNCTION(name)                                                                         \
	static PyObject *name(PyObject *module __attribute__((unused)), PyObject *given)
#define TIA_PROCEDURE(name)                                                                        \
	static PyObject *name(PyObject *module __attribute__((unused)),                            \
			      PyObject *given __attribute__((unused)))

#endif
