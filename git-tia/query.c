#include "query.h"

#include "plan/priority.h"
#include "repo/error.h"
#include "state/history.h"

static TiaQuery query;
static gboolean all_changes;
static gboolean trust_dynamic;
static gboolean prioritize;

const GOptionEntry query_options[] = {
	{"since", 0, 0, G_OPTION_ARG_FILENAME, &query.since,
	 "what the change since a commit can affect", "<rev>"},
	{"map", 0, 0, G_OPTION_ARG_FILENAME, &query.map_revision, "go by the note of this commit",
	 "<rev>"},
	{"all-changes", 0, 0, G_OPTION_ARG_NONE, &all_changes, "count comments and layout too",
	 NULL},
	{"trust-dynamic", 0, 0, G_OPTION_ARG_NONE, &trust_dynamic,
	 "assume that computed names reach nothing that changed", NULL},
	{"env-var", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &query.variables,
	 "all tests depend on this variable", "<name>"},
	{"prioritize", 0, 0, G_OPTION_ARG_NONE, &prioritize, "put the likeliest to fail first",
	 NULL},
	G_OPTION_ENTRY_NULL,
};

TiaQuery *query_get(void)
{
	return &query;
}

gboolean query_is_prioritized(void)
{
	return prioritize;
}

TiaSelection *query_answer(TiaProject *project, const Arguments *arguments, GError **error)
{
	project->rules->all_changes = all_changes;
	project->rules->trust_dynamic = trust_dynamic;
	query.pytest_arguments = arguments->passed;
	TiaSelection *selection = tia_selection_new(project, &query, error);
	if (!selection)
		return NULL;
	for (guint i = 0; i < selection->plan->caveats->len; i++)
		tia_notice("%s", (const char *)selection->plan->caveats->pdata[i]);
	if (prioritize) {
		g_autoptr(GHashTable) failures =
			tia_history_failures(project->state, project->profile);
		tia_plan_prioritize(selection->plan, failures);
	}
	return selection;
}
