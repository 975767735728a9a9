#ifndef TIA_SELECT_IMPACT_H
#define TIA_SELECT_IMPACT_H

#include "map/map.h"
#include "select/inputs.h"
#include "select/plan.h"
#include "select/settings.h"

/* How much of a map still holds in a world. */
typedef struct TiaImpact TiaImpact;

/* Borrows all arguments, which must outlive it. Never fails: what cannot be judged is selected. */
TiaImpact *tia_impact_new(const TiaMap *map, TiaWorld *world, const TiaRules *rules);
void tia_impact_free(TiaImpact *impact);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaImpact, tia_impact_free)

/*
 * Adds to the plan what a recording of the world shows that changed code does to later
 * tests. `written` has the indices of the map's facts whose files were written meanwhile.
 * Returns whether the tests left a global changed that tests used to leave alone.
 */
gboolean tia_impact_confirm(TiaImpact *impact, const TiaMap *recorded, const GArray *written);

/* Borrowed: the slots of the world, as a map keeps them, or NULL if they are not known. */
GBytes *tia_impact_slots(const TiaImpact *impact);

/* Borrowed. */
TiaPlan *tia_impact_plan(const TiaImpact *impact);

/*
 * The map of the world: what still holds is carried over, and the affected tests are pending, also
 * those that a setting leaves out.
 */
TiaMap *tia_impact_advance(TiaImpact *impact);

#endif
