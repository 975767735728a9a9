#include "inputs/submodules.h"

#include "base/path.h"
#include "git/git.h"

static gboolean differs_on_disk(const TiaLive *live, const TiaTreeEntry *submodule)
{
	g_autofree char *dir = tia_live_absolute(live, submodule->path);
	g_autofree char *git_file = g_build_filename(dir, ".git", NULL);
	if (!g_file_test(git_file, G_FILE_TEST_EXISTS))
		return FALSE;
	/* In a hook, git's variables name the outer repository and its index. */
	const char *const argv[] = {
		"git", "--no-optional-locks", "diff", "--quiet", submodule->blob, "--", NULL};
	int status = 1;
	g_spawn_sync(dir, (char **)argv, live->environment,
		     G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL, NULL,
		     &status, NULL);
	return status != 0;
}

const GPtrArray *tia_other_submodules(TiaLive *live)
{
	if (live->other_submodules)
		return live->other_submodules;
	live->other_submodules = g_ptr_array_new();
	for (guint i = 0; !live->tree->is_work_tree && i < live->tree->entries->len; i++) {
		const TiaTreeEntry *entry = tia_tree_at(live->tree, i);
		if (tia_tree_entry_is_submodule(entry) && differs_on_disk(live, entry))
			g_ptr_array_add(live->other_submodules, (char *)entry->path);
	}
	return live->other_submodules;
}

gboolean tia_is_in_other_submodule(TiaLive *live, const char *path)
{
	const GPtrArray *submodules = tia_other_submodules(live);
	for (guint i = 0; i < submodules->len; i++)
		if (tia_path_below(submodules->pdata[i], path))
			return TRUE;
	return FALSE;
}
