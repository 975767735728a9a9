#include "share/combine.h"

#include "base/error.h"
#include "base/strings.h"
#include "git/git.h"
#include "git/notes.h"
#include "git/objects.h"
#include "map/codec.h"
#include "map/merge.h"
#include "share/old-notes.h"
#include "share/refs.h"

/* Of maps from two environments, a tie goes to the one that others already have. */
static gboolean outranks(const TiaMap *ours, const TiaMap *theirs)
{
	if (ours->is_outdated != theirs->is_outdated)
		return theirs->is_outdated;
	if (ours->full_run_time != theirs->full_run_time)
		return ours->full_run_time > theirs->full_run_time;
	return tia_map_count_results(ours) > tia_map_count_results(theirs);
}

GBytes *tia_combine_maps(GBytes *ours, GBytes *theirs)
{
	g_autoptr(GError) our_problem = NULL;
	g_autoptr(GError) their_problem = NULL;
	g_autoptr(TiaMap) our_map = tia_map_decode(ours, FALSE, &our_problem);
	g_autoptr(TiaMap) their_map = tia_map_decode(theirs, FALSE, &their_problem);
	if (g_error_matches(their_problem, TIA_ERROR, TIA_ERROR_NEWER))
		return g_bytes_ref(theirs);
	if (!their_map || g_error_matches(our_problem, TIA_ERROR, TIA_ERROR_NEWER))
		return g_bytes_ref(ours);
	if (!our_map || !tia_map_agree(our_map, their_map))
		return g_bytes_ref(our_map && outranks(our_map, their_map) ? ours : theirs);
	g_autoptr(TiaMap) merged = tia_map_merge(our_map, their_map, TIA_MERGE_PEERS);
	merged->tree = g_strdup(our_map->tree);
	return tia_map_encode(merged);
}

typedef struct {
	TiaRepo *repo;
	TiaNotes *theirs;
	gboolean holds_maps;
	guint changed;
} Merge;

static gboolean has_note(const TiaNotes *notes, const char *commit, const char *blob)
{
	return notes && g_strcmp0(g_hash_table_lookup(notes->blobs, commit), blob) == 0;
}

/* Whether a note is missing from `other` because that side has got rid of it. */
static gboolean was_dropped(const TiaNotes *holder, const TiaNotes *other, const TiaNotes *base,
			    const char *commit)
{
	if (holder->times->pruned < other->times->pruned)
		return tia_note_time(holder->times, commit) <= other->times->horizon;
	return has_note(base, commit, g_hash_table_lookup(holder->blobs, commit));
}

/* One that is too large to read loses to the other, as any damaged note does. */
static GBytes *read_note(TiaRepo *repo, const TiaNotes *notes, const char *commit, GError **error)
{
	g_autoptr(GError) problem = NULL;
	GBytes *note =
		tia_objects_read_blob(repo, g_hash_table_lookup(notes->blobs, commit), &problem);
	if (g_error_matches(problem, TIA_ERROR, TIA_ERROR_DAMAGED))
		return g_bytes_new(NULL, 0);
	if (problem)
		g_propagate_error(error, g_steal_pointer(&problem));
	return note;
}

static gboolean merge_maps(const Merge *merge, TiaNotes *ours, const char *commit, GError **error)
{
	g_autoptr(GBytes) our_note = read_note(merge->repo, ours, commit, error);
	g_autoptr(GBytes) their_note =
		our_note ? read_note(merge->repo, merge->theirs, commit, error) : NULL;
	g_autoptr(GBytes) merged = their_note ? tia_combine_maps(our_note, their_note) : NULL;
	return merged && (g_bytes_equal(merged, our_note) ||
			  tia_notes_set(merge->repo, ours, commit, merged, error));
}

static gboolean take_theirs(Merge *merge, TiaNotes *ours, const TiaNotes *base, GError **error)
{
	const TiaNotes *theirs = merge->theirs;
	GHashTableIter each;
	g_hash_table_iter_init(&each, theirs->blobs);
	for (gpointer commit, blob; g_hash_table_iter_next(&each, &commit, &blob);) {
		g_autofree char *own = g_strdup(g_hash_table_lookup(ours->blobs, commit));
		if (!own && was_dropped(theirs, ours, base, commit))
			continue;
		tia_note_times_advance(ours->times, commit, tia_note_time(theirs->times, commit));
		if (own &&
		    (!merge->holds_maps || g_str_equal(own, blob) || has_note(base, commit, blob)))
			continue;
		if (!own || has_note(base, commit, own))
			g_hash_table_insert(ours->blobs, g_strdup(commit), g_strdup(blob));
		else if (!merge_maps(merge, ours, commit, error))
			return FALSE;
		merge->changed += !has_note(ours, commit, own);
	}
	return TRUE;
}

