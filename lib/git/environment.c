#include "git/environment.h"

#include <string.h>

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

	/* Each nested git command has put git's own directory at the front of PATH. */
	const char *path = g_getenv("PATH");
	if (!path || !g_getenv("GIT_EXEC_PATH"))
		return environment;
	g_autofree char *own = g_strconcat(g_getenv("GIT_EXEC_PATH"), ":", NULL);
	while (g_str_has_prefix(path, own))
		path += strlen(own);
	return g_environ_setenv(environment, "PATH", path, TRUE);
}
