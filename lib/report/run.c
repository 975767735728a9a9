#include "report/run.h"

#include "report/markdown.h"

GString *tia_report_run(const TiaSelection *selection, const TiaPlan *plan, const TiaRun *run,
			double seconds, gsize limit)
{
	g_autoptr(TiaPublisher) publisher = tia_selection_publisher(selection);
	g_autoptr(TiaPlan) shown = tia_publish_plan(publisher, plan);
	g_autoptr(GPtrArray) failed = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; run && i < run->failed->len; i++) {
		const char *id = run->failed->pdata[i];
		g_ptr_array_add(
			failed,
			tia_publish_id(publisher, id, g_hash_table_contains(run->private_ids, id)));
	}
	const TiaOutcome *outcome =
		run ? &(TiaOutcome){run->ran, failed, run->status, seconds} : NULL;
	return tia_report_markdown(shown, outcome, limit);
}
