#include "inputs/temp-project.h"

#include "base/error.h"
#include "base/path.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

TiaTempProject *tia_temp_project_new(const TiaProject *home, const char *commit, GError **error)
{
	g_autoptr(TiaTempProject) temp = g_new0(TiaTempProject, 1);
	temp->checkout = tia_checkout_new(home->repo, commit, error);
	TiaRepo *repo = temp->checkout ? tia_checkout_open(temp->checkout, error) : NULL;
	temp->project = repo ? tia_project_new(repo, error) : NULL;
	if (!temp->project)
		return NULL;
	temp->project->origin = g_strdup(home->repo->root);
	temp->project->start_time = home->start_time;
	return g_steal_pointer(&temp);
}

void tia_temp_project_free(TiaTempProject *temp)
{
	g_clear_pointer(&temp->project, tia_project_free);
	g_clear_pointer(&temp->checkout, tia_checkout_free);
	g_free(temp);
}

/* A program of the project on PATH has to be the checkout's too. An environment's stays. */
static GStrv redirect_programs(GStrv environment, const char *origin, const char *root)
{
	const char *path = g_environ_getenv(environment, "PATH");
	if (!path)
		return environment;
	g_auto(GStrv) dirs = g_strsplit(path, ":", -1);
	for (char **dir = dirs; *dir; dir++) {
		g_autofree char *real = **dir == '/' ? realpath(*dir, NULL) : NULL;
		const char *inside = real ? tia_path_below(origin, real) : NULL;
		g_autofree char *python = g_build_filename(*dir, "python", NULL);
		if (inside && !g_file_test(python, G_FILE_TEST_EXISTS)) {
			g_free(*dir);
			*dir = g_build_filename(root, inside, NULL);
		}
	}
	g_autofree char *moved = g_strjoinv(":", dirs);
	return g_environ_setenv(environment, "PATH", moved, TRUE);
}

GStrv tia_temp_project_redirect(GStrv environment, const char *origin, const char *root,
				const char *scratch)
{
	/* Links carry any path as it is, and a child finds them next to its log. */
	g_autofree char *origin_link = g_build_filename(scratch, "origin", NULL);
	g_autofree char *root_link = g_build_filename(scratch, "checkout", NULL);
	if (symlink(origin, origin_link) < 0 || symlink(root, root_link) < 0)
		tia_notice("cannot redirect imports to the checkout: %s", g_strerror(errno));

	environment = g_environ_setenv(environment, "GIT_TIA_REDIRECT", scratch, TRUE);
	/* uv would install the checkout into the user's environment, and leave that broken. */
	environment = g_environ_setenv(environment, "UV_NO_SYNC", "1", TRUE);
	return redirect_programs(environment, origin, root);
}

gboolean tia_temp_project_check_imports(const char *scratch, GError **error)
{
	g_autofree char *report = g_build_filename(scratch, "stray", NULL);
	g_autofree char *stray = g_file_read_link(report, NULL);
	return !stray ||
	       tia_fail(error,
			"the tests imported '%s' from your work tree, not from the commit\n"
			"hint: check the commit out, and run 'git tia run' there",
			stray);
}
