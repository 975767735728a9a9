#ifndef TIA_RUN_ESCAPES_H
#define TIA_RUN_ESCAPES_H

#include "run/query.h"

/* A failure that a plan left out. */
typedef struct {
	char *name; /* a test's id, or the path of a file that fails to be collected */
	gboolean is_file;
	char *commit; /* that the plan was for; NULL for the work tree */
} TiaEscape;

/* An empty array of TiaEscape. The functions below add none to it twice. */
GArray *tia_escapes_new(void);

/*
 * Adds those of the `failed` ids, and of the files that `map` (may be NULL) could not collect,
 * that the selection leaves out.
 */
void tia_escapes_find(GArray *escapes, const TiaSelection *selection, const GPtrArray *failed,
		      const TiaMap *map);

/*
 * Judges the plans that let the latest commits in. Where a commit's note has a failure that the
 * note before it lacks, the plan from that earlier map has to select it. This goes back along the
 * first parents through the notes of the last day, and on to where each of `failed` began.
 * `present` is the selection for the work tree, before its run is saved.
 */
gboolean tia_escapes_find_past(GArray *escapes, const TiaSelection *present,
			       const GPtrArray *failed, GError **error);

#endif
