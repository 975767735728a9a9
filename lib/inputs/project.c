#include "inputs/project.h"

#include "base/error.h"
#include "base/path.h"
#include "git/checkout.h"
#include "git/git.h"

#include <stdlib.h>
#include <string.h>

static gboolean load_profile(TiaProject *project, GError **error)
{
	project->profile = tia_config_get(project->repo->config, "tia.profile", "default");
	project->notes_ref = g_strconcat("refs/notes/tia/", project->profile, NULL);
	return (g_regex_match_simple("^\\w[\\w+-]*(\\.[\\w+-]+)*\\z", project->profile, 0, 0) &&
		!g_str_has_suffix(project->profile, ".lock")) ||
	       tia_fail(error,
			"bad value '%s' for tia.profile\nhint: use letters, digits, '.', '-' and "
			"'_'",
			project->profile);
}

static gboolean load_command(TiaProject *project, GError **error)
{
	const TiaRepo *repo = project->repo;
	if (!g_shell_parse_argv(tia_config_get(repo->config, "tia.command", "pytest"), NULL,
				&project->command, error)) {
		g_prefix_error(error, "bad value for tia.command: ");
		return FALSE;
	}
	const char *directory = tia_config_get(repo->config, "tia.directory", ".");
	g_autofree char *absolute = g_canonicalize_filename(directory, repo->root);
	project->directory = g_strdup(tia_path_below(repo->root, absolute));
	return project->directory ||
	       tia_fail(error, "tia.directory '%s' is outside the repository", directory);
}

TiaProject *tia_project_new(TiaRepo *repo, GError **error)
{
	g_autoptr(TiaProject) project = g_new0(TiaProject, 1);
	project->repo = repo;
	project->start_time = g_get_monotonic_time();
	project->settings = tia_settings_load(repo->config, error);
	if (!project->settings || !load_profile(project, error) || !load_command(project, error))
		return NULL;
	project->state = tia_state_open(repo);
	tia_checkout_sweep(repo);
	return g_steal_pointer(&project);
}

TiaProject *tia_project_open(GError **error)
{
	TiaRepo *repo = tia_repo_open(error);
	return repo ? tia_project_new(repo, error) : NULL;
}

void tia_project_free(TiaProject *project)
{
	g_clear_pointer(&project->state, tia_state_free);
	g_clear_pointer(&project->settings, tia_settings_free);
	tia_repo_free(project->repo);
	g_free(project->notes_ref);
	g_strfreev(project->command);
	g_free(project->directory);
	g_free(project->origin);
	g_free(project);
}

static const char *program_name;

void tia_data_locate(const char *argv0)
{
	program_name = argv0;
}

static char *own_program(void)
{
	g_autofree char *found = program_name ? g_find_program_in_path(program_name) : NULL;
	return found ? realpath(found, NULL) : NULL;
}

/* In a build tree, a link beside the program leads to the sources. An installation can be moved. */
static char *data_near_program(void)
{
	g_autofree char *program = own_program();
	if (!program)
		return NULL;
	g_autofree char *link = g_strconcat(program, ".python", NULL);
	char *sources = g_file_read_link(link, NULL);
	if (sources)
		return sources;
	g_autofree char *shared = g_canonicalize_filename("../../share/git-tia", program);
	return g_file_test(shared, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&shared) : NULL;
}

const char *tia_data_dir(void)
{
	static const char *dir;
	if (!dir && !(dir = g_getenv("GIT_TIA_DATADIR")))
		dir = data_near_program();
	return dir ? dir : TIA_DATADIR;
}

const char *tia_recorder_library(void)
{
	static const char *const places[] = {"../recorder.so", "../../lib/git-tia/recorder.so"};
	static char *library;
	g_autofree char *program = library ? NULL : own_program();
	for (gsize i = 0; program && !library && i < G_N_ELEMENTS(places); i++) {
		g_autofree char *path = g_canonicalize_filename(places[i], program);
		library = g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
	}
	return library ? library : TIA_LIBDIR "/recorder.so";
}

/* With these, a test that runs git in a directory of its own would act on the user's repository. */
static const char *const set_by_git[] = {
	"GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_AUTHOR_DATE",
	"GIT_AUTHOR_EMAIL",
	"GIT_AUTHOR_NAME",
	"GIT_COMMON_DIR",
	"GIT_CONFIG",
	"GIT_CONFIG_COUNT",
	"GIT_CONFIG_PARAMETERS",
	"GIT_DIR",
	"GIT_EDITOR",
	"GIT_EXEC_PATH",
	"GIT_GRAFT_FILE",
	"GIT_IMPLICIT_WORK_TREE",
	"GIT_INDEX_FILE",
	"GIT_INTERNAL_SUPER_PREFIX",
	"GIT_NO_REPLACE_OBJECTS",
	"GIT_OBJECT_DIRECTORY",
	"GIT_PREFIX",
	"GIT_REFLOG_ACTION",
	"GIT_REPLACE_REF_BASE",
	"GIT_SHALLOW_FILE",
	"GIT_WORK_TREE",
	NULL,
};

GStrv tia_test_environment(void)
{
	GStrv environment = g_get_environ();
	/* A test's output is often public. */
	environment = g_environ_unsetenv(environment, "GIT_TIA_KEY");
	/* Outside a commit's hook, an author's name is the user's own setting. */
	gboolean is_committing = g_getenv("GIT_INDEX_FILE") != NULL;
	for (const char *const *name = set_by_git; *name; name++)
		if (is_committing || !g_str_has_prefix(*name, "GIT_AUTHOR_"))
			environment = g_environ_unsetenv(environment, *name);

	/* Each level of git puts its own directory before the others. */
	const char *path = g_getenv("PATH");
	if (!path || !g_getenv("GIT_EXEC_PATH"))
		return environment;
	g_autofree char *own = g_strconcat(g_getenv("GIT_EXEC_PATH"), ":", NULL);
	while (g_str_has_prefix(path, own))
		path += strlen(own);
	return g_environ_setenv(environment, "PATH", path, TRUE);
}
