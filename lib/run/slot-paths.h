#ifndef TIA_RUN_SLOT_PATHS_H
#define TIA_RUN_SLOT_PATHS_H

/*
 * The digests of what lies inside the project's slots, by the way to each, as in "['a'].b". They
 * only make a reason clearer. Keys may be private, so they stay in the local state.
 */

#include "inputs/database.h"

/* Keeps those of a sample's answer, for the map that has these `slots`. */
void tia_slot_paths_keep(TiaDatabase *database, GBytes *slots, GBytes *answer);

/* The way to a difference in a slot. NULL if none is known. Either bytes may be NULL. */
char *tia_slot_paths_compare(TiaDatabase *database, GBytes *before, GBytes *after,
			     const char *owner, const char *slot);

#endif
