#ifndef TIA_RECORDER_HOLDINGS_H
#define TIA_RECORDER_HOLDINGS_H

/*
 * Watches the sizes of containers without keeping them alive. Each is known by the way to it from a
 * module's globals, and is looked at only while that way still leads to it. Needs the GIL.
 */

#include "recorder/python.h"

extern const PyMethodDef tia_holding_methods[];

#endif
