#ifndef TIA_RECORDER_PLUGIN_H
#define TIA_RECORDER_PLUGIN_H

/* The ways from Python's events into the recorder's own Python. Needs the GIL. */

#include "recorder/python.h"

/*
 * Its functions and values, which git_tia/native.py describes. All are NULL until it has started.
 */
#define TIA_PLUGIN_MEMBERS(X)                                                                      \
	X(is_probe)                                                                                \
	X(on_command)                                                                              \
	X(on_exec)                                                                                 \
	X(on_extension)                                                                            \
	X(on_failed_import) X(on_import) X(on_memo) X(on_new_code) X(packages) X(started)

typedef struct {
	TIA_PLUGIN_MEMBERS(TIA_DECLARE_OBJECT)
} TiaPlugin;

extern TiaPlugin tia_plugin;

/* Comes before the first call. */
void tia_plugin_prepare(void);

/*
 * Calls a function of the plugin so that the tested code cannot tell: tracers do not see it, it has
 * room above the limit on recursion, and signals wait. Takes over `arguments`, which may be NULL
 * for an exception.
 */
PyObject *tia_plugin_call(PyObject *function, PyObject *arguments);
/* Likewise where the result does not matter. Returns -1 for an exception. */
int tia_plugin_tell(PyObject *function, PyObject *arguments);

/* Whether the name of a module, which may be NULL, is in one of the project's packages. */
bool tia_plugin_owns(const char *module);

#endif
