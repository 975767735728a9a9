#include "run/audit.h"

#include "store/history.h"

static guint count_failures(const TiaAudit *audit)
{
	GPtrArray *failed = audit->run->failed;
	guint count = failed->len;
	for (guint i = 0; i < audit->escapes->len; i++)
		count += !g_ptr_array_find_with_equal_func(
			failed, g_array_index(audit->escapes, TiaEscape, i).name, g_str_equal,
			NULL);
	return count;
}

TiaAudit *tia_audit(const TiaSelection *selection, const char *const *variables,
		    gboolean judges_past, GError **error)
{
	const TiaRunOptions options = {.everything = TRUE, .variables = variables};
	TiaRun *run = tia_run(selection, &options, error);
	if (!run)
		return NULL;
	g_autoptr(TiaAudit) audit = g_new(TiaAudit, 1);
	*audit = (TiaAudit){run, tia_escapes_new(), 0};
	gboolean is_judged = !judges_past || run->was_interrupted ||
			     tia_escapes_find_past(audit->escapes, selection, run->failed, error);
	tia_run_save(run, selection);
	if (!is_judged)
		return NULL;
	tia_escapes_find(audit->escapes, selection, run->failed, run->map);
	audit->failures = count_failures(audit);

	const TiaProject *project = selection->snapshot->project;
	TiaPastRun past = tia_history_entry(selection->plan, selection->head);
	past.is_audit = TRUE;
	past.escaped = audit->escapes->len;
	if (past.escaped || (selection->impact && !run->was_interrupted))
		tia_history_add(project->database, project->profile, &past);
	return g_steal_pointer(&audit);
}

void tia_audit_free(TiaAudit *audit)
{
	g_array_unref(audit->escapes);
	tia_run_free(audit->run);
	g_free(audit);
}
