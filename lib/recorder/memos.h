#ifndef TIA_RECORDER_MEMOS_H
#define TIA_RECORDER_MEMOS_H

/*
 * A memo is an attribute that a library computes once, as with cached_property. Most run none of
 * the project's code, so one is found only when such code starts beneath it. From there on it has a
 * lane, as in busy.h. git_tia/memos.py says who inherits from it.
 */

#include "recorder/codes.h"

/* Comes first when watched code starts. Needs the GIL, and returns -1 for an exception. */
int tia_memos_look(const TiaWatch *watch);

#endif
