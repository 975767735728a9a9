#ifndef TIA_STORE_PRIVATE_INPUTS_H
#define TIA_STORE_PRIVATE_INPUTS_H

#include "inputs/snapshot.h"
#include "map/map.h"
#include "store/private-text.h"

/* The text of the inputs that a commit does not show: variables, options, and untracked files. */
typedef struct {
	TiaSnapshot *snapshot;
	const TiaTree *commit;
	TiaText *text;
	GHashTable *paths;    /* of the files that were looked at */
	gsize size;	      /* of those that were read */
	gboolean has_file;    /* there was one, so a variable may have come from it */
	gboolean is_complete; /* none was too large, or other than text */
} TiaPrivateInputs;

/* Borrows both arguments. It starts with pytest's options, and the untracked modules of `map`. */
TiaPrivateInputs *tia_private_inputs_new(TiaSnapshot *snapshot, const TiaTree *commit,
					 const TiaMap *map);
void tia_private_inputs_free(TiaPrivateInputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaPrivateInputs, tia_private_inputs_free)

/* Adds what a fact stands for, if that is private. */
void tia_private_inputs_add(TiaPrivateInputs *inputs, const TiaFact *fact);
gboolean tia_private_inputs_include(const TiaPrivateInputs *inputs, const TiaFact *fact);

#endif
