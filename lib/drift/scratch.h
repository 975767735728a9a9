#ifndef TIA_DRIFT_SCRATCH_H
#define TIA_DRIFT_SCRATCH_H

#include "drift/confine.h"

/*
 * A private temporary directory. While it exists, SIGINT ends only the children of this process,
 * whose failure then leads here to its removal.
 */
typedef struct {
	const char *path;
	char *writable;			  /* the directory in it that a replay may change */
	TiaDriftConfinement *confinement; /* to that, or NULL if the user wants none */
} TiaDriftScratch;

/* Fails if replays cannot be confined, unless `is_unconfined`. */
TiaDriftScratch *tia_drift_scratch_new(gboolean is_unconfined, GError **error);
void tia_drift_scratch_free(TiaDriftScratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaDriftScratch, tia_drift_scratch_free)

#endif
