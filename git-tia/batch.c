#include "batch.h"
#include "output.h"

#include "base/error.h"
#include "report/markdown.h"

#include <glib/gstdio.h>

/* GitHub drops a step's whole summary if it is larger. */
#define SUMMARY_LIMIT (1 << 20)

gboolean start_shard(TiaShard *shard, const TiaSelection *selection, GError **error)
{
	if (!tia_shard_split(shard, selection, error))
		return FALSE;
	tia_notice("shard %u of %u, by split %06x", shard->index + 1, shard->count,
		   (guint)(shard->split & 0xffffff));
	return TRUE;
}

static void append_to_summary(const char *path, const TiaPlan *plan, const TiaOutcome *outcome)
{
	GStatBuf info;
	gsize used = g_stat(path, &info) == 0 ? info.st_size : 0;
	g_autoptr(GString) text =
		tia_report_markdown(plan, outcome, SUMMARY_LIMIT - MIN(used + 1, SUMMARY_LIMIT));
	if (used && text->len)
		g_string_prepend_c(text, '\n');
	g_autoptr(GError) problem = NULL;
	if (!write_output(path, "a", text->str, text->len, &problem))
		tia_notice("%s", problem->message);
}

gboolean write_reports(const char *path, const TiaSelection *selection, const TiaPlan *plan,
		       const TiaRun *run, GError **error)
{
	const char *summary = g_getenv("GITHUB_STEP_SUMMARY");
	if (!path && !(summary && *summary))
		return TRUE;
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
		run ? &(TiaOutcome){run->ran, failed, run->status,
				    tia_run_seconds(run, selection->snapshot->project)}
		    : NULL;
	if (summary && *summary)
		append_to_summary(summary, shown, outcome);
	if (!path || (summary && g_str_equal(path, summary)))
		return TRUE;
	g_autoptr(GString) text = tia_report_markdown(shown, outcome, G_MAXSIZE);
	return write_output(path, "w", text->str, text->len, error);
}
