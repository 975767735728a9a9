#include "inputs/submodules.h"

#include "base/path.h"
#include "git/git.h"

static gboolean differs_on_disk(const TiaSnapshot *snapshot, const TiaTreeEntry *submodule)
{
	g_autofree char *dir = tia_snapshot_absolute(snapshot, submodule->path);
	g_autofree char *git_file = g_build_filename(dir, ".git", NULL);
	if (!g_file_test(git_file, G_FILE_TEST_EXISTS))
		return FALSE;
	/* In a hook, git's variables name the outer repository and its index. */
	const char *const argv[] = {
		"git", "--no-optional-locks", "diff", "--quiet", submodule->blob, "--", NULL};
	int status = 1;
	g_spawn_sync(dir, (char **)argv, snapshot->environment,
		     G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL, NULL,
		     &status, NULL);
	return status != 0;
}

const GPtrArray *tia_other_submodules(TiaSnapshot *snapshot)
{
	if (snapshot->other_submodules)
		return snapshot->other_submodules;
	snapshot->other_submodules = g_ptr_array_new();
	for (guint i = 0; !snapshot->tree->is_work_tree && i < snapshot->tree->entries->len; i++) {
		const TiaTreeEntry *entry = tia_tree_at(snapshot->tree, i);
		if (tia_tree_entry_is_submodule(entry) && differs_on_disk(snapshot, entry))
			g_ptr_array_add(snapshot->other_submodules, (char *)entry->path);
	}
	return snapshot->other_submodules;
}

gboolean tia_is_in_other_submodule(TiaSnapshot *snapshot, const char *path)
{
	const GPtrArray *submodules = tia_other_submodules(snapshot);
	for (guint i = 0; i < submodules->len; i++)
		if (tia_path_below(submodules->pdata[i], path))
			return TRUE;
	return FALSE;
}
