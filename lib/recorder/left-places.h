#ifndef TIA_RECORDER_LEFT_PLACES_H
#define TIA_RECORDER_LEFT_PLACES_H

/* Says where a change lies that a walk has found, in terms that hold for the next run too. */

#include "recorder/walk.h"

/* Appends (a root, the place, whether its snapshot is in `results`) for each change. */
void tia_left_places(TiaWalk *walk, const TiaWords *results, PyObject *found);
/* A new list of every root from which there is a way to that object. `stamp` is new for each call.
 */
PyObject *tia_left_holders(TiaWalk *walk, const void *address, uint32_t stamp, TiaList *queue);

#endif
