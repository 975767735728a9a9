#include "drift/survey.h"

#include "base/error.h"
#include "drift/changes.h"
#include "source/parse.h"

typedef struct {
	TiaDriftRecording *recording;
	const TiaDriftStage *stage;
	GHashTable *outlines; /* path -> TiaOutline, or NULL for other files */
	GHashTable *lines;    /* "path line" -> 1 + the index of its place, or 0 if it has none */
	GHashTable *places;   /* these two map a name to 1 + its index in the recording */
	GHashTable *reaches;
} Survey;

static void drop_outline(gpointer outline)
{
	if (outline)
		tia_outline_free(outline);
}

/* The first time, this keeps the file in the recording. */
static const TiaOutline *outline_of(Survey *survey, const char *path)
{
	const TiaTreeEntry *entry = tia_tree_find(survey->stage->work_tree, path);
	if (!entry || g_hash_table_contains(survey->outlines, path))
		return g_hash_table_lookup(survey->outlines, path);
	g_autoptr(GBytes) content =
		g_str_has_suffix(path, ".py")
			? tia_drift_stage_read(survey->stage, TIA_DRIFT_AFTER, path, NULL)
			: NULL;
	gsize size = 0;
	const char *text = content ? g_bytes_get_data(content, &size) : NULL;
	GByteArray *data = survey->recording->data;
	json_object_set_new(survey->recording->sources, path,
			    json_pack("[III]", (json_int_t)entry->digest, (json_int_t)data->len,
				      (json_int_t)size));
	g_byte_array_append(data, (const guint8 *)text, size);
	TiaOutline *outline = size ? tia_outline_parse(text, size) : NULL;
	g_hash_table_insert(survey->outlines, g_strdup(path), outline);
	return outline;
}

static json_t *find_keepers(Survey *survey)
{
	json_t *keepers = json_array();
	const char *name;
	json_t *path;
	json_object_foreach (json_object_get(survey->recording->python, "modules"), name, path) {
		const TiaOutline *outline = outline_of(survey, json_string_value(path));
		for (guint i = 0; outline && i < outline->n_units; i++)
			if (outline->units[i].shape.flags &
			    (TIA_UNIT_CACHE_NAMED | TIA_UNIT_FILLS_SHARED))
				json_array_append_new(
					keepers,
					json_pack("[Oi]", path, outline->units[i].first_line));
	}
	return keepers;
}

/* Takes `name` and `value`. The result is 1 + the index in `array`. */
static guint intern(GHashTable *numbers, char *name, json_t *array, json_t *value)
{
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
	if (!number) {
		json_array_append(array, value);
		number = json_array_size(array);
	}
	g_hash_table_insert(numbers, name, GUINT_TO_POINTER(number));
	json_decref(value);
	return number;
}

/* For a path and a line, 1 + the index of the place; 0 for a file that git does not list. */
static guint place_at(Survey *survey, const json_t *spot)
{
	const char *path = json_string_value(json_array_get(spot, 0));
	guint line = tia_drift_number(spot, 1);
	g_autofree char *key = g_strdup_printf("%s %u", path, line);
	gpointer known;
	if (g_hash_table_lookup_extended(survey->lines, key, NULL, &known))
		return GPOINTER_TO_UINT(known);
	const TiaOutline *outline = outline_of(survey, path);
	guint number = 0;
	if (json_object_get(survey->recording->sources, path)) {
		g_autofree char *label = outline ? tia_drift_label_at(outline, line) : NULL;
		char *place = tia_drift_place(path, label ? label : "");
		number = intern(survey->places, place, survey->recording->places,
				json_string(place));
	}
	g_hash_table_insert(survey->lines, g_steal_pointer(&key), GUINT_TO_POINTER(number));
	return number;
}

static void add_reach(Survey *survey, json_t *reach, const json_t *answer)
{
	const json_t *ran = json_object_get(answer, "ran");
	for (gsize i = 0; i < json_array_size(ran); i++) {
		guint place = place_at(survey, json_array_get(ran, i));
		if (place)
			json_array_append_new(reach, json_integer(place - 1));
	}
}

static void add_kept(Survey *survey, GHashTable *seen, const json_t *answer)
{
	const json_t *kept = json_object_get(answer, "kept");
	for (gsize i = 0; i < json_array_size(kept); i++) {
		guint keeper = place_at(survey, json_array_get(json_array_get(kept, i), 0));
		guint worker = place_at(survey, json_array_get(json_array_get(kept, i), 1));
		if (keeper && worker)
			intern(seen, g_strdup_printf("%u %u", keeper, worker),
			       survey->recording->kept, json_pack("[ii]", keeper - 1, worker - 1));
	}
}

static void learn_imports(Survey *survey, const TiaDriftReplay *replay)
{
	json_t *reach = json_array();
	const char *module;
	json_t *answer;
	json_object_foreach (replay->imports, module, answer) {
		add_reach(survey, reach, answer);
		if (*tia_drift_text(answer, "problem"))
			tia_notice("in a replay, importing %s %s", module,
				   tia_drift_text(answer, "problem"));
	}
	json_array_append_new(survey->recording->reaches, reach);
}

static void learn_inputs(Survey *survey, const TiaDriftReplay *replay)
{
	TiaDriftRecording *recording = survey->recording;
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	guint count = 0;
	for (guint i = 0; i < recording->inputs->len; i++) {
		const json_t *answer = replay->answers->pdata[i];
		add_kept(survey, seen, answer);
		if (!tia_drift_has_status(answer, "done"))
			continue;
		json_t *reach = json_array();
		const json_t *twin = json_object_get(answer, "ran_as");
		add_reach(survey, reach,
			  twin ? replay->answers->pdata[json_integer_value(twin)] : answer);
		TiaDriftInput input = *tia_drift_input(recording->inputs, i);
		input.reach = intern(survey->reaches, json_dumps(reach, JSON_COMPACT),
				     recording->reaches, reach) -
			      1;
		input.micros = json_integer_value(json_object_get(answer, "micros"));
		*tia_drift_input(recording->inputs, count++) = input;
	}
	g_array_set_size(recording->inputs, count);
}

gboolean tia_drift_survey(TiaDriftRecording *recording, TiaDriftReplayer replayer, GError **error)
{
	const TiaRepo *repo = replayer.project->repo;
	g_autoptr(TiaTree) tree = tia_tree_of_work_tree(repo, error);
	if (!tree)
		return FALSE;
	g_autoptr(TiaDriftStage) stage =
		tia_drift_stage_new(repo, recording, replayer.scratch->path, tree, tree, tree);
	g_autoptr(GHashTable) outlines =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, drop_outline);
	g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) reaches =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Survey survey = {recording, stage, outlines, lines, places, reaches};
	g_autoptr(json_t) keepers = find_keepers(&survey);
	replayer.stage = stage;
	replayer.keepers = keepers;
	g_autoptr(TiaDriftReplay) replay =
		tia_drift_replay(&replayer, TIA_DRIFT_AFTER, recording->inputs, FALSE, error);
	if (!replay)
		return FALSE;
	learn_imports(&survey, replay);
	learn_inputs(&survey, replay);
	return TRUE;
}
