/*
 * An input that runs no changed code does the same in both versions, and the recording says what
 * each input runs. Only the map can say who is affected by a change to what imports build.
 */

#include "drift/choice.h"

#include "base/error.h"
#include "base/path.h"
#include "run/query.h"

#include <string.h>

#define IMPORT_REACH 0

TiaDriftChanges *tia_drift_changes_of(const TiaDriftStage *stage, GError **error)
{
	g_autoptr(TiaDriftChanges) changes = tia_drift_changes_new();
	for (guint i = 0; i < stage->differing->len; i++) {
		const char *path = stage->differing->pdata[i];
		gboolean is_source = g_str_has_suffix(path, ".py");
		if (!is_source || !tia_tree_find(stage->trees[TIA_DRIFT_BEFORE], path) ||
		    !tia_tree_find(stage->trees[TIA_DRIFT_AFTER], path))
			tia_drift_changes_add_file(changes, path);
		if (!is_source || !(json_object_get(stage->recording->sources, path) ||
				    tia_drift_scope_holds(&stage->recording->scope, path)))
			continue;
		g_autoptr(GBytes) old = tia_drift_stage_read(stage, TIA_DRIFT_BEFORE, path, error);
		g_autoptr(GBytes) new =
			old ? tia_drift_stage_read(stage, TIA_DRIFT_AFTER, path, error) : NULL;
		if (!new)
			return NULL;
		tia_drift_changes_add_source(changes, path, old, new);
	}
	return g_steal_pointer(&changes);
}

/*
 * What differs between the recording and one version. A call that ran such code may now run other
 * code.
 */
static TiaDriftChanges *changes_since_recording(const TiaDriftStage *stage, TiaDriftSide side,
						GError **error)
{
	g_autoptr(TiaDriftChanges) changes = tia_drift_changes_new();
	const char *path;
	json_t *unused;
	json_object_foreach (stage->recording->sources, path, unused) {
		TiaDigest digest;
		g_autoptr(GBytes) then = tia_drift_source(stage->recording, path, &digest);
		const TiaTreeEntry *entry = tia_tree_find(stage->trees[side], path);
		if (entry && entry->digest == digest)
			continue;
		g_autoptr(GBytes) now = tia_drift_stage_read(stage, side, path, error);
		if (!now)
			return NULL;
		if (entry && g_str_has_suffix(path, ".py"))
			tia_drift_changes_add_source(changes, path, then, now);
		else
			tia_drift_changes_add_file(changes, path);
	}
	return g_steal_pointer(&changes);
}

/*
 * Takes the version that is nearer to the recording. Either will do, since both run alike up to the
 * first change.
 */
static TiaDriftChanges *find_stale(const TiaDriftStage *stage, GError **error)
{
	g_autoptr(TiaDriftChanges) before = changes_since_recording(stage, TIA_DRIFT_BEFORE, error);
	if (!before || !g_hash_table_size(before->places))
		return g_steal_pointer(&before);
	g_autoptr(TiaDriftChanges) after = changes_since_recording(stage, TIA_DRIFT_AFTER, error);
	if (after && g_hash_table_size(before->places) < g_hash_table_size(after->places))
		return g_steal_pointer(&before);
	return g_steal_pointer(&after);
}

static const char *place_name(const TiaDriftRecording *recording, guint place)
{
	return json_string_value(json_array_get(recording->places, place));
}

/* For each place of the recording, whether it is among the changes, or keeps the results of one. */
static gboolean *mark_places(const TiaDriftRecording *recording, const TiaDriftChanges *changes,
			     const TiaDriftChanges *stale)
{
	gboolean *is_changed = g_new0(gboolean, json_array_size(recording->places) + 1);
	for (guint i = 0; i < json_array_size(recording->places); i++)
		is_changed[i] = g_hash_table_contains(changes->places, place_name(recording, i)) ||
				g_hash_table_contains(stale->places, place_name(recording, i));
	for (gboolean has_grown = TRUE; has_grown;) {
		has_grown = FALSE;
		for (gsize i = 0; i < json_array_size(recording->kept); i++) {
			const json_t *pair = json_array_get(recording->kept, i);
			gboolean *keeper = &is_changed[tia_drift_number(pair, 0)];
			if (!*keeper && is_changed[tia_drift_number(pair, 1)])
				*keeper = has_grown = TRUE;
		}
	}
	return is_changed;
}

/* The first changed place that a reach holds, or NULL. */
static const char *first_changed(const TiaDriftRecording *recording, guint reach,
				 const gboolean *is_changed)
{
	const json_t *places = json_array_get(recording->reaches, reach);
	for (gsize i = 0; i < json_array_size(places); i++)
		if (is_changed[tia_drift_number(places, i)])
			return place_name(recording, tia_drift_number(places, i));
	return NULL;
}

