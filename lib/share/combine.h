#ifndef TIA_SHARE_COMBINE_H
#define TIA_SHARE_COMBINE_H

#include "inputs/project.h"

/*
 * Merges the notes commit `theirs` into a ref, and adds to *changed how many notes are new or
 * different for that. Where both sides have a note for a commit, maps merge test by test, and of
 * other notes the local one stays. What either side has pruned stays out, and so does its history.
 */
gboolean tia_combine_ref(TiaProject *project, const char *ref, const char *theirs, guint *changed,
			 GError **error);

/* The content of the one note that two maps of a commit make. */
GBytes *tia_combine_maps(GBytes *ours, GBytes *theirs);

#endif
