#ifndef TIA_RECORDER_LINES_H
#define TIA_RECORDER_LINES_H

/* Notes which lines of the project have had their numbers looked at. Needs the GIL. */

#include "recorder/python.h"

extern const PyMethodDef tia_line_methods[];

#endif
