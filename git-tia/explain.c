#include "query.h"

#include "base/error.h"
#include "base/path.h"
#include "report/explain.h"
#include "report/text.h"

#include <string.h>

static const Syntax syntax = {
	.usage = "explain [<options>] (<test> | <file>) [-- <pytest argument>...]",
	.shared_options = query_options,
	.min_operands = 1,
	.max_operands = 1,
	.passes_arguments = TRUE,
};

/* With its path counted from the root, as the map has it. */
static char *from_root(const TiaRepo *repo, const char *typed)
{
	const char *names = strstr(typed, "::");
	g_autofree char *file = tia_path_of_test(typed);
	g_autofree char *path = tia_repo_relative(repo, file);
	return g_strconcat(path ? path : file, names, NULL);
}

/* A test's own name will do, without its file. */
static gboolean explain_by_name(const TiaSelection *selection, const char *name)
{
	g_autofree char *tail = g_strconcat("::", name, NULL);
	gboolean is_known = FALSE;
	for (guint i = 0; i < selection->plan->choices->len; i++) {
		const char *id = tia_plan_choice(selection->plan, i)->id;
		g_autofree char *bare = g_strndup(id, strcspn(id, "["));
		if (g_str_has_suffix(id, tail) || g_str_has_suffix(bare, tail))
			is_known |= tia_report_explain(stdout, selection->plan,
						       selection->evidence->map, id);
	}
	return is_known;
}

/* An inferred plan knows files, and not the tests in them. */
static gboolean explain_inferred(const TiaInference *inference, const char *subject)
{
	g_auto(GStrv) parts = g_strsplit(subject, "::", 2);
	if (!*parts || !tia_graph_find(inference->graph, *parts))
		return FALSE;
	if (!tia_report_explain(stdout, inference->plan, NULL, *parts))
		tia_print_line(stdout, "%s has not changed", *parts);
	return TRUE;
}

static int run(char **argv, GError **error)
{
	g_auto(Arguments) arguments = {0};
	if (!parse_arguments(&syntax, argv, &arguments, error))
		return TIA_EXIT_USAGE;
	query_get()->inferring = TIA_INFER_FOR_EDITS;
	g_autoptr(TiaProject) project = tia_project_open(error);
	g_autoptr(TiaSelection) selection =
		project ? query_answer(project, &arguments, error) : NULL;
	if (!selection)
		return TIA_EXIT_FATAL;

	tia_selection_add_ways(selection);
	const char *typed = arguments.operands[0];
	g_autofree char *subject = from_root(project->repo, typed);
	const TiaMap *map = selection->evidence->map;
	if (selection->inference
		    ? explain_inferred(selection->inference, subject)
		    : explain_by_name(selection, typed) ||
			      tia_report_explain(stdout, selection->plan, map, subject) ||
			      tia_report_explain(stdout, selection->plan, map, typed))
		return TIA_EXIT_OK;
	tia_fail(error,
		 "'%s' is neither a known test nor a file of the project\nhint: 'git tia select "
		 "--all' lists the tests",
		 typed);
	return TIA_EXIT_FATAL;
}

const Command cmd_explain = {"say why a test is selected, or safe to skip", run};
