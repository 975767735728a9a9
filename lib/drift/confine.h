#ifndef TIA_DRIFT_CONFINE_H
#define TIA_DRIFT_CONFINE_H

#include <glib.h>

/*
 * The kernel's limits on a replay and all that it starts: it changes files in one directory only,
 * and reaches neither the network nor another process. It may read what the user may.
 */
typedef struct TiaDriftConfinement TiaDriftConfinement;

/* Fails if this system cannot enforce all of that. `writable` has to exist. */
TiaDriftConfinement *tia_drift_confinement_new(const char *writable, GError **error);
void tia_drift_confinement_free(TiaDriftConfinement *confinement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaDriftConfinement, tia_drift_confinement_free)

/* A GSpawnChildSetupFunc: the child is confined before its first instruction, or does not start. */
void tia_drift_confine(gpointer confinement);

#endif
