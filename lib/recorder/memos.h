#ifndef TIA_RECORDER_MEMOS_H
#define TIA_RECORDER_MEMOS_H

/*
 * A memo is an attribute that a library computes once, as with cached_property. Most run none of
 * the project's code, so one is found only when such code starts beneath it. From there on it has a
 * lane, as in busy.h. git_tia/memos.py says who inherits from it.
 */

#include "recorder/busy.h"

/* A function of the project starts. Needs the GIL, and returns -1 for an exception. */
int tia_memos_look(void);
/* A quicker test, of only the libraries' calls that lead to such a start. */
bool tia_memo_may_be_calling(void);
/* The lanes of the memos that this thread is computing. */
TiaLanes tia_memo_lanes(void);

#endif
