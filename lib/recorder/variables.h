#ifndef TIA_RECORDER_VARIABLES_H
#define TIA_RECORDER_VARIABLES_H

#include "recorder/python.h"

/* C code has asked for a variable. Needs the guard. */
void tia_variable_read(const char *name);
/* os.environ is a copy that Python has made. This watches it from now on. Needs the GIL. */
void tia_variables_watch(void);

/*
 * What a C module reads while pytest or a debugger loads it counts for the tests that go on to use
 * it. All of these need the GIL.
 */
size_t tia_variables_before_import(void);
/* `mark` is what that returned. `name` is NULL if the import is relative. */
void tia_variables_after_import(size_t mark, const char *name);
/* Whether there are such variables for a module. Only then can it be reported as used. */
bool tia_variables_await(PyObject *module);
void tia_variables_module_used(PyObject *module);

#endif
