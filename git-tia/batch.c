#include "batch.h"
#include "output.h"

#include "base/error.h"
#include "report/run.h"

#include <glib/gstdio.h>

/* GitHub drops a step's whole summary if it is larger. */
#define SUMMARY_LIMIT (1 << 20)

static void append_to_summary(const char *path, const TiaSelection *selection, const TiaPlan *plan,
			      const TiaRun *run, double seconds)
{
	GStatBuf info;
	gsize used = g_stat(path, &info) == 0 ? info.st_size : 0;
	g_autoptr(GString) text = tia_report_run(selection, plan, run, seconds,
						 SUMMARY_LIMIT - MIN(used + 1, SUMMARY_LIMIT));
	if (used && text->len)
		g_string_prepend_c(text, '\n');
	g_autoptr(GError) problem = NULL;
	if (!write_output(path, "a", text->str, text->len, &problem))
		tia_notice("%s", problem->message);
}

gboolean write_reports(const char *path, const TiaSelection *selection, const TiaPlan *plan,
		       const TiaRun *run, GError **error)
{
	double seconds = tia_run_seconds(run, selection->snapshot->project);
	const char *summary = g_getenv("GITHUB_STEP_SUMMARY");
	if (summary && *summary)
		append_to_summary(summary, selection, plan, run, seconds);
	if (!path || (summary && g_str_equal(path, summary)))
		return TRUE;
	g_autoptr(GString) text = tia_report_run(selection, plan, run, seconds, G_MAXSIZE);
	return write_output(path, "w", text->str, text->len, error);
}
