#ifndef TIA_DRIFT_SCRATCH_H
#define TIA_DRIFT_SCRATCH_H

#include <glib.h>

/*
 * The path of a private temporary directory. While it exists, SIGINT ends only the children of this
 * process, whose failure then leads here to its removal.
 */
typedef char TiaDriftScratch;

TiaDriftScratch *tia_drift_scratch_new(GError **error);
void tia_drift_scratch_free(TiaDriftScratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaDriftScratch, tia_drift_scratch_free)

#endif
