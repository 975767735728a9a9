#ifndef TIA_RECORDER_CLASSES_H
#define TIA_RECORDER_CLASSES_H

/* Which classes are in use. Needs the GIL. */

#include "recorder/python.h"

/* The name of a class of the project that the plugin has asked to track, or NULL. */
const char *tia_class_name(PyObject *class);
/* Whether a class is such a one, or may derive from one. */
bool tia_class_is_projects(PyObject *class);

extern const PyMethodDef tia_class_methods[];

#endif
