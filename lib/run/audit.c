#include "run/audit.h"

#include "base/path.h"
#include "run/job.h"
#include "store/history.h"

static GHashTable *find_skipped(const TiaPlan *plan)
{
	GHashTable *skipped = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < plan->choices->len; i++)
		if (!tia_plan_choice(plan, i)->cause && !tia_plan_choice(plan, i)->is_excluded)
			g_hash_table_add(skipped, (char *)tia_plan_choice(plan, i)->id);
	return skipped;
}

/* A test that the plan does not know runs whenever pytest collects its file. */
static void find_escapes(TiaAudit *audit, const TiaSelection *selection)
{
	const TiaRun *run = audit->run;
	g_autoptr(GHashTable) pruned = tia_job_prunable(selection, FALSE);
	g_autoptr(GHashTable) skipped = find_skipped(selection->plan);
	for (guint i = 0; i < run->failed->len; i++) {
		char *id = run->failed->pdata[i];
		g_autofree char *path = tia_path_of_test(id);
		if (g_hash_table_contains(skipped, id) || g_hash_table_contains(pruned, path))
			g_ptr_array_add(audit->escaped_tests, id);
	}
	for (guint i = 0; run->map && i < run->map->files->len; i++) {
		const TiaFile *file = tia_map_file(run->map, i);
		if (file->flags & TIA_FILE_RAISED && file->flags & TIA_FILE_UNCOLLECTED &&
		    g_hash_table_contains(pruned, file->path))
			g_ptr_array_add(audit->escaped_files, (char *)file->path);
	}
}

TiaAudit *tia_audit(const TiaSelection *selection, const char *const *variables, GError **error)
{
	const TiaRunOptions options = {.everything = TRUE, .variables = variables};
	TiaRun *run = tia_run(selection, &options, error);
	if (!run)
		return NULL;
	tia_run_save(run, selection);
	TiaAudit *audit = g_new(TiaAudit, 1);
	*audit = (TiaAudit){run, g_ptr_array_new(), g_ptr_array_new()};
	if (!selection->plan->run_all)
		find_escapes(audit, selection);

	const TiaProject *project = selection->snapshot->project;
	TiaPastRun past = tia_history_entry(selection->plan, selection->head);
	past.is_audit = TRUE;
	past.escaped = tia_audit_count_escaped(audit);
	if (past.escaped || (selection->impact && !run->was_interrupted))
		tia_history_add(project->database, project->profile, &past);
	return audit;
}

void tia_audit_free(TiaAudit *audit)
{
	g_ptr_array_unref(audit->escaped_files);
	g_ptr_array_unref(audit->escaped_tests);
	tia_run_free(audit->run);
	g_free(audit);
}
