#include "share/old-notes.h"

#include "base/error.h"
#include "base/json.h"
#include "base/strings.h"
#include "coverage/codec.h"
#include "coverage/seal.h"
#include "git/git.h"
#include "git/notes.h"
#include "git/objects.h"
#include "git/transport.h"
#include "map/codec.h"
#include "map/envelope.h"
#include "share/refs.h"
#include "store/private-ids.h"
#include "store/seal.h"

#include <string.h>

gboolean tia_notes_are_old(const TiaRepo *repo, const char *ref, const char *tip)
{
	g_autofree char *unmarked = tia_git_text(repo->root,
						 TIA_STRV("rev-list", "--invert-grep", "--grep",
							  "^" TIA_NOTES_TRAILER "$", tip, "--"),
						 NULL);
	if (!unmarked || !*unmarked || tia_ref_holds_splits(ref))
		return !unmarked || *unmarked;
	/* git itself makes such commits too, as when it copies a note to an amended commit. */
	g_auto(GStrv) commits = g_strsplit(unmarked, "\n", -1);
	for (char **commit = commits; *commit; commit++) {
		g_autofree char *found = tia_git_text(
			repo->root, TIA_STRV("grep", "-qaF", "-e", TIA_ENVELOPE_OLD, *commit, "--"),
			NULL);
		if (found)
			return TRUE;
	}
	return FALSE;
}

/*
 * Drops the ids with parameters from a split into shards, which then go by their hash. NULL if the
 * note is no split.
 */
static GBytes *rewrite_split(GBytes *note)
{
	g_autoptr(json_t) old = json_loadb(g_bytes_get_data(note, NULL), g_bytes_get_size(note),
					   JSON_DISABLE_EOF_CHECK, NULL);
	if (!json_is_object(old))
		return NULL;
	g_autoptr(json_t) durations = json_object();
	for (void *each = json_object_iter(old); each; each = json_object_iter_next(old, each))
		if (!strchr(json_object_iter_key(each), '['))
			json_object_set(durations, json_object_iter_key(each),
					json_object_iter_value(each));
	char *text = json_dumps(durations, JSON_SORT_KEYS | JSON_INDENT(1));
	return g_bytes_new_take(text, strlen(text));
}

static GBytes *rewrite_map(TiaProject *project, GBytes *note)
{
	g_autoptr(TiaMap) map = tia_map_decode(note, FALSE, NULL);
	if (!map)
		return NULL;
	/* The note's own commit may be absent. */
	g_autoptr(TiaSnapshot) head = tia_snapshot_of_commit(project, "HEAD", NULL, NULL);
	if (head) {
		head->files->is_bare = TRUE;
		tia_ids_unflag_spelled(map, head);
	}
	g_autoptr(TiaSnapshot) commit = tia_snapshot_new(project, tia_map_tree(map), NULL);
	g_autoptr(TiaMap) sealed = tia_map_seal(map, commit);
	return tia_map_encode(sealed);
}

static GBytes *rewrite_old(TiaProject *project, const char *commit, GBytes *note)
{
	g_autoptr(TiaCoverage) coverage = tia_coverage_decode(note, NULL);
	if (!coverage)
		return rewrite_map(project, note);
	coverage->commit = g_strdup(commit);
	tia_coverage_seal(coverage, project, NULL);
	return tia_coverage_encode(coverage, NULL);
}

/* A note that is not git tia's stays, but loses any old map that git has appended to it. */
static GBytes *rewrite_foreign(GBytes *note)
{
	static const char start[] = "\n\n" TIA_ENVELOPE_OLD;
	gsize size;
	const char *text = g_bytes_get_data(note, &size);
	const char *old = size ? memmem(text, size, start, strlen(start)) : NULL;
	return old ? g_bytes_new_from_bytes(note, 0, old + 1 - text) : g_bytes_ref(note);
}

GBytes *tia_rewrite_note(TiaProject *project, const char *ref, const char *commit, GBytes *note)
{
	GBytes *split = tia_ref_holds_splits(ref) ? rewrite_split(note) : NULL;
	if (split)
		return split;
	if (tia_envelope_is_old(note))
		return rewrite_old(project, commit, note);
	/* git appends one note to another when it squashes commits. */
	g_autofree char *tree = NULL;
	g_autoptr(GBytes) body = tia_envelope_open(note, &tree, NULL);
	return body ? tia_envelope_seal(body, tree) : rewrite_foreign(note);
}

static gboolean rewrite_blobs(TiaProject *project, const char *ref, TiaNotes *notes, GError **error)
{
	TiaRepo *repo = project->repo;
	g_autoptr(GPtrArray) commits = tia_notes_by_age(notes);
	g_clear_pointer(&notes->latest, g_free);
	for (guint i = commits->len; i--;) {
		g_autoptr(GError) problem = NULL;
		g_autoptr(GBytes) old = tia_objects_read_blob(
			repo, g_hash_table_lookup(notes->blobs, commits->pdata[i]), &problem);
		if (!old && !g_error_matches(problem, TIA_ERROR, TIA_ERROR_DAMAGED)) {
			g_propagate_error(error, g_steal_pointer(&problem));
			return FALSE;
		}
		g_autoptr(GBytes) note =
			old ? tia_rewrite_note(project, ref, commits->pdata[i], old) : NULL;
		if (!note)
			g_hash_table_remove(notes->blobs, commits->pdata[i]);
		else if (!tia_notes_replace(repo, notes, commits->pdata[i], note, error))
			return FALSE;
	}
	return TRUE;
}

char *tia_rewrite_notes(TiaProject *project, const char *ref, const char *tip, GError **error)
{
	TiaRepo *repo = project->repo;
	if (!tia_notes_are_old(repo, ref, tip))
		return g_strdup(tip);
	g_autoptr(TiaNotes) notes = tia_notes_read(repo, tip, error);
	return notes && tia_notes_times(repo, notes, error) &&
			       rewrite_blobs(project, ref, notes, error)
		       ? tia_notes_write(repo, notes, TIA_STRV(NULL), "Rewrite notes of format 1",
					 error)
		       : NULL;
}

static gboolean rewrite_ref(TiaNotes *notes, gpointer data, GError **error)
{
	TiaProject *project = data;
	g_autofree char *tip =
		notes->tip ? tia_rewrite_notes(project, notes->ref, notes->tip, error) : NULL;
	return !notes->tip || (tip && (g_str_equal(tip, notes->tip) ||
				       tia_notes_move(project->repo, notes, tip, error)));
}

gboolean tia_rewrite_refs(TiaProject *project, GError **error)
{
	g_autoptr(GTree) refs = tia_refs_list(project->repo, TIA_STRV(TIA_SHARED_REFS), error);
	if (!refs)
		return FALSE;
	for (GTreeNode *ref = g_tree_node_first(refs); ref; ref = g_tree_node_next(ref))
		if (tia_notes_are_old(project->repo, g_tree_node_key(ref),
				      g_tree_node_value(ref)) &&
		    !tia_notes_edit(project->repo, g_tree_node_key(ref), rewrite_ref, project,
				    error))
			return FALSE;
	return TRUE;
}
