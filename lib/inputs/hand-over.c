#include "inputs/hand-over.h"

#include "base/path.h"
#include "select/choose.h"

#include <string.h>

GStrv tia_hand_over(TiaProject *project, const char *command, const char *const *arguments,
		    GError **error)
{
	g_clear_pointer(&project->command, g_strfreev);
	if (!g_shell_parse_argv(command, NULL, &project->command, error)) {
		g_prefix_error(error, "bad value for --pytest: ");
		return NULL;
	}
	g_free(project->directory);
	project->directory = tia_repo_relative(project->repo, ".");
	g_autoptr(GStrvBuilder) always = g_strv_builder_new();
	g_strv_builder_addv(always, (const char **)project->settings->always);
	for (const char *before = ""; *arguments; before = *arguments++) {
		const char *names = strstr(*arguments, "::");
		g_autofree char *typed = tia_path_of_test(*arguments);
		g_autofree char *path = tia_repo_relative(project->repo, typed);
		if (!names || !path || !g_file_test(typed, G_FILE_TEST_IS_REGULAR) ||
		    g_str_equal(before, "--deselect"))
			continue;
		g_autofree char *id = g_strconcat(TIA_NAMED_PREFIX, path, names, NULL);
		g_strv_builder_add(always, id);
		/* A plan from the code leaves out whole files. */
		project->settings->infer_environment = FALSE;
	}
	GStrv patterns = g_strv_builder_end(always);
	project->settings->always = (const char *const *)patterns;
	return patterns;
}
