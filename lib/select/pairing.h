#ifndef TIA_SELECT_PAIRING_H
#define TIA_SELECT_PAIRING_H

#include "map/map.h"

/* Which units of a file, as a map has it and as it is now, are versions of one another. */
typedef struct {
	guint *old_of; /* for each new unit: the old one, counted within the file, or TIA_NO_UNIT */
	guint *new_of; /* the reverse */
	gboolean *moved; /* for each new unit: it has changed places in a way that can matter */
	gboolean *is_shuffled; /* for each new unit: some of its parts have, in whichever way */
	gboolean is_reordered; /* some unit of the file has */
} TiaPairing;

TiaPairing *tia_pairing_new(const TiaMapUnit *old, guint n_old, const TiaOutline *outline);
/* For a file that has not changed. */
TiaPairing *tia_pairing_new_identity(guint n_units);
void tia_pairing_free(TiaPairing *pairing);

#endif