static guint drop_ours(TiaNotes *ours, const TiaNotes *theirs, const TiaNotes *base)
{
	guint dropped = 0;
	GHashTableIter each;
	g_hash_table_iter_init(&each, ours->blobs);
	for (gpointer commit; g_hash_table_iter_next(&each, &commit, NULL);) {
		if (g_hash_table_contains(theirs->blobs, commit) ||
		    !was_dropped(ours, theirs, base, commit))
			continue;
		g_hash_table_iter_remove(&each);
		dropped++;
	}
	return dropped;
}

static gboolean have_same_notes(const TiaNotes *a, const TiaNotes *b)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, a->blobs);
	for (gpointer commit, blob; g_hash_table_iter_next(&each, &commit, &blob);)
		if (!has_note(b, commit, blob))
			return FALSE;
	return g_hash_table_size(a->blobs) == g_hash_table_size(b->blobs);
}

/* Only the side that was pruned last is a parent, or pruned notes would stay in the history. */
static gboolean conclude(const Merge *merge, TiaNotes *ours, gboolean is_changed, GError **error)
{
	const TiaNotes *theirs = merge->theirs;
	TiaNoteTimes *times = ours->times;
	gint64 lead = times->pruned - theirs->times->pruned;
	if (lead > 0 && !is_changed)
		return TRUE;
	if (lead <= 0 && have_same_notes(ours, theirs))
		return tia_notes_move(merge->repo, ours, theirs->tip, error);
	times->pruned = MAX(times->pruned, theirs->times->pruned);
	times->horizon = MAX(times->horizon, theirs->times->horizon);
	g_autoptr(GPtrArray) commits = tia_notes_by_age(ours);
	g_free(ours->latest);
	ours->latest =
		commits->len ? g_strdup(g_hash_table_lookup(ours->blobs, commits->pdata[0])) : NULL;
	return tia_notes_commit(
		merge->repo, ours,
		TIA_STRV(lead < 0 ? theirs->tip : ours->tip, lead ? NULL : theirs->tip),
		"Merge notes", error);
}

static gboolean merge_into(TiaNotes *ours, gpointer data, GError **error)
{
	Merge *merge = data;
	TiaRepo *repo = merge->repo;
	TiaNotes *theirs = merge->theirs;
	merge->changed = ours->tip ? 0 : g_hash_table_size(theirs->blobs);
	if (!ours->tip)
		return tia_notes_move(repo, ours, theirs->tip, error);
	g_autofree char *fork =
		tia_git_text(repo->root, TIA_STRV("merge-base", ours->tip, theirs->tip), NULL);
	if (g_strcmp0(fork, theirs->tip) == 0)
		return TRUE;
	g_autoptr(TiaNotes) base = fork ? tia_notes_read(repo, fork, NULL) : NULL;
	if (!tia_notes_times(repo, ours, error) || !tia_notes_times(repo, theirs, error))
		return FALSE;
	guint dropped = drop_ours(ours, theirs, base);
	return take_theirs(merge, ours, base, error) &&
	       conclude(merge, ours, dropped || merge->changed, error);
}

gboolean tia_combine_ref(TiaProject *project, const char *ref, const char *theirs, guint *changed,
			 GError **error)
{
	g_autofree char *fetched = tia_repo_commit(project->repo, theirs, error);
	g_autofree char *commit = fetched ? tia_rewrite_notes(project, ref, fetched, error) : NULL;
	g_autoptr(TiaNotes) notes = commit ? tia_notes_read(project->repo, commit, error) : NULL;
	Merge merge = {project->repo, notes,
		       g_str_has_prefix(ref, "refs/notes/tia/") && !tia_ref_holds_splits(ref), 0};
	if (!notes || !tia_notes_edit(project->repo, ref, merge_into, &merge, error)) {
		g_prefix_error(error, "cannot merge %s: ", ref);
		return FALSE;
	}
	*changed += merge.changed;
	return TRUE;
}
