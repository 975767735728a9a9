#ifndef TIA_RECORDER_MOVES_H
#define TIA_RECORDER_MOVES_H

/* How far a test has advanced an iterator or a random generator. See git_tia/left_objects.py. */

#include "recorder/python.h"

extern const PyMethodDef tia_move_methods[];

#endif
