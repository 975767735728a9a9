#include "store/evidence.h"

#include "base/error.h"
#include "git/notes.h"
#include "git/objects.h"
#include "map/codec.h"
#include "map/merge.h"
#include "store/local-maps.h"
#include "store/nearest.h"
#include "store/private-ids.h"
#include "store/seal.h"

/* How many local maps are decoded, in search of one from this environment. */
#define LOCAL_MAPS_TRIED 3

void tia_evidence_free(TiaEvidence *evidence)
{
	g_clear_pointer(&evidence->map, tia_map_free);
	g_free(evidence->problem);
	g_free(evidence->commit);
	g_free(evidence);
}

char *tia_evidence_label(const TiaEvidence *evidence)
{
	return g_strdup_printf(evidence->is_local ? "local map on %.7s" : "map from %.7s",
			       evidence->commit);
}

TiaEvidence *tia_evidence_read_note(TiaProject *project, const char *commit, const char *blob,
				    GError **error)
{
	g_autoptr(GError) problem = NULL;
	g_autoptr(GBytes) content = tia_objects_read_blob(project->repo, blob, &problem);
	if (!content && !g_error_matches(problem, TIA_ERROR, TIA_ERROR_DAMAGED)) {
		g_propagate_error(error, g_steal_pointer(&problem));
		return NULL;
	}
	TiaEvidence *evidence = g_new0(TiaEvidence, 1);
	evidence->commit = g_strdup(commit);
	g_prefix_error(&problem, "is not read: ");
	evidence->size = content ? g_bytes_get_size(content) : 0;
	evidence->map = content ? tia_map_decode(content, FALSE, &problem) : NULL;
	evidence->is_too_new = g_error_matches(problem, TIA_ERROR, TIA_ERROR_NEWER);
	if (problem)
		evidence->problem =
			g_strdup_printf("the note of %.7s %s", commit, problem->message);
	return evidence;
}

/* A local map that may be the best evidence. */
typedef struct {
	TiaEvidence *evidence; /* NULL if there is none */
	TiaKeptMap kept;
	gboolean fits;
	GBytes *manifest; /* of the files that are asked about */
} Local;

/*
 * Whether the local map was stored with that commit's note at hand, and is no farther from the
 * files. The note can then add only what stands in for private text, which selects tests in vain.
 */
static gboolean covers_note(const Local *local, TiaRepo *repo, const TiaNotes *notes,
			    const char *commit)
{
	if (!local->fits || !g_str_equal(local->kept.head, commit) ||
	    g_strcmp0(notes->tip, local->kept.notes) != 0)
		return FALSE;
	g_autoptr(TiaTree) tree = tia_tree_of_commit(repo, commit, NULL);
	g_autoptr(GBytes) noted = tree ? tia_manifest_of_tree(tree) : NULL;
	return noted && local->kept.distance <= tia_manifest_distance(noted, local->manifest);
}

/* The evidence has no map if there is no note, or if `local` covers it. */
static TiaEvidence *nearest_note(TiaProject *project, const char *commit, const Local *local,
				 GError **error)
{
	if (project->repo->sha256) {
		TiaEvidence *evidence = g_new0(TiaEvidence, 1);
		evidence->problem = g_strdup("maps cannot be kept in a SHA-256 repository");
		return evidence;
	}
	g_autoptr(TiaNotes) notes = tia_notes_read(project->repo, project->notes_ref, error);
	if (!notes)
		return NULL;
	const char *nearest = tia_nearest_map(project->repo, notes, commit);
	if (!nearest || covers_note(local, project->repo, notes, nearest))
		return g_new0(TiaEvidence, 1);
	return tia_evidence_read_note(project, nearest, g_hash_table_lookup(notes->blobs, nearest),
				      error);
}

TiaEvidence *tia_evidence_nearest_note(TiaProject *project, const char *commit, GError **error)
{
	return nearest_note(project, commit, &(Local){0}, error);
}

TiaEvidence *tia_evidence_of_revision(TiaProject *project, const char *revision, GError **error)
{
	g_autoptr(TiaNotes) notes = tia_notes_read(project->repo, project->notes_ref, error);
	if (!notes)
		return NULL;
	/* A shallow clone can have the note without its commit. */
	g_autofree char *commit = g_hash_table_contains(notes->blobs, revision)
					  ? g_strdup(revision)
					  : tia_repo_commit(project->repo, revision, error);
	if (!commit)
		return NULL;
	const char *blob = g_hash_table_lookup(notes->blobs, commit);
	if (!blob) {
		tia_fail(error, "'%s' has no map\nhint: 'git tia status --all' lists those that do",
			 revision);
		return NULL;
	}
	g_autoptr(TiaEvidence) evidence = tia_evidence_read_note(project, commit, blob, error);
	if (evidence && evidence->problem) {
		tia_fail(error, "%s", evidence->problem);
		return NULL;
	}
	return g_steal_pointer(&evidence);
}

static gboolean is_withheld(const TiaFact *fact)
{
	return fact->flags & TIA_FACT_WITHHELD && tia_fact_is_observation(fact);
}

static gboolean is_withheld_file(const TiaFact *fact)
{
	return is_withheld(fact) && !tia_fact_is_environment(fact);
}

/* Whether this clone lacks the key to an input of the session or of an import. Then all tests run.
 */
static gboolean withholds_from_all(const TiaMap *map, const TiaProject *project)
{
	if (!tia_map_needs_other_key(map, project->repo))
		return FALSE;
	g_autofree gboolean *withheld = tia_map_sets_with(
		map, project->settings->warn_environment ? is_withheld_file : is_withheld);
	for (guint i = 0; i < map->units->len; i++)
		if (withheld[tia_map_unit(map, i)->context])
			return TRUE;
	for (guint i = 0; i < map->files->len; i++)
		if (tia_token_find(tia_map_file(map, i)->path))
			return TRUE;
	return withheld[map->session];
}

