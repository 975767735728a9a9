#include "inputs/visit.h"

#include "base/error.h"
#include "base/path.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

TiaVisit *tia_visit_new(const TiaProject *home, const char *commit, GError **error)
{
	g_autoptr(TiaVisit) visit = g_new0(TiaVisit, 1);
	visit->checkout = tia_checkout_new(home->repo, commit, error);
	TiaRepo *repo = visit->checkout ? tia_checkout_open(visit->checkout, error) : NULL;
	visit->project = repo ? tia_project_new(repo, error) : NULL;
	if (!visit->project)
		return NULL;
	visit->project->origin = g_strdup(home->repo->root);
	visit->project->start_time = home->start_time;
	return g_steal_pointer(&visit);
}

void tia_visit_free(TiaVisit *visit)
{
	g_clear_pointer(&visit->project, tia_project_free);
	g_clear_pointer(&visit->checkout, tia_checkout_free);
	g_free(visit);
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

GStrv tia_visit_redirect(GStrv environment, const char *origin, const char *root,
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

gboolean tia_visit_check_imports(const char *scratch, GError **error)
{
	g_autofree char *report = g_build_filename(scratch, "stray", NULL);
	g_autofree char *stray = g_file_read_link(report, NULL);
	return !stray ||
	       tia_fail(error,
			"the tests imported '%s' from your work tree, not from the commit\n"
			"hint: check the commit out, and run 'git tia run' there",
			stray);
}
