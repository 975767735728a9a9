#ifndef TIA_PLAN_ORIGIN_H
#define TIA_PLAN_ORIGIN_H

/* What the rules for effects at import share. */

#include "plan/analysis.h"

/* Where effects come from, and whom they reach. */
typedef struct {
	TiaImpact *impact;
	const char *path;
	gboolean is_resident;
	gboolean only_foreign; /* its own names are of no interest */
	TiaMark mark;
} TiaOrigin;

TiaOrigin tia_origin_of(TiaImpact *impact, const TiaModule *module, TiaMark mark);
void tia_apply_effect(const TiaOrigin *origin, const TiaFact *effect);
/* Marks what a unit was seen to change. */
void tia_apply_stored(const TiaOrigin *origin, guint old_unit);
/* Marks what a unit, as it is now, may change. */
void tia_apply_foreseen(const TiaOrigin *origin, TiaModule *module, guint unit);

void tia_rule_computed_imports(const TiaOrigin *importer, guint old_unit);

#endif
