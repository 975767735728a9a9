#ifndef TIA_RECORDER_AUDIT_H
#define TIA_RECORDER_AUDIT_H

/* Python's audit events. Needs the GIL. */

#include "recorder/python.h"

/* Passes on those that the plugin cares for. Returns -1 for an exception. */
int tia_audit(const char *event, PyObject *arguments);

#endif
