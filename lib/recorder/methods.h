#ifndef TIA_RECORDER_METHODS_H
#define TIA_RECORDER_METHODS_H

/* Tells the plugin of calls of a method in C, and of the arguments of a function in Python. */

#include "recorder/python.h"

extern const PyMethodDef tia_spying_methods[];

#endif
