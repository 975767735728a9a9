#ifndef TIA_RECORDER_BUSY_H
#define TIA_RECORDER_BUSY_H

/*
 * Functions that may fill a cache, and are called too often to tell the plugin of each call. The
 * plugin gives each a number, its lane here, and gets each sighting with the lanes of those that
 * were running. Changes need the GIL.
 */

#include "recorder/python.h"

#include <stdint.h>

#define TIA_N_LANES 64 /* as in scopes.py */

typedef uint64_t TiaLanes; /* a bit for each */

typedef struct {
	TiaLanes taken, running;
	uint32_t era; /* in which a lane is valid; never 0 */
	unsigned calls[TIA_N_LANES];
} TiaBusy;

extern TiaBusy tia_busy;

static inline void tia_busy_enter(unsigned lane)
{
	tia_busy.calls[lane]++;
	tia_busy.running |= (TiaLanes)1 << lane;
}

static inline void tia_busy_leave(unsigned lane)
{
	if (tia_busy.calls[lane] && !--tia_busy.calls[lane])
		tia_busy.running &= ~((TiaLanes)1 << lane);
}

extern const PyMethodDef tia_busy_methods[];

#endif
