#include "git/checkout.h"

#include "base/path.h"
#include "base/strings.h"
#include "git/git.h"
#include "git/ignored.h"
#include "git/tree.h"

#include <glib/gstdio.h>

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

/* `entry` is where git keeps what it knows of one work tree. */
static gboolean is_abandoned(const char *entry)
{
	g_autofree char *pointer = g_build_filename(entry, "gitdir", NULL);
	g_autofree char *git_file = NULL;
	if (!g_file_get_contents(pointer, &git_file, NULL, NULL))
		return FALSE;
	g_autofree char *above = g_build_filename(g_strchomp(git_file), "..", "..", NULL);
	g_autofree char *holder = g_canonicalize_filename(above, entry);
	return tia_scratch_reclaim(holder);
}

/* `git worktree` can neither list nor remove one that it was killed while adding. */
void tia_checkout_sweep(const TiaRepo *repo)
{
	g_autofree char *entries = g_build_filename(repo->common_dir, "worktrees", NULL);
	g_autoptr(GDir) listing = g_dir_open(entries, 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *entry = g_build_filename(entries, name, NULL);
		if (!is_abandoned(entry))
			continue;
		/* These go first: should this process die halfway, git then prunes the rest. */
		for (const char *const *part = TIA_STRV("locked", "gitdir"); *part; part++) {
			g_autofree char *path = g_build_filename(entry, *part, NULL);
			g_unlink(path);
		}
		tia_path_remove_tree(entry);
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
	TiaScratch *holder = tia_scratch_new("checkout", error);
	if (!holder)
		return NULL;
	g_autoptr(TiaCheckout) checkout = g_new0(TiaCheckout, 1);
	checkout->origin = origin;
	checkout->holder = holder;
	/* Some projects depend on the name of their directory. */
	checkout->root = g_build_filename(holder->path, tia_path_name(origin->root), NULL);
	checkout->variables = take_location_variables();
	if (populate(checkout, commit, error))
		return g_steal_pointer(&checkout);
	g_prefix_error(error, "cannot check out %.7s: ", commit);
	return NULL;
}

void tia_checkout_free(TiaCheckout *checkout)
{
	tia_scratch_free(checkout->holder);
	tia_checkout_sweep(checkout->origin);
	restore_variables(checkout->variables);
	g_strfreev(checkout->variables);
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