static gboolean fits_environment(TiaSnapshot *snapshot, const TiaMap *map)
{
	const TiaSettings *settings = snapshot->project->settings;
	/* This observes nothing, so post-commit too can tell which map is worth carrying on. */
	if (withholds_from_all(map, snapshot->project))
		return FALSE;
	if (map->is_outdated || settings->keep_environment || settings->warn_environment)
		return !map->is_outdated;
	g_autoptr(GPtrArray) session = tia_map_facts(map, map->session);
	for (guint i = 0; i < session->len; i++) {
		const TiaFact *fact = session->pdata[i];
		if (tia_fact_is_environment(fact) &&
		    !tia_fact_holds(fact, tia_snapshot_observe(snapshot, fact->kind, fact->key)))
			return FALSE;
	}
	return TRUE;
}

static Local best_local(TiaSnapshot *snapshot, GBytes *manifest)
{
	TiaProject *project = snapshot->project;
	g_autoptr(GArray) maps = tia_maps_list(project->database, project->profile, manifest);
	Local best = {0};
	for (guint i = 0; !best.fits && i < MIN(maps->len, LOCAL_MAPS_TRIED); i++) {
		const TiaKeptMap *kept = &g_array_index(maps, TiaKeptMap, i);
		g_autoptr(TiaEvidence) evidence = g_new0(TiaEvidence, 1);
		evidence->is_local = TRUE;
		evidence->commit = g_strdup(kept->head);
		evidence->map = tia_map_unseal(
			tia_maps_load(project->database, kept->id, &evidence->size), snapshot);
		gboolean fits = evidence->map && fits_environment(snapshot, evidence->map);
		if (!fits && (best.evidence || !evidence->map))
			continue;
		g_clear_pointer(&best.evidence, tia_evidence_free);
		best = (Local){g_steal_pointer(&evidence), *kept, fits, manifest};
	}
	return best;
}

/* Reading a note costs as much as all the rest of a small query. */
static gboolean may_gain_from_notes(const TiaSnapshot *snapshot, const char *commit,
				    const Local *local)
{
	if (!local->fits || !g_str_equal(local->kept.head, commit) ||
	    (local->kept.distance && !snapshot->tree->has_edits))
		return TRUE;
	g_autofree char *tip =
		tia_repo_lookup(snapshot->project->repo, snapshot->project->notes_ref);
	return !g_str_equal(tip ? tip : "", local->kept.notes);
}

TiaEvidence *tia_evidence_best(TiaSnapshot *snapshot, const char *commit, GError **error)
{
	g_autoptr(GBytes) manifest = tia_manifest_of_tree(snapshot->tree);
	Local local = best_local(snapshot, manifest);
	g_autoptr(TiaEvidence) kept = local.evidence;
	if (local.fits && !local.kept.distance && snapshot->tree->is_work_tree)
		tia_maps_touch(snapshot->project->database, &local.kept);
	if (!may_gain_from_notes(snapshot, commit, &local))
		return g_steal_pointer(&kept);
	g_autoptr(TiaEvidence) note = nearest_note(snapshot->project, commit, &local, error);
	if (note)
		note->map = tia_map_unseal(note->map, snapshot);
	if (!note || !kept)
		return g_steal_pointer(&note);
	if (!note->map) {
		kept->problem = g_steal_pointer(&note->problem);
		return g_steal_pointer(&kept);
	}
	tia_ids_reveal(note->map, kept->map, snapshot->project->repo);
	/*
	 * A note under another key is not merged, since its sealed facts would void the local
	 * passes.
	 */
	if (tia_map_agree(kept->map, note->map) &&
	    !tia_map_needs_other_key(note->map, snapshot->project->repo)) {
		/*
		 * The note's failures stand, since a later local pass would have been written to
		 * the note.
		 */
		g_autoptr(TiaMap) own = kept->map;
		kept->map = tia_map_merge(own, note->map, TIA_MERGE_PEERS);
		return g_steal_pointer(&kept);
	}
	g_autoptr(GBytes) noted = tia_manifest_of_map(note->map);
	gboolean fits = fits_environment(snapshot, note->map);
	gboolean is_better = fits != local.fits
				     ? fits
				     : tia_manifest_distance(noted, manifest) < local.kept.distance;
	return is_better ? g_steal_pointer(&note) : g_steal_pointer(&kept);
}

static gboolean has_hidden_id(const TiaMap *map)
{
	for (guint i = 0; i < map->tests->len; i++)
		if (tia_token_find(tia_map_test(map, i)->id))
			return TRUE;
	return FALSE;
}

void tia_evidence_unseal(TiaEvidence *evidence, TiaSnapshot *snapshot)
{
	if (evidence->is_local || !(evidence->map = tia_map_unseal(evidence->map, snapshot)) ||
	    !has_hidden_id(evidence->map))
		return;
	TiaProject *project = snapshot->project;
	g_autoptr(GBytes) manifest = tia_manifest_of_map(evidence->map);
	g_autoptr(GArray) maps = tia_maps_list(project->database, project->profile, manifest);
	gsize size;
	g_autoptr(TiaMap) local =
		maps->len ? tia_maps_load(project->database, g_array_index(maps, TiaKeptMap, 0).id,
					  &size)
			  : NULL;
	if (local)
		tia_ids_reveal(evidence->map, local, project->repo);
}
