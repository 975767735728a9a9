#ifndef TIA_RUN_AUDIT_H
#define TIA_RUN_AUDIT_H

#include "run/escapes.h"
#include "run/run.h"

/* A run of all tests, and the failures that selection has missed or would miss. */
typedef struct {
	TiaRun *run;
	GArray *escapes; /* TiaEscape */
	guint failures;	 /* those of the run, and any others that have escaped */
} TiaAudit;

/*
 * Saves the map, and adds the audit to the history. `variables` is as in TiaRunOptions. With
 * `judges_past`, the plans that let the latest commits in are judged too.
 */
TiaAudit *tia_audit(const TiaSelection *selection, const char *const *variables,
		    gboolean judges_past, GError **error);
void tia_audit_free(TiaAudit *audit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaAudit, tia_audit_free)

#endif
