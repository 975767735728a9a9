#ifndef TIA_RUN_SLOT_PATHS_H
#define TIA_RUN_SLOT_PATHS_H

/*
 * The digests of the values inside the project's slots, by the path to each, as in "['a'].b". They
 * only make a reason clearer. Keys may be private, so they stay in the local database.
 */

#include "inputs/database.h"

/* Keeps those of a sample's answer, for the map that has these `slots`. */
void tia_slot_paths_keep(TiaDatabase *database, GBytes *slots, GBytes *answer);

/* The path to a difference inside a slot, or NULL if none is known. Either bytes may be NULL. */
char *tia_slot_paths_compare(TiaDatabase *database, GBytes *before, GBytes *after,
			     const char *owner, const char *slot);

#endif
