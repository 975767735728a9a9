#include "share/remote.h"

#include "base/error.h"
#include "base/strings.h"
#include "git/git.h"
#include "git/transport.h"
#include "share/combine.h"
#include "share/old-notes.h"
#include "share/refs.h"

#include <string.h>

#define NOTES "refs/notes/"
#define FOLLOWED TIA_SIDE_REFS "remotes/"
#define PUSH_ATTEMPTS 100
/*
 * How often a refused push is tried while the remote's refs stay the same. Another push may be just
 * about to finish.
 */
#define IDLE_ATTEMPTS 3
#define MAX_BACKOFF_MICROS 2000000

const char *tia_remote_default(const TiaProject *project)
{
	return tia_config_get(project->repo->config, "tia.remote", "origin");
}

static char *resolve(const TiaProject *project, const char *remote, gboolean creates,
		     GError **error)
{
	if (!project->repo->sha256)
		return tia_transport_resolve(project->repo, remote, creates, error);
	tia_fail(error, "maps cannot be kept in a SHA-256 repository");
	return NULL;
}

/* For the refs that start with `prefixes`, into a place of their own that starts with `side`. */
static GStrv refspecs_into(const char *side, const char *const *prefixes)
{
	g_autoptr(GStrvBuilder) refspecs = g_strv_builder_new();
	for (; *prefixes; prefixes++) {
		g_autofree char *refspec =
			g_strconcat("+", *prefixes, "*:", side, *prefixes, "*", NULL);
		g_strv_builder_add(refspecs, refspec);
	}
	return g_strv_builder_end(refspecs);
}

/* The ref that a side ref mirrors, or NULL if it is none of git tia's. */
static const char *mirrored(const char *side_ref)
{
	const char *ref = strstr(side_ref, "/" NOTES);
	for (const char *const *prefix = TIA_STRV(TIA_SHARED_REFS); ref && *prefix; prefix++)
		if (g_str_has_prefix(ref + 1, *prefix))
			return ref + 1;
	return NULL;
}

static gboolean merge_all(TiaProject *project, GTree *sides, guint *changed, GError **error)
{
	if (g_tree_nnodes(sides) && !tia_rewrite_refs(project, error))
		return FALSE;
	for (GTreeNode *side = g_tree_node_first(sides); side; side = g_tree_node_next(side)) {
		const char *ref = mirrored(g_tree_node_key(side));
		if (ref && !tia_combine_ref(project, ref, g_tree_node_value(side), changed, error))
			return FALSE;
	}
	return TRUE;
}

/* Returns the remote's refs as they were fetched, by their own names. */
static GTree *fetch_and_merge(TiaProject *project, const char *source, const char *const *prefixes,
			      guint *changed, GError **error)
{
	g_autofree char *unique = g_uuid_string_random();
	g_autofree char *side = g_strconcat(TIA_SIDE_REFS "incoming/", unique, "/", NULL);
	g_auto(GStrv) refspecs = refspecs_into(side, prefixes);
	if (!tia_transport_fetch(project->repo, source, (const char *const *)refspecs, error))
		return NULL;
	g_autoptr(GTree) sides = tia_refs_list(project->repo, TIA_STRV(side), error);
	if (!sides)
		return NULL;
	gboolean is_merged = merge_all(project, sides, changed, error);
	tia_refs_delete(project->repo, sides);
	if (!is_merged)
		return NULL;
	GTree *seen = tia_refs_new();
	for (GTreeNode *ref = g_tree_node_first(sides); ref; ref = g_tree_node_next(ref))
		g_tree_insert(seen, g_strdup((const char *)g_tree_node_key(ref) + strlen(side)),
			      g_strdup(g_tree_node_value(ref)));
	return seen;
}

static gboolean fetch(TiaProject *project, const char *remote, const char *const *prefixes,
		      guint *changed, GError **error)
{
	*changed = 0;
	g_autofree char *source = resolve(project, remote, FALSE, error);
	g_autoptr(GTree) seen =
		source ? fetch_and_merge(project, source, prefixes, changed, error) : NULL;
	if (!seen)
		g_prefix_error(error, "cannot fetch maps: ");
	return seen != NULL;
}

gboolean tia_remote_fetch(TiaProject *project, const char *remote, guint *changed, GError **error)
{
	return fetch(project, remote, TIA_STRV(TIA_SHARED_REFS), changed, error);
}

void tia_remote_consult(TiaProject *project, const char *remote)
{
	guint changed;
	g_autoptr(GError) problem = NULL;
	if (!fetch(project, remote, TIA_STRV(project->notes_ref), &changed, &problem))
		tia_notice("%.*s; going on with the maps at hand",
			   (int)strcspn(problem->message, "\n"), problem->message);
}

