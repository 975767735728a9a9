#include "store/nearest.h"

#include "base/progress.h"
#include "git/objects.h"
#include "git/parents.h"
#include "map/codec.h"
#include "store/local-maps.h"

/* Each has to be decoded. This is twice what `git tia gc` keeps by default. */
#define MAPS_COMPARED 200

static guint distance_of(TiaRepo *repo, const char *blob, GBytes *manifest)
{
	g_autoptr(GBytes) content = tia_objects_read_blob(repo, blob, NULL);
	g_autoptr(TiaMap) map = content ? tia_map_decode(content, FALSE, NULL) : NULL;
	if (!map)
		return G_MAXUINT;
	g_autoptr(GBytes) noted = tia_manifest_of_map(map);
	/* It has durations to offer, and no pass. */
	return map->is_outdated ? G_MAXUINT - 1 : tia_manifest_distance(noted, manifest);
}

/* In the order that settles a tie: the parents that a shallow clone lacks, then the newest. */
static GPtrArray *candidates(const TiaRepo *repo, const TiaNotes *notes, const char *commit)
{
	GPtrArray *commits = tia_notes_by_age(notes);
	g_auto(GStrv) parents = tia_commit_parents(repo, commit);
	for (guint i = g_strv_length(parents), at; i--;)
		if (g_ptr_array_find_with_equal_func(commits, parents[i], g_str_equal, &at))
			g_ptr_array_insert(commits, 0, g_ptr_array_steal_index(commits, at));
	g_ptr_array_set_size(commits, (gint)MIN(commits->len, MAPS_COMPARED));
	return commits;
}

const char *tia_nearest_map(TiaRepo *repo, TiaNotes *notes, const char *commit)
{
	if (g_hash_table_size(notes->blobs) < 2)
		return tia_notes_nearest(repo, notes, commit);
	const char *best = tia_notes_of_ancestor(repo, notes, commit);
	if (best)
		return best;
	g_autoptr(TiaTree) tree = tia_tree_of_commit(repo, commit, NULL);
	if (!tree || !tia_notes_times(repo, notes, NULL))
		return tia_notes_nearest(repo, notes, commit);
	g_autoptr(GBytes) manifest = tia_manifest_of_tree(tree);
	g_autoptr(GPtrArray) commits = candidates(repo, notes, commit);
	guint least = G_MAXUINT;
	for (guint i = 0; least && i < commits->len; i++) {
		guint distance = distance_of(
			repo, g_hash_table_lookup(notes->blobs, commits->pdata[i]), manifest);
		if (!best || distance < least) {
			best = commits->pdata[i];
			least = distance;
		}
		tia_progress("comparing maps", least ? i + 1 : commits->len, commits->len);
	}
	return best;
}
