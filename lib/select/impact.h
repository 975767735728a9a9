#ifndef TIA_SELECT_IMPACT_H
#define TIA_SELECT_IMPACT_H

#include "map/map.h"
#include "select/inputs.h"
#include "select/plan.h"
#include "select/settings.h"

/* How much of a map still holds for the inputs as they are now. */
typedef struct TiaImpact TiaImpact;

/* Borrows all arguments, which must outlive it. Never fails: what cannot be judged is selected. */
TiaImpact *tia_impact_new(const TiaMap *map, TiaInputs *inputs, const TiaSettings *settings);
void tia_impact_free(TiaImpact *impact);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaImpact, tia_impact_free)

/*
 * Adds to the plan what a recording of these inputs shows that changed code does to later
 * tests. `written` has the indices of the map's facts whose files were written meanwhile.
 * Returns whether the tests left a global changed that tests used to leave alone.
 */
gboolean tia_impact_confirm(TiaImpact *impact, const TiaMap *recorded, const GArray *written);

/* Borrowed: the present slots, as a map keeps them, or NULL if they are not known. */
GBytes *tia_impact_slots(const TiaImpact *impact);

/* Borrowed. */
TiaPlan *tia_impact_plan(const TiaImpact *impact);

/*
 * The map for the present inputs: what still holds is carried over, and the affected tests are
 * pending, also those that a setting leaves out.
 */
TiaMap *tia_impact_advance(TiaImpact *impact);

#endif
