#include "repo/checkout.h"

#include "repo/error.h"
#include "repo/git.h"
#include "repo/ignored.h"
#include "repo/lock.h"
#include "repo/path.h"
#include "repo/tree.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HOLDER_PREFIX "git-tia-checkout-"
#define LOCK_NAME ".git-tia-lock"
#define WITHOUT_HOOKS "-c", "core.hooksPath=/dev/null"

static GStrv take_location_variables(void)
{
	g_autoptr(GStrvBuilder) taken = g_strv_builder_new();
	for (const char *const *name = TIA_STRV("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE");
	     *name; name++) {
		if (!g_getenv(*name))
			continue;
		g_autofree char *entry = g_strconcat(*name, "=", g_getenv(*name), NULL);
		g_strv_builder_add(taken, entry);
		g_unsetenv(*name);
	}
	return g_strv_builder_end(taken);
}

static void restore_variables(char **entries)
{
	for (; *entries; entries++) {
		g_auto(GStrv) parts = g_strsplit(*entries, "=", 2);
		g_setenv(parts[0], parts[1], TRUE);
	}
}

static gboolean run_git(const char *dir, const char *const *args, GError **error)
{
	g_autofree char *output = tia_git_text(dir, args, error);
	return output != NULL;
}

static void remove_checkout(const TiaRepo *repo, const char *holder, const char *root)
{
	/* With the files gone first, git forgets it whatever the tests have done there. */
	tia_path_remove_tree(holder);
	run_git(repo->git_dir, TIA_STRV("worktree", "remove", "--force", "--force", root), NULL);
}

void tia_checkout_sweep(const TiaRepo *repo)
{
	g_autoptr(GString) listing = tia_git(
		repo->git_dir, TIA_STRV("worktree", "list", "--porcelain", "-z"), NULL, NULL);
	gsize offset = 0;
	for (const char *record; listing && (record = tia_next_record(listing, &offset));) {
		if (!g_str_has_prefix(record, "worktree "))
			continue;
		const char *root = record + strlen("worktree ");
		g_autofree char *holder = g_path_get_dirname(root);
		g_autofree char *lock = g_build_filename(holder, LOCK_NAME, NULL);
		gboolean is_left = g_file_test(lock, G_FILE_TEST_EXISTS)
					   ? !tia_lock_is_held(lock)
					   : !g_file_test(holder, G_FILE_TEST_EXISTS);
		if (is_left && g_str_has_prefix(tia_path_name(holder), HOLDER_PREFIX))
			remove_checkout(repo, holder, root);
	}
}

/* Clones those that the user has checked out, so that no network is needed. */
static gboolean add_submodules(const char *from, const char *to, GError **error)
{
	g_autofree char *list = g_build_filename(to, ".gitmodules", NULL);
	if (!g_file_test(list, G_FILE_TEST_EXISTS))
		return TRUE;
	g_autoptr(TiaTree) tree = tia_tree_of_commit(&(TiaRepo){.root = (char *)to}, "HEAD", error);
	for (guint i = 0; tree && i < tree->entries->len; i++) {
		const TiaTreeEntry *entry = tia_tree_at(tree, i);
		if (!tia_tree_entry_is_submodule(entry))
			continue;
		g_autofree char *source = g_build_filename(from, entry->path, NULL);
		g_autofree char *target = g_build_filename(to, entry->path, NULL);
		g_autofree char *git_file = g_build_filename(source, ".git", NULL);
		if (!g_file_test(git_file, G_FILE_TEST_EXISTS))
			continue;
		if (!run_git(to, TIA_STRV("clone", "--shared", "--no-checkout", source, target),
			     error) ||
		    !run_git(target, TIA_STRV(WITHOUT_HOOKS, "checkout", "--detach", entry->blob),
			     error) ||
		    !add_submodules(source, target, error)) {
			g_prefix_error(error, "submodule %s: ", entry->path);
			return FALSE;
		}
	}
	return tree != NULL;
}

static gboolean populate(const TiaCheckout *checkout, const char *commit, GError **error)
{
	const TiaRepo *origin = checkout->origin;
	return run_git(origin->git_dir,
		       TIA_STRV(WITHOUT_HOOKS, "-c", "core.sparseCheckout=false", "worktree", "add",
				"--quiet", "--detach", checkout->root, commit),
		       error) &&
	       add_submodules(origin->root, checkout->root, error) &&
	       tia_ignored_lend(origin, checkout->root, error);
}

TiaCheckout *tia_checkout_new(const TiaRepo *origin, const char *commit, GError **error)
{
	g_autofree char *holder = g_dir_make_tmp(HOLDER_PREFIX "XXXXXX", error);
	if (!holder)
		return NULL;
	g_autoptr(TiaCheckout) checkout = g_new0(TiaCheckout, 1);
	g_autofree char *lock = g_build_filename(holder, LOCK_NAME, NULL);
	checkout->origin = origin;
	checkout->holder = realpath(holder, NULL);
	/* Some projects depend on the name of their directory. */
	checkout->root = g_build_filename(checkout->holder, tia_path_name(origin->root), NULL);
	checkout->lock = tia_lock(lock, TRUE);
	checkout->variables = take_location_variables();
	tia_checkout_sweep(origin);
	if (populate(checkout, commit, error))
		return g_steal_pointer(&checkout);
	g_prefix_error(error, "cannot check out %.7s: ", commit);
	return NULL;
}

void tia_checkout_free(TiaCheckout *checkout)
{
	remove_checkout(checkout->origin, checkout->holder, checkout->root);
	close(checkout->lock);
	restore_variables(checkout->variables);
	g_strfreev(checkout->variables);
	g_free(checkout->holder);
	g_free(checkout->root);
	g_free(checkout);
}

TiaRepo *tia_checkout_open(const TiaCheckout *checkout, GError **error)
{
	const TiaRepo *origin = checkout->origin;
	g_autoptr(TiaRepo) repo = g_new0(TiaRepo, 1);
	repo->root = g_strdup(checkout->root);
	repo->prefix = g_strdup(origin->prefix);
	repo->common_dir = g_strdup(origin->common_dir);
	repo->sha256 = origin->sha256;
	repo->git_dir =
		tia_git_text(repo->root, TIA_STRV("rev-parse", "--absolute-git-dir"), error);
	if (!repo->git_dir)
		return NULL;
	g_autofree char *defaults = g_build_filename(repo->root, ".gittia", NULL);
	repo->config = tia_config_load(
		g_file_test(defaults, G_FILE_TEST_EXISTS) ? repo->root : origin->root, error);
	return repo->config ? g_steal_pointer(&repo) : NULL;
}
