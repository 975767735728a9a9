#include "share/prune.h"

#include "base/error.h"
#include "base/path.h"
#include "base/scratch.h"
#include "base/strings.h"
#include "git/git.h"
#include "git/notes.h"
#include "git/transport.h"
#include "git/tree.h"
#include "share/old-notes.h"
#include "share/refs.h"
#include "share/remote.h"

/* Rewritten notes stay in the history too, so that has a bound of its own. */
#define COMMITS_PER_NOTE 4
#define RUNS_KEPT "1000"
#define MAPS_KEPT "12"

typedef struct {
	TiaRepo *repo;
	guint keep;
	gboolean is_dry;
	TiaPruned counts;
} Pruning;

static guint64 count_commits(const TiaRepo *repo, const char *tip)
{
	g_autofree char *count =
		tia_git_text(repo->root, TIA_STRV("rev-list", "--count", tip), NULL);
	return count ? g_ascii_strtoull(count, NULL, 10) : 0;
}

static GPtrArray *by_worth(const TiaRepo *repo, const TiaNotes *notes)
{
	GPtrArray *commits = tia_notes_by_age(notes);
	g_autofree char *head = tia_repo_lookup(repo, "HEAD");
	const char *nearest = head ? tia_notes_nearest(repo, notes, head) : NULL;
	if (nearest && g_ptr_array_remove(commits, (char *)nearest))
		g_ptr_array_insert(commits, 0, (char *)nearest);
	return commits;
}

static gboolean prune_ref(TiaNotes *notes, gpointer data, GError **error)
{
	Pruning *pruning = data;
	TiaRepo *repo = pruning->repo;
	TiaNoteTimes *times = tia_notes_times(repo, notes, error);
	if (!times)
		return FALSE;
	g_autoptr(GPtrArray) commits = by_worth(repo, notes);
	guint kept = MIN(commits->len, pruning->keep);
	pruning->counts = (TiaPruned){kept, commits->len - kept};
	if (pruning->is_dry || !kept ||
	    (kept == commits->len &&
	     count_commits(repo, notes->tip) <= (guint64)COMMITS_PER_NOTE * pruning->keep))
		return TRUE;

	for (guint i = kept; i < commits->len; i++) {
		times->horizon = MAX(times->horizon, tia_note_time(times, commits->pdata[i]));
		g_hash_table_remove(notes->blobs, commits->pdata[i]);
	}
	for (guint i = 0; i < kept; i++)
		tia_note_times_advance(times, commits->pdata[i], times->horizon + 1);
	times->pruned = MAX(g_get_real_time(), times->pruned + 1);
	g_autoptr(GPtrArray) left = tia_notes_by_age(notes);
	g_free(notes->latest);
	notes->latest = g_strdup(g_hash_table_lookup(notes->blobs, left->pdata[0]));
	return tia_notes_commit(repo, notes, TIA_STRV(NULL), "Prune notes", error);
}

gboolean tia_prune_notes(TiaProject *project, guint keep, gboolean is_dry, TiaPruned *pruned,
			 GError **error)
{
	TiaRepo *repo = project->repo;
	*pruned = (TiaPruned){0};
	tia_remote_absorb(project);
	if (!is_dry && !tia_rewrite_refs(project, error))
		return FALSE;
	g_autoptr(GTree) refs = tia_refs_list(repo, TIA_STRV(TIA_SHARED_REFS), error);
	if (!refs)
		return FALSE;
	for (GTreeNode *ref = g_tree_node_first(refs); ref; ref = g_tree_node_next(ref)) {
		const char *name = g_tree_node_key(ref);
		Pruning pruning = {repo, keep, is_dry, {0}};
		if (!tia_notes_edit(repo, name, prune_ref, &pruning, error))
			return FALSE;
		pruned->kept += pruning.counts.kept;
		pruned->dropped += pruning.counts.dropped;
		if (!is_dry)
			g_free(tia_git_text(repo->root,
					    TIA_STRV("reflog", "expire", "--expire=all", name),
					    NULL));
	}
	g_autoptr(GTree) sides = is_dry ? NULL : tia_refs_list(repo, TIA_STRV(TIA_SIDE_REFS), NULL);
	if (sides)
		tia_refs_delete(repo, sides);
	return TRUE;
}

static void prune_outlines(TiaProject *project)
{
	g_autoptr(TiaTree) tree = tia_tree_of_work_tree(project->repo, NULL);
	if (!tree)
		return;
	g_autoptr(json_t) blobs = json_array();
	for (guint i = 0; i < tree->entries->len; i++)
		json_array_append_new(blobs, json_string(tia_tree_at(tree, i)->blob));
	g_autofree char *wanted = json_dumps(blobs, JSON_COMPACT);
	tia_database_run(project->database,
			 "DELETE FROM outlines WHERE blob NOT IN (SELECT value FROM json_each(?))",
			 "t", wanted);
}

void tia_prune_database(TiaProject *project)
{
	prune_outlines(project);
	for (const char *const *statement = TIA_STRV(
		     "DELETE FROM maps WHERE id NOT IN"
		     " (SELECT id FROM maps ORDER BY id DESC LIMIT " MAPS_KEPT ")",
		     "DELETE FROM runs WHERE rowid NOT IN"
		     " (SELECT rowid FROM runs ORDER BY time DESC LIMIT " RUNS_KEPT ")",
		     "DELETE FROM failures WHERE rowid NOT IN"
		     " (SELECT rowid FROM failures ORDER BY time DESC LIMIT " RUNS_KEPT ")",
		     "DELETE FROM probes", "DELETE FROM installed", "VACUUM");
	     *statement; statement++)
		tia_database_run(project->database, *statement, "");
	g_autofree char *bytecode =
		g_build_filename(tia_database_dir(project->database), "bytecode", NULL);
	tia_path_remove_tree(bytecode);
	tia_scratch_sweep();
}

gboolean tia_prune_limit(const TiaProject *project, const char *typed, guint *keep, GError **error)
{
	const char *text =
		typed ? typed : tia_config_get(project->repo->config, "tia.keep", TIA_DEFAULT_KEEP);
	guint64 count;
	if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXUINT, &count, NULL)) {
		g_set_error(error, TIA_ERROR, typed ? TIA_ERROR_USAGE : TIA_ERROR_FAILED,
			    "bad value '%s' for %s\nhint: use a whole number from 1 up", text,
			    typed ? "--keep" : "tia.keep");
		return FALSE;
	}
	*keep = count;
	return TRUE;
}
