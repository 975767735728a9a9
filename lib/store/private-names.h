#ifndef TIA_STORE_PRIVATE_NAMES_H
#define TIA_STORE_PRIVATE_NAMES_H

#include "git/key.h"
#include "store/private-inputs.h"

/* Finds and hides the private names of modules, classes and members in a map's facts. */

static inline gboolean tia_fact_names_state(const TiaFact *fact)
{
	return fact->kind >= TIA_FACT_CLASS && fact->kind <= TIA_FACT_ENTRY;
}

/* The names of the commit's files, and those that its modules define. */
TiaText *tia_names_shown(const TiaMap *map, const TiaTree *commit);

/*
 * In a map that has just been recorded, flags the facts that name a private module. Returns the
 * facts that are in doubt: TiaFact -> names, one on each line. Such a fact is private unless the
 * commit has all of its names.
 */
GHashTable *tia_names_in_doubt(TiaMap *map, const TiaPrivateInputs *inputs);

/* In a draft whose paths are still in clear. A fact that is dropped loses its key. */
void tia_names_hide(TiaMap *draft, TiaSnapshot *commit);
/* Returns whether it has changed a fact, so that the map has to be rebuilt. */
gboolean tia_names_reveal(TiaMap *map, const TiaKey *key);

#endif
