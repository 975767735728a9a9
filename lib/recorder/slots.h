#ifndef TIA_RECORDER_SLOTS_H
#define TIA_RECORDER_SLOTS_H

/* Digests the globals of modules and the members of classes, for lib/run/read-slots.c. */

#include "recorder/python.h"

extern const PyMethodDef tia_slot_methods[];

#endif
