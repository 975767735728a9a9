#include "query.h"

#include "base/error.h"
#include "inputs/hand-over.h"
#include "run/schedule.h"
#include "share/remote.h"

static TiaQuery query = {.inferring = TIA_INFER_FOR_CHANGES};
static gboolean is_static;
static char *level;
static GStrv source_roots;
static gboolean all_changes;
static gboolean prioritize;
static char *own_pytest;
static GStrv borrowed; /* by the project's settings */

#define LEVEL_OPTION                                                                               \
	{                                                                                          \
		"level", 0, 0, G_OPTION_ARG_FILENAME, &level, "infer by path, package or module",  \
			"<level>"                                                                  \
	}
#define SOURCE_ROOT_OPTION                                                                         \
	{                                                                                          \
		"source-root", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &source_roots,                   \
			"infer with modules imported from here", "<dir>"                           \
	}

const GOptionEntry inference_options[] = {LEVEL_OPTION, SOURCE_ROOT_OPTION, G_OPTION_ENTRY_NULL};

const GOptionEntry query_options[] = {
	{"since", 0, 0, G_OPTION_ARG_FILENAME, &query.since,
	 "what the change since a commit can affect", "<rev>"},
	{"map", 0, 0, G_OPTION_ARG_FILENAME, &query.map_revision, "go by the note of this commit",
	 "<rev>"},
	{"all-changes", 0, 0, G_OPTION_ARG_NONE, &all_changes, "count comments and layout too",
	 NULL},
	{"env-var", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &query.variables,
	 "all tests depend on this variable", "<name>"},
	{"prioritize", 0, 0, G_OPTION_ARG_NONE, &prioritize, "put the likeliest to fail first",
	 NULL},
	{"static", 0, 0, G_OPTION_ARG_NONE, &is_static,
	 "infer the plan from the code, even if there is a map", NULL},
	{"pytest", 0, 0, G_OPTION_ARG_FILENAME, &own_pytest,
	 "start this here, as pytest --tia does", "<command>"},
	LEVEL_OPTION,
	SOURCE_ROOT_OPTION,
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

gboolean query_read_inference(const TiaRepo *repo, TiaInferOptions *options, GError **error)
{
	for (char **root = source_roots; root && *root; root++) {
		char *relative = g_file_test(*root, G_FILE_TEST_IS_DIR)
					 ? tia_repo_relative(repo, *root)
					 : NULL;
		if (!relative)
			return tia_fail(error,
					"the source root '%s' is not a directory of the repository",
					*root);
		g_free(*root);
		*root = relative;
	}
	options->source_roots = (const char *const *)source_roots;
	return tia_level_parse(level ? level : tia_config_get(repo->config, "tia.level", "module"),
			       &options->level, error);
}

TiaSelection *query_answer(TiaProject *project, const Arguments *arguments, GError **error)
{
	project->settings->all_changes = all_changes;
	query.pytest_arguments = arguments->passed;
	if (is_static || level)
		query.inferring = TIA_INFER_ALWAYS;
	if (query.inferring == TIA_INFER_ALWAYS && query.map_revision) {
		usage_error(error, "--map cannot go with a plan from the code");
		return NULL;
	}
	if (own_pytest && (query.since || query.range || query.staged)) {
		usage_error(error, "--pytest cannot go with a revision or --staged");
		return NULL;
	}
	if (own_pytest &&
	    !(borrowed = tia_hand_over(project, own_pytest, arguments->passed, error)))
		return NULL;
	if (!query_read_inference(project->repo, &query.inference, error))
		return NULL;
	tia_remote_absorb(project);
	g_autoptr(TiaSelection) selection = tia_selection_new(project, &query, error);
	if (!selection || !tia_schedule_apply_here(selection, error))
		return NULL;
	for (guint i = 0; i < selection->plan->caveats->len; i++)
		tia_notice("%s", (const char *)selection->plan->caveats->pdata[i]);
	if (prioritize)
		tia_selection_prioritize(selection);
	return g_steal_pointer(&selection);
}
