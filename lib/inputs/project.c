#include "inputs/project.h"

#include "base/error.h"
#include "base/path.h"
#include "git/checkout.h"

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
	project->database = tia_database_open(repo);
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
	g_clear_pointer(&project->database, tia_database_free);
	g_clear_pointer(&project->settings, tia_settings_free);
	tia_repo_free(project->repo);
	g_free(project->notes_ref);
	g_strfreev(project->command);
	g_free(project->directory);
	g_free(project->origin);
	g_free(project);
}
