#ifndef TIA_RUN_AUDIT_H
#define TIA_RUN_AUDIT_H

#include "run/query.h"
#include "run/run.h"

/* A run of all tests, and its failures that the selection would have missed. */
typedef struct {
	TiaRun *run;
	GPtrArray *escaped_tests; /* ids, borrowed from `run` */
	GPtrArray *escaped_files; /* likewise the paths of files that fail to be collected */
} TiaAudit;

/* Saves the map, and adds the audit to the history. `variables` is as in TiaRunOptions. */
TiaAudit *tia_audit(const TiaSelection *selection, const char *const *variables, GError **error);
void tia_audit_free(TiaAudit *audit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaAudit, tia_audit_free)

static inline guint tia_audit_count_escaped(const TiaAudit *audit)
{
	return audit->escaped_tests->len + audit->escaped_files->len;
}

#endif
