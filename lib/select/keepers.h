#ifndef TIA_SELECT_KEEPERS_H
#define TIA_SELECT_KEEPERS_H

#include "select/inputs.h"
#include "select/settings.h"

enum {
	TIA_KEPT_BY_DECORATOR = 1,
	TIA_KEPT_ELSEWHERE,
};

/*
 * TiaUnit -> one of those two, for each function that the sources at `paths` decorate with, or hand
 * to, something that may keep its results. It needs no map, since the recorder has to know
 * beforehand. The calls of libraries under the names in `pure` are taken to keep none.
 */
GHashTable *tia_keepers_find(TiaInputs *inputs, const TiaSettings *settings,
			     const char *const *pure, const GPtrArray *paths);

#endif
