#include "report/subject.h"

#include "base/error.h"
#include "base/path.h"
#include "report/explain.h"
#include "report/text.h"

#include <string.h>

/* With its path counted from the root, as the map has it. */
static char *from_root(const TiaRepo *repo, const char *typed)
{
	const char *names = strstr(typed, "::");
	g_autofree char *file = tia_path_of_test(typed);
	g_autofree char *path = tia_repo_relative(repo, file);
	return g_strconcat(path ? path : file, names, NULL);
}

/* A test's own name will do, without its file. */
static gboolean explain_by_name(FILE *out, const TiaSelection *selection, const char *name)
{
	g_autofree char *tail = g_strconcat("::", name, NULL);
	gboolean is_known = FALSE;
	for (guint i = 0; i < selection->plan->choices->len; i++) {
		const char *id = tia_plan_choice(selection->plan, i)->id;
		g_autofree char *bare = g_strndup(id, strcspn(id, "["));
		if (g_str_has_suffix(id, tail) || g_str_has_suffix(bare, tail))
			is_known |= tia_report_explain(out, selection->plan,
						       selection->evidence->map, id);
	}
	return is_known;
}

/* An inferred plan knows files, and not the tests in them. */
static gboolean explain_inferred(FILE *out, const TiaInference *inference, const char *subject)
{
	g_auto(GStrv) parts = g_strsplit(subject, "::", 2);
	if (!*parts || !tia_graph_find(inference->graph, *parts))
		return FALSE;
	if (!tia_report_explain(out, inference->plan, NULL, *parts))
		tia_print_line(out, "%s has not changed", *parts);
	return TRUE;
}

gboolean tia_explain(FILE *out, const TiaSelection *selection, const char *typed, GError **error)
{
	g_autofree char *subject = from_root(selection->snapshot->project->repo, typed);
	const TiaMap *map = selection->evidence->map;
	gboolean is_known =
		selection->inference
			? explain_inferred(out, selection->inference, subject)
			: explain_by_name(out, selection, typed) ||
				  tia_report_explain(out, selection->plan, map, subject) ||
				  tia_report_explain(out, selection->plan, map, typed);
	return is_known || tia_fail(error,
				    "'%s' is neither a known test nor a file of the project\n"
				    "hint: 'git tia select --all' lists the tests",
				    typed);
}