/* Whether code may find a file with no import or open that the survey has seen. */
static gboolean is_in_a_package(const TiaDriftRecording *recording, const char *path)
{
	const char *name;
	json_t *module;
	json_object_foreach (json_object_get(recording->python, "modules"), name, module) {
		g_autofree char *directory = tia_path_dir(json_string_value(module));
		if (*directory ? tia_path_below(directory, path) != NULL
			       : tia_drift_scope_holds(&recording->scope, path))
			return TRUE;
	}
	return FALSE;
}

/* Of the files that have changed outside their functions, the first that a replay may depend on. */
static char *first_relevant_file(const TiaDriftRecording *recording, const TiaDriftChanges *changes)
{
	g_autoptr(GList) places =
		g_list_sort(g_hash_table_get_keys(changes->places), (GCompareFunc)strcmp);
	for (const GList *place = places; place; place = place->next) {
		g_autofree char *path = g_strndup(place->data, strlen(place->data) - 1);
		if (g_str_has_suffix(place->data, ":") &&
		    (json_object_get(recording->sources, path) || is_in_a_package(recording, path)))
			return g_steal_pointer(&path);
	}
	return NULL;
}

/* Why reach alone does not tell which inputs to replay, or NULL. */
static char *explain_width(const TiaDriftRecording *recording, const TiaDriftChanges *changes,
			   const TiaDriftChanges *stale, const gboolean *is_changed)
{
	g_autofree char *file = first_relevant_file(recording, changes);
	if (file)
		return g_strdup_printf("%s has changed outside the bodies of functions", file);
	file = first_relevant_file(recording, stale);
	if (file)
		return g_strdup_printf("%s has changed since the recording", file);
	const char *place = first_changed(recording, IMPORT_REACH, is_changed);
	return place ? g_strdup_printf("%s runs at import", place) : NULL;
}

/* The ids of the tests that the map vouches for. Whatever goes wrong, it only makes them fewer. */
static GHashTable *find_unaffected_tests(TiaProject *project, const char *before, const char *after)
{
	GHashTable *unaffected = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *range = after ? g_strconcat(before, "..", after, NULL) : NULL;
	TiaQuery query = {.since = after ? NULL : before, .range = range};
	g_autoptr(TiaSelection) selection = tia_selection_new(project, &query, NULL);
	if (!selection || !selection->impact || selection->plan->run_all)
		return unaffected;
	for (guint i = 0; i < selection->plan->choices->len; i++) {
		const TiaChoice *choice = tia_plan_choice(selection->plan, i);
		if (!choice->cause && !choice->is_excluded)
			g_hash_table_add(unaffected, g_strdup(choice->id));
	}
	return unaffected;
}

GArray *tia_drift_choose(TiaProject *project, const TiaDriftStage *stage,
			 const TiaDriftChanges *changes, const char *before, const char *after,
			 GError **error)
{
	const TiaDriftRecording *recording = stage->recording;
	g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(TiaDriftInput));
	if (!g_hash_table_size(changes->places))
		return g_steal_pointer(&chosen);
	g_autoptr(TiaDriftChanges) stale = find_stale(stage, error);
	if (!stale)
		return NULL;
	g_autofree gboolean *is_changed = mark_places(recording, changes, stale);
	g_autofree char *width = explain_width(recording, changes, stale, is_changed);
	g_autoptr(GHashTable) unaffected =
		width ? find_unaffected_tests(project, before, after) : NULL;
	if (width)
		tia_notice("%s: replaying %s", width,
			   g_hash_table_size(unaffected)
				   ? "the inputs of the tests that this affects"
				   : "every input");
	for (guint i = 0; i < recording->inputs->len; i++) {
		const TiaDriftInput *input = tia_drift_input(recording->inputs, i);
		const char *test = json_string_value(json_array_get(recording->tests, input->test));
		if ((width && !g_hash_table_contains(unaffected, test)) ||
		    first_changed(recording, input->reach, is_changed))
			g_array_append_vals(chosen, input, 1);
	}
	return g_steal_pointer(&chosen);
}

guint tia_drift_count_reaching(const TiaDriftRecording *recording, const GArray *inputs,
			       const char *place)
{
	g_autofree gboolean *is_it = g_new0(gboolean, json_array_size(recording->places) + 1);
	for (guint i = 0; i < json_array_size(recording->places); i++)
		is_it[i] = g_str_equal(place_name(recording, i), place);
	guint count = 0;
	for (guint i = 0; i < inputs->len; i++)
		count += first_changed(recording, tia_drift_input(inputs, i)->reach, is_it) != NULL;
	return count;
}
