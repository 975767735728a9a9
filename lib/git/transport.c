#include "git/transport.h"

#include "base/error.h"
#include "base/path.h"
#include "base/strings.h"
#include "git/git.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

static char *url_of(const TiaRepo *repo, const char *remote, const char *direction)
{
	return tia_git_text(repo->root, TIA_STRV("remote", "get-url", direction, "--", remote),
			    NULL);
}

static gboolean is_vacant(const char *dir)
{
	g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
	return listing ? !g_dir_read_name(listing) : !g_file_test(dir, G_FILE_TEST_EXISTS);
}

static gboolean create_bare(const TiaRepo *repo, const char *dir, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(dir);
	g_autofree char *draft = g_strconcat(dir, ".XXXXXX", NULL);
	/*
	 * Another process must not find half a repository, so it is made aside and renamed. A
	 * directory that exists may be a mount point, and is used in place.
	 */
	gboolean is_in_place = g_file_test(dir, G_FILE_TEST_IS_DIR);
	if (!is_in_place &&
	    (g_mkdir_with_parents(parent, 0777) < 0 || !g_mkdtemp_full(draft, 0777)))
		return tia_fail(error, "cannot make '%s': %s", dir, g_strerror(errno));
	g_autofree char *output = tia_git_text(
		repo->root,
		TIA_STRV("init", "--quiet", "--bare", "--template=", is_in_place ? dir : draft),
		error);
	if (!is_in_place && (!output || g_rename(draft, dir) < 0))
		tia_path_remove_tree(draft);
	return output != NULL;
}

char *tia_transport_resolve(const TiaRepo *repo, const char *typed, gboolean creates,
			    GError **error)
{
	g_autofree char *url = url_of(repo, typed, "--no-push");
	if (url || typed[strcspn(typed, ":/")] == ':')
		return g_strdup(typed);
	g_autofree char *here = g_build_filename(repo->root, repo->prefix, NULL);
	g_autofree char *dir = g_canonicalize_filename(typed, here);
	if (!*typed || (!strchr(typed, '/') && !g_str_has_suffix(typed, ".git") &&
			!g_file_test(dir, G_FILE_TEST_IS_DIR))) {
		tia_fail(error,
			 "there is no remote '%s'\nhint: name a remote, a URL, or a directory such "
			 "as ../maps.git",
			 typed);
		return NULL;
	}
	return !creates || !is_vacant(dir) || create_bare(repo, dir, error) ? g_steal_pointer(&dir)
									    : NULL;
}

char *tia_transport_destination(const TiaRepo *repo, const char *remote)
{
	g_autofree char *fetching = url_of(repo, remote, "--no-push");
	g_autofree char *pushing = url_of(repo, remote, "--push");
	return g_strdup(g_strcmp0(fetching, pushing) == 0 ? remote : pushing);
}

gboolean tia_transport_fetch(const TiaRepo *repo, const char *remote, const char *const *refspecs,
			     GError **error)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	/* A depth would mark the whole repository shallow, and a filter leave out the notes. */
	g_strv_builder_add_many(words, "fetch", "--quiet", "--no-filter", "--no-tags", "--no-prune",
				"--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc",
				"--refmap=", "--", remote, NULL);
	g_strv_builder_addv(words, (const char **)refspecs);
	g_auto(GStrv) args = g_strv_builder_end(words);
	g_autofree char *output = tia_git_text(repo->root, (const char *const *)args, error);
	return output != NULL;
}

gboolean tia_transport_push(const TiaRepo *repo, const char *remote, GTree *refs, GTree *seen,
			    guint *moved, GError **error)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_strv_builder_add_many(words, "-c", "advice.pushUpdateRejected=false", "push",
				"--porcelain", "--no-verify", "--no-follow-tags",
				"--no-force-if-includes", "--recurse-submodules=no", NULL);
	for (GTreeNode *ref = g_tree_node_first(refs); seen && ref; ref = g_tree_node_next(ref)) {
		const char *name = g_tree_node_key(ref);
		g_autofree char *lease = g_strconcat("--force-with-lease=", name, ":",
						     g_tree_lookup(seen, name), NULL);
		g_strv_builder_add(words, lease);
	}
	g_strv_builder_add_many(words, "--", remote, NULL);
	for (GTreeNode *ref = g_tree_node_first(refs); ref; ref = g_tree_node_next(ref)) {
		g_autofree char *refspec =
			g_strconcat(g_tree_node_value(ref), ":", g_tree_node_key(ref), NULL);
		g_strv_builder_add(words, refspec);
	}
	g_auto(GStrv) args = g_strv_builder_end(words);
	g_autofree char *output = tia_git_text(repo->root, (const char *const *)args, error);
	g_auto(GStrv) lines = g_strsplit(output ? output : "", "\n", -1);
	for (char **line = lines; *line; line++)
		*moved += **line && **line != '=' && (*line)[1] == '\t';
	return output != NULL;
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
	return strcmp(a, b);
}

GTree *tia_refs_new(void)
{
	return g_tree_new_full(compare_names, NULL, g_free, g_free);
}

GTree *tia_refs_list(const TiaRepo *repo, const char *const *prefixes, GError **error)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_strv_builder_add_many(words, "for-each-ref", "--format=%(refname) %(objectname)", NULL);
	g_strv_builder_addv(words, (const char **)prefixes);
	g_auto(GStrv) args = g_strv_builder_end(words);
	g_autofree char *listing = tia_git_text(repo->root, (const char *const *)args, error);
	if (!listing)
		return NULL;
	GTree *refs = tia_refs_new();
	g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
	for (char **line = lines; *line; line++) {
		const char *space = strchr(*line, ' ');
		g_tree_insert(refs, g_strndup(*line, space - *line), g_strdup(space + 1));
	}
	return refs;
}

void tia_refs_delete(const TiaRepo *repo, GTree *refs)
{
	g_autoptr(GString) orders = g_string_new(NULL);
	for (GTreeNode *ref = g_tree_node_first(refs); ref; ref = g_tree_node_next(ref))
		g_string_append_printf(orders, "delete %s\n", (const char *)g_tree_node_key(ref));
	GString *output =
		orders->len ? tia_git(repo->root, TIA_STRV("update-ref", "--stdin"), orders, NULL)
			    : NULL;
	if (output)
		g_string_free(output, TRUE);
}

char *tia_refs_describe(GTree *refs)
{
	GString *text = g_string_new(NULL);
	for (GTreeNode *ref = g_tree_node_first(refs); ref; ref = g_tree_node_next(ref))
		g_string_append_printf(text, "%s %s\n", (const char *)g_tree_node_value(ref),
				       (const char *)g_tree_node_key(ref));
	return g_string_free(text, FALSE);
}
