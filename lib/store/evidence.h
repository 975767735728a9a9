#ifndef TIA_STORE_EVIDENCE_H
#define TIA_STORE_EVIDENCE_H

#include "inputs/snapshot.h"
#include "map/map.h"

/* A map, and where it was found. */
typedef struct {
	TiaMap *map;	     /* NULL if there is none to go by */
	char *problem;	     /* why a note could not be used, or NULL */
	char *commit;	     /* that has the note, or that was HEAD when the local map was stored */
	gboolean is_local;   /* it comes from SQLite */
	gboolean is_too_new; /* the problem is that a later release wrote it */
	gsize size;	     /* in bytes, as stored */
} TiaEvidence;

void tia_evidence_free(TiaEvidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaEvidence, tia_evidence_free)

/* "map from 2c8cd3a" or "local map on 2c8cd3a". */
char *tia_evidence_label(const TiaEvidence *evidence);

/*
 * The map, local or from a note, whose files differ least from those of `snapshot`, which is at or
 * on `commit`. One from the same environment comes before any other, unless it withholds something
 * on which all tests depend.
 */
TiaEvidence *tia_evidence_best(TiaSnapshot *snapshot, const char *commit, GError **error);
/* Unseals the map of a note, and gives it the ids that the nearest local map has in clear. */
void tia_evidence_unseal(TiaEvidence *evidence, TiaSnapshot *snapshot);

/* These three leave the map sealed; see store/seal.h. */
/* The note nearest to `commit`. Without one, the result has no map. */
TiaEvidence *tia_evidence_nearest_note(TiaProject *project, const char *commit, GError **error);
/* Fails unless the commit that `revision` names has a readable note. */
TiaEvidence *tia_evidence_of_revision(TiaProject *project, const char *revision, GError **error);
/* Reads the note `blob` of `commit`. One that is damaged or too new gives a problem and no map. */
TiaEvidence *tia_evidence_read_note(TiaProject *project, const char *commit, const char *blob,
				    GError **error);

#endif
