#ifndef TIA_RECORDER_REMAINS_H
#define TIA_RECORDER_REMAINS_H

/* What tests leave in objects and in folders. git_tia/remains.py says what each function does. */

#include "recorder/python.h"

/* Notes what a result holds as it goes into a cache. `filler` stands for the function. */
void tia_remains_note_result(const void *filler, PyObject *result);

/* These need the lock, and take plain paths. */
void tia_remains_made(const char *plain);
/* A test has looked into a folder that the run has made. */
void tia_remains_used(const char *plain, bool is_listed);

PyObject *tia_note_objects(PyObject *module, PyObject *given);
PyObject *tia_compare_objects(PyObject *module, PyObject *given);
PyObject *tia_follow(PyObject *module, PyObject *given);
PyObject *tia_advance(PyObject *module, PyObject *given);
PyObject *tia_take_made(PyObject *module, PyObject *given);

#endif
