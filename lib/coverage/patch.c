#include "coverage/patch.h"

#include "base/error.h"
#include "base/strings.h"
#include "coverage/source.h"
#include "git/git.h"

static char *fork_point(const TiaRepo *repo, const char *head, const char *other)
{
	g_autofree char *commit = tia_repo_commit(repo, other, NULL);
	return commit ? tia_git_text(repo->root, TIA_STRV("merge-base", commit, head), NULL) : NULL;
}

static char *last_pushed(const TiaRepo *repo, const char *head)
{
	for (const char *const *name =
		     TIA_STRV("@{push}", "@{upstream}", "refs/remotes/origin/HEAD",
			      "refs/remotes/origin/main", "refs/remotes/origin/master",
			      "refs/heads/main", "refs/heads/master");
	     *name; name++) {
		char *base = fork_point(repo, head, *name);
		if (base)
			return base;
	}
	return g_strdup(head);
}

static gboolean find_ends(TiaPatch *patch, const TiaRepo *repo, const char *range,
			  const char *since, GError **error)
{
	if (range && since) {
		g_set_error(error, TIA_ERROR, TIA_ERROR_USAGE,
			    "a range and --since cannot be used together");
		return FALSE;
	}
	if (range)
		return tia_repo_range(repo, range, &patch->from, &patch->to, error);
	if (since) {
		g_autofree char *forked = g_strconcat(since, "...HEAD", NULL);
		return tia_repo_range(repo, forked, &patch->from, &patch->to, error);
	}
	if (!(patch->to = tia_repo_commit(repo, "HEAD", error)))
		return FALSE;
	patch->from = last_pushed(repo, patch->to);
	return TRUE;
}

static gboolean find_renames(TiaPatch *patch, const TiaRepo *repo, GError **error)
{
	if (!patch->from || g_tree_nnodes(patch->edits) < 2)
		return TRUE;
	gboolean on_disk = patch->newer->is_work_tree;
	g_autoptr(GString) listing = tia_git(
		repo->root,
		TIA_STRV(on_disk ? "diff-index" : "diff-tree", "-r", "-z", "-M", "--name-status",
			 "--diff-filter=R", patch->from, on_disk ? "--" : patch->to),
		NULL, error);
	for (gsize offset = 0; listing && tia_next_record(listing, &offset);) {
		char *old_path = g_strdup(tia_next_record(listing, &offset));
		g_tree_insert(patch->renames, g_strdup(tia_next_record(listing, &offset)),
			      old_path);
	}
	return listing != NULL;
}

TiaPatch *tia_patch_new(const TiaRepo *repo, const char *range, const char *since, GError **error)
{
	g_autoptr(TiaPatch) patch = g_new0(TiaPatch, 1);
	patch->renames = tia_string_tree_new(g_free);
	if (!find_ends(patch, repo, range, since, error) ||
	    !(patch->older = tia_tree_of_commit(repo, patch->from, error)))
		return NULL;
	patch->newer = range ? tia_tree_of_commit(repo, patch->to, error)
			     : tia_tree_of_work_tree(repo, error);
	if (!patch->newer)
		return NULL;
	patch->edits = tia_source_edits(patch->older, patch->newer);
	patch->label = g_strdup_printf("%.7s%s%.*s", patch->from ? patch->from : "",
				       patch->from ? ".." : "", range ? 7 : -1,
				       range ? patch->to : "work tree");
	return find_renames(patch, repo, error) ? g_steal_pointer(&patch) : NULL;
}

void tia_patch_free(TiaPatch *patch)
{
	g_clear_pointer(&patch->older, tia_tree_free);
	g_clear_pointer(&patch->newer, tia_tree_free);
	g_clear_pointer(&patch->edits, g_tree_unref);
	g_tree_unref(patch->renames);
	g_free(patch->from);
	g_free(patch->to);
	g_free(patch->label);
	g_free(patch);
}

gboolean tia_patch_read(TiaRepo *repo, const TiaPatch *patch, const char *path, GString **older,
			GString **newer, GError **error)
{
	const char *old_path = g_tree_lookup(patch->renames, path);
	*older = tia_source_read(repo, patch->older,
				 tia_tree_find(patch->older, old_path ? old_path : path), error);
	*newer = *older ? tia_source_read(repo, patch->newer, tia_tree_find(patch->newer, path),
					  error)
			: NULL;
	return *newer != NULL;
}

GArray *tia_patch_hunks(TiaRepo *repo, const TiaPatch *patch, const char *path, GError **error)
{
	g_autoptr(GString) older = NULL;
	g_autoptr(GString) newer = NULL;
	return tia_patch_read(repo, patch, path, &older, &newer, error)
		       ? tia_source_diff(older, newer)
		       : NULL;
}
