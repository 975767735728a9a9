#ifndef TIA_RECORDER_CONNECT_H
#define TIA_RECORDER_CONNECT_H

/* The plugin hands over its functions, and the watching of Python begins. */

#include "recorder/python.h"

extern const PyMethodDef tia_connect_methods[];

#endif
