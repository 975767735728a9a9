#ifndef TIA_STORE_PRIVATE_SLOTS_H
#define TIA_STORE_PRIVATE_SLOTS_H

#include "git/key.h"
#include "map/map.h"

/* Slots have plain digests of all that imports have built, from which a secret could be guessed. */

/*
 * Encrypts the slots, unless nothing private can have gone into them. Seal the rest of `draft`
 * first.
 */
void tia_slots_seal(TiaMap *draft, const TiaKey *key);
/* Does nothing under another key. */
void tia_slots_unseal(TiaMap *map, const TiaKey *key);

#endif
