#include "store/save.h"

#include "base/error.h"
#include "base/strings.h"
#include "git/notes.h"
#include "git/objects.h"
#include "map/codec.h"
#include "map/merge.h"
#include "select/impact.h"
#include "store/evidence.h"
#include "store/local-maps.h"
#include "store/seal.h"

#include <git2.h>

typedef struct {
	TiaSnapshot *snapshot; /* has the commit's files */
	const TiaMap *map;
	const char *commit;
	gboolean is_kept; /* locally too */
} Note;

/* Starting git for this would add a twentieth to post-commit. */
static char *tree_of(TiaRepo *repo, const char *id)
{
	git_repository *objects = tia_objects_open(repo, NULL);
	git_oid oid;
	git_commit *commit;
	if (!objects || git_oid_fromstr(&oid, id) < 0 ||
	    git_commit_lookup(&commit, objects, &oid) < 0)
		return NULL;
	char *tree = g_strdup(git_oid_tostr_s(git_commit_tree_id(commit)));
	git_commit_free(commit);
	return tree;
}

/*
 * Whether tests were skipped on passes from another environment. Such a map has few results of its
 * own, and must not replace that environment's note.
 */
static gboolean is_borrowed(const TiaMap *map)
{
	for (guint i = 0; i < map->tests->len; i++)
		if (tia_map_test(map, i)->excuse & TIA_EXCUSE_ENVIRONMENT)
			return TRUE;
	return FALSE;
}

/* What the note becomes, or NULL if it stays. Sets *has_more if it knows more than `sealed`. */
static GBytes *next_note(const Note *note, TiaMap *sealed, const TiaMap *old, gboolean *has_more)
{
	TiaRepo *repo = note->snapshot->project->repo;
	gboolean agrees = old && tia_map_agree(sealed, old);
	if (old && !agrees && !old->is_outdated && is_borrowed(sealed))
		return NULL;
	gboolean adds = agrees && !note->map->is_whole && !tia_map_needs_other_key(old, repo);
	g_autoptr(TiaMap) merged = adds ? tia_map_merge(sealed, old, TIA_MERGE_NEWER) : NULL;
	TiaMap *map = merged ? merged : sealed;
	*has_more = tia_map_count_results(map) > tia_map_count_results(sealed) ||
		    map->reds->len > sealed->reds->len;
	map->tree = tree_of(repo, note->commit);
	return tia_map_encode(map);
}

static gboolean write_note(TiaNotes *notes, gpointer data, GError **error)
{
	const Note *note = data;
	TiaProject *project = note->snapshot->project;
	const char *commit = note->commit;
	g_autofree char *before = g_strdup(g_hash_table_lookup(notes->blobs, commit));
	g_autoptr(TiaEvidence) old =
		before ? tia_evidence_read_note(project, commit, before, NULL) : NULL;
	if (old && old->is_too_new)
		return tia_fail(error, "%s", old->problem);
	g_autoptr(TiaMap) sealed = tia_map_seal(note->map, note->snapshot);
	gboolean has_more = FALSE;
	g_autoptr(GBytes) content = next_note(note, sealed, old ? old->map : NULL, &has_more);
	const char *blob =
		content ? tia_notes_set(project->repo, notes, commit, content, error) : before;
	g_autofree char *message = g_strconcat("Map of ", commit, NULL);
	if (!blob ||
	    (g_strcmp0(blob, before) != 0 &&
	     !tia_notes_commit(project->repo, notes, TIA_STRV(notes->tip), message, error)))
		return FALSE;
	/*
	 * If the note knows more, the local map names no tip of the notes, so the next query reads
	 * the note again.
	 */
	if (note->is_kept)
		tia_maps_keep(project->database, project->profile, note->map, commit,
			      has_more ? NULL : notes->tip);
	return TRUE;
}

static gboolean store_note(Note note, GError **error)
{
	const TiaProject *project = note.snapshot->project;
	return tia_notes_edit(project->repo, project->notes_ref, write_note, &note, error);
}

gboolean tia_save_as_note(TiaSnapshot *snapshot, const TiaMap *map, const char *commit,
			  GError **error)
{
	return store_note((Note){snapshot, map, commit, TRUE}, error);
}

void tia_save_locally(TiaProject *project, const TiaMap *map, const char *head)
{
	g_autofree char *tip = tia_repo_lookup(project->repo, project->notes_ref);
	tia_maps_keep(project->database, project->profile, map, head, tip);
}

static gboolean holds_all_of(const TiaTree *tree, const TiaTree *part)
{
	for (guint i = 0; i < part->entries->len; i++) {
		const TiaTreeEntry *wanted = tia_tree_at(part, i);
		const TiaTreeEntry *entry = tia_tree_find(tree, wanted->path);
		/*
		 * A submodule, or what a sparse checkout leaves out, is not listed in a work tree.
		 */
		if (entry && entry->digest != wanted->digest)
			return FALSE;
	}
	return TRUE;
}

/* What rests on an untracked file does not hold for the commit. */
static gboolean note_committed_part(TiaSnapshot *committed, const TiaMap *map, const char *head,
				    GError **error)
{
	TiaSettings settings = *committed->project->settings;
	settings.keep_environment = settings.compares_tables = TRUE;
	g_autoptr(TiaImpact) impact = tia_impact_new(map, &committed->inputs, &settings);
	g_autoptr(TiaMap) advanced = tia_impact_advance(impact);
	return store_note((Note){committed, advanced, head, FALSE}, error);
}

gboolean tia_save(TiaSnapshot *snapshot, const TiaMap *map, const char *head)
{
	TiaProject *project = snapshot->project;
	if (project->repo->sha256)
		return FALSE;
	g_autoptr(GError) error = NULL;
	g_autoptr(TiaSnapshot) committed =
		snapshot->tree->has_edits
			? NULL
			: tia_snapshot_of_commit(project, head, snapshot->pytest_arguments, &error);
	gboolean is_noted = FALSE;
	if (committed && tia_tree_equal(snapshot->tree, committed->tree)) {
		if (tia_save_as_note(committed, map, head, &error))
			return TRUE;
	} else if (committed && holds_all_of(snapshot->tree, committed->tree)) {
		is_noted = note_committed_part(committed, map, head, &error);
	}
	if (error)
		tia_notice("the map is kept locally, but not as a note: %s", error->message);
	tia_save_locally(project, map, head);
	return is_noted;
}
