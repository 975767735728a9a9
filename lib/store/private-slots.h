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

/* Of a draft whose facts are sealed: whether one stands for something private. */
gboolean tia_fact_is_sealed(const TiaFact *fact);
/* Likewise, whether nothing private has gone into what imports build. */
gboolean tia_slots_are_shown(const TiaMap *map);

#endif