static gboolean push_once(TiaProject *project, const char *target, GTree *seen, guint *moved,
			  GError **error)
{
	g_autoptr(GTree) refs = tia_refs_list(project->repo, TIA_STRV(TIA_SHARED_REFS), error);
	return refs && (!g_tree_nnodes(refs) ||
			tia_transport_push(project->repo, target, refs, seen, moved, error));
}

static gboolean merge_and_push(TiaProject *project, const char *target, guint *moved,
			       GError **error)
{
	g_autofree char *source = tia_transport_destination(project->repo, target);
	g_autofree char *before = NULL;
	for (int attempt = 1, idle = 0;; attempt++) {
		gint64 start = g_get_monotonic_time();
		guint changed = 0;
		g_autoptr(GTree) seen = fetch_and_merge(project, source, TIA_STRV(TIA_SHARED_REFS),
							&changed, error);
		if (!seen)
			return FALSE;
		char *now = tia_refs_describe(seen);
		idle = g_strcmp0(now, before) == 0 ? idle + 1 : 1;
		g_free(before);
		before = now;
		gboolean is_last = attempt == PUSH_ATTEMPTS || idle == IDLE_ATTEMPTS;
		if (push_once(project, target, seen, moved, is_last ? error : NULL))
			return TRUE;
		if (is_last)
			return FALSE;
		gint64 backoff = (g_get_monotonic_time() - start) * attempt;
		g_usleep((gulong)(g_random_double() * MIN(backoff, MAX_BACKOFF_MICROS)));
	}
}

gboolean tia_remote_push(TiaProject *project, const char *remote, guint *moved, GError **error)
{
	*moved = 0;
	g_autofree char *target = resolve(project, remote, TRUE, error);
	/* Most pushes are fast-forwards, which need only one connection. */
	if (target && tia_rewrite_refs(project, error) &&
	    (push_once(project, target, NULL, moved, NULL) ||
	     merge_and_push(project, target, moved, error)))
		return TRUE;
	g_prefix_error(error, "cannot push maps: ");
	return FALSE;
}

static gboolean configure(const TiaRepo *repo, const char *const *args, GError **error)
{
	g_autofree char *output = tia_git_text(repo->root, args, error);
	return output != NULL;
}

gboolean tia_remote_follow(TiaProject *project, const char *remote, GError **error)
{
	if (!configure(project->repo, TIA_STRV("remote", "get-url", "--", remote), NULL))
		return tia_fail(error,
				"there is no remote '%s'\nhint: add it with 'git remote add'",
				remote);
	g_autofree char *key = g_strconcat("remote.", remote, ".fetch", NULL);
	/* Straight into refs/notes, a fetch would either fail or overwrite the local notes. */
	g_autofree char *side = g_strconcat(FOLLOWED, remote, "/", NULL);
	g_auto(GStrv) refspecs = refspecs_into(side, TIA_STRV(TIA_SHARED_REFS));
	for (char **refspec = refspecs; *refspec; refspec++)
		if (!configure(project->repo,
			       TIA_STRV("config", "--replace-all", "--fixed-value", key, *refspec,
					*refspec),
			       error))
			return FALSE;
	return configure(project->repo, TIA_STRV("config", "tia.followsRemote", "true"), error);
}

void tia_remote_unfollow(const TiaRepo *repo)
{
	g_autofree char *names = tia_git_text(repo->root, TIA_STRV("remote"), NULL);
	g_auto(GStrv) remotes = g_strsplit(names ? names : "", "\n", -1);
	for (char **remote = remotes; *remote; remote++) {
		g_autofree char *key = g_strconcat("remote.", *remote, ".fetch", NULL);
		configure(repo, TIA_STRV("config", "--unset-all", key, FOLLOWED), NULL);
	}
	configure(repo, TIA_STRV("config", "--unset-all", "tia.followsRemote"), NULL);
	g_autoptr(GTree) sides = tia_refs_list(repo, TIA_STRV(FOLLOWED), NULL);
	if (sides)
		tia_refs_delete(repo, sides);
}

void tia_remote_absorb(TiaProject *project)
{
	if (!tia_config_get(project->repo->config, "tia.followsremote", NULL))
		return;
	/* The notes are about to move. */
	g_clear_pointer(&project->repo->answers, g_hash_table_unref);
	g_autoptr(GTree) sides = tia_refs_list(project->repo, TIA_STRV(FOLLOWED), NULL);
	if (!sides)
		return;
	g_autofree char *memo =
		g_build_filename(tia_database_dir(project->database), "absorbed", NULL);
	g_autofree char *now = tia_refs_describe(sides);
	g_autofree char *before = NULL;
	if (g_file_get_contents(memo, &before, NULL, NULL) && g_str_equal(before, now))
		return;
	guint changed = 0;
	g_autoptr(GError) problem = NULL;
	if (merge_all(project, sides, &changed, &problem))
		g_file_set_contents(memo, now, -1, NULL);
	else
		tia_notice("%s", problem->message);
}
