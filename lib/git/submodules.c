#include "git/submodules.h"

#include "git/environment.h"

static gboolean differs_on_disk(const TiaRepo *repo, const TiaTreeEntry *submodule)
{
	g_autofree char *dir = g_build_filename(repo->root, submodule->path, NULL);
	g_autofree char *git_file = g_build_filename(dir, ".git", NULL);
	if (!g_file_test(git_file, G_FILE_TEST_EXISTS))
		return FALSE;
	/* In a hook, git's variables name the outer repository and its index. */
	g_auto(GStrv) environment = tia_test_environment();
	const char *const argv[] = {
		"git", "--no-optional-locks", "diff", "--quiet", submodule->blob, "--", NULL};
	int status = 1;
	g_spawn_sync(dir, (char **)argv, environment,
		     G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL, NULL,
		     &status, NULL);
	return status != 0;
}

GPtrArray *tia_submodules_differing(const TiaRepo *repo, const TiaTree *tree)
{
	GPtrArray *paths = g_ptr_array_new();
	for (guint i = 0; !tree->is_work_tree && i < tree->entries->len; i++) {
		const TiaTreeEntry *entry = tia_tree_at(tree, i);
		if (tia_tree_entry_is_submodule(entry) && differs_on_disk(repo, entry))
			g_ptr_array_add(paths, (char *)entry->path);
	}
	return paths;
}
