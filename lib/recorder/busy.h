#ifndef TIA_RECORDER_BUSY_H
#define TIA_RECORDER_BUSY_H

/*
 * Functions that may fill a cache, and are called too often to tell the plugin of each call. The
 * plugin gives each a number, its slot here, and gets each sighting with the slots of those that
 * were running. Changes need the GIL.
 */

#include "recorder/python.h"

#include <stdint.h>

#define TIA_N_SLOTS 64 /* as in scopes.py */

typedef uint64_t TiaSlots; /* a bit for each */

typedef struct {
	TiaSlots taken, running;
	uint32_t era; /* in which a slot is valid; never 0 */
	unsigned calls[TIA_N_SLOTS];
} TiaBusy;

extern TiaBusy tia_busy;

static inline void tia_busy_enter(unsigned slot)
{
	tia_busy.calls[slot]++;
	tia_busy.running |= (TiaSlots)1 << slot;
}

static inline void tia_busy_leave(unsigned slot)
{
	if (tia_busy.calls[slot] && !--tia_busy.calls[slot])
		tia_busy.running &= ~((TiaSlots)1 << slot);
}

extern const PyMethodDef tia_busy_methods[];

#endif
