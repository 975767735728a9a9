#include "run/shard.h"

#include "base/error.h"
#include "base/strings.h"
#include "git/notes.h"
#include "git/objects.h"
#include "run/prospects.h"

#include <string.h>
#include <zlib.h>

#define MAX_SHARDS 1000

TiaShard *tia_shard_parse(const char *text, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(text, "/", -1);
	guint64 number;
	guint64 count;
	if (g_strv_length(parts) != 2 ||
	    !g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_SHARDS, &count, NULL) ||
	    !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &number, NULL)) {
		g_set_error(error, TIA_ERROR, TIA_ERROR_USAGE,
			    "bad shard '%s'\nhint: use I/N, with I from 1 to N and N up to %d",
			    text, MAX_SHARDS);
		return NULL;
	}
	TiaShard *shard = g_new(TiaShard, 1);
	*shard = (TiaShard){number - 1, count, json_object(), 0};
	return shard;
}

void tia_shard_free(TiaShard *shard)
{
	json_decref(shard->owners);
	g_free(shard);
}

/*
 * A JSON object: id -> microseconds, or those and a TiaProspect. It becomes a note, so private ids
 * are left out.
 */
static GBytes *durations_of(const TiaMap *map, TiaSnapshot *commit)
{
	g_autoptr(json_t) durations = json_object();
	g_autofree TiaProspect *prospects = map ? tia_prospects_find(map, commit) : NULL;
	for (guint i = 0; map && i < map->tests->len; i++) {
		const TiaTest *test = tia_map_test(map, i);
		if (!test->micros || test->flags & TIA_TEST_UNSHOWN_ID ||
		    !tia_tree_find(commit->tree, tia_map_file(map, test->file)->path))
			continue;
		json_t *micros = json_integer(test->micros);
		json_object_set_new(durations, test->id,
				    prospects[i] ? json_pack("[oi]", micros, (int)prospects[i])
						 : micros);
	}
	char *text = json_dumps(durations, JSON_SORT_KEYS | JSON_INDENT(1));
	return g_bytes_new_take(text, strlen(text));
}

typedef struct {
	const TiaSelection *selection;
	GBytes *durations;
} Pin;

static gboolean read_or_pin(TiaNotes *notes, gpointer data, GError **error)
{
	Pin *pin = data;
	TiaProject *project = pin->selection->snapshot->project;
	TiaRepo *repo = project->repo;
	const char *commit = pin->selection->head;
	const char *blob = g_hash_table_lookup(notes->blobs, commit);
	if (blob)
		return (pin->durations = tia_objects_read_blob(repo, blob, error)) != NULL;
	g_autoptr(TiaSnapshot) committed = tia_snapshot_of_commit(project, commit, NULL, error);
	if (!committed)
		return FALSE;
	g_autoptr(GBytes) durations = durations_of(pin->selection->evidence->map, committed);
	if (!tia_notes_set(repo, notes, commit, durations, error) ||
	    !tia_notes_commit(repo, notes, TIA_STRV(notes->tip), "Split into shards", error))
		return FALSE;
	pin->durations = g_steal_pointer(&durations);
	return TRUE;
}

typedef struct {
	const char *id;
	guint micros;
	TiaProspect prospect;
} Piece;

static int compare_pieces(gconstpointer a, gconstpointer b)
{
	const Piece *first = a;
	const Piece *second = b;
	if (first->prospect != second->prospect)
		return first->prospect < second->prospect ? 1 : -1;
	if (first->micros != second->micros)
		return first->micros < second->micros ? 1 : -1;
	return strcmp(first->id, second->id);
}

/*
 * Each test goes to the shard that has least to do so far: those that are likely to run first, and
 * of equals the longest.
 */
static void deal(TiaShard *shard, json_t *durations, gboolean runs_all)
{
	g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
	for (void *each = json_object_iter(durations); each;
	     each = json_object_iter_next(durations, each)) {
		const json_t *value = json_object_iter_value(each);
		Piece piece = {
			json_object_iter_key(each),
			json_integer_value(json_is_array(value) ? json_array_get(value, 0) : value),
			runs_all ? TIA_PROSPECT_UNLIKELY
				 : json_integer_value(json_array_get(value, 1))};
		g_array_append_val(pieces, piece);
	}
	g_array_sort(pieces, compare_pieces);
	g_autofree guint64 *loads = g_new0(guint64, shard->count);
	for (guint i = 0; i < pieces->len; i++) {
		const Piece *piece = &g_array_index(pieces, Piece, i);
		guint idlest = 0;
		for (guint other = 1; other < shard->count; other++)
			idlest = loads[other] < loads[idlest] ? other : idlest;
		loads[idlest] += piece->micros;
		json_object_set_new(shard->owners, piece->id, json_integer(idlest));
	}
}

static gboolean split(TiaShard *shard, const TiaSelection *selection, gboolean runs_all,
		      GError **error)
{
	const TiaProject *project = selection->snapshot->project;
	if (project->repo->sha256)
		return TRUE;
	g_autofree char *ref = g_strconcat(project->notes_ref, "@shards", NULL);
	Pin pin = {selection, NULL};
	if (!tia_notes_edit(project->repo, ref, read_or_pin, &pin, error))
		return FALSE;
	g_autoptr(GBytes) stored = pin.durations;
	gsize size;
	const char *text = g_bytes_get_data(stored, &size);
	g_autoptr(json_t) durations = json_loadb(text, size, 0, NULL);
	shard->split = tia_digest_mix(tia_digest_bytes(text, size), runs_all);
	deal(shard, durations, runs_all);
	return TRUE;
}

gboolean tia_shard_start(TiaShard *shard, const TiaSelection *selection, gboolean runs_all,
			 GError **error)
{
	if (!split(shard, selection, runs_all, error))
		return FALSE;
	tia_notice("shard %u of %u, by split %06x", shard->index + 1, shard->count,
		   (guint)(shard->split & 0xffffff));
	return TRUE;
}

gboolean tia_shard_owns(const TiaShard *shard, const char *id)
{
	const json_t *owner = json_object_get(shard->owners, id);
	if (owner)
		return json_integer_value(owner) == shard->index;
	return crc32_z(0, (const Bytef *)id, strlen(id)) % shard->count == shard->index;
}

void tia_shard_settle(const TiaShard *shard, const TiaPlan *plan, TiaMap *map, gboolean is_full)
{
	/* In the merged note, a failure from before the change would outrank its shard's pass. */
	for (guint i = 0; plan->changes->len && i < map->tests->len; i++) {
		TiaTest *test = tia_map_test(map, i);
		if (test->status == TIA_TEST_FAILED && !tia_shard_owns(shard, test->id)) {
			test->status = TIA_TEST_PENDING;
			test->reason = "failed last time";
		}
	}
	/* From an earlier shard, this would tell the later ones that tia.maxAge is met. */
	if (is_full && shard->index == shard->count - 1)
		map->full_run_time = g_get_real_time() / G_USEC_PER_SEC;
}

/* An inferred plan knows only files, and each shard has some of a file's tests. */
TiaPlanPart tia_shard_part(const TiaShard *shard, const TiaPlan *plan)
{
	TiaPlanPart part = *plan;
	part.choices = g_array_new(FALSE, FALSE, sizeof(TiaChoice));
	for (guint i = 0; i < plan->choices->len; i++)
		if (!shard || plan->is_inferred ||
		    tia_shard_owns(shard, tia_plan_choice(plan, i)->id))
			g_array_append_vals(part.choices, tia_plan_choice(plan, i), 1);
	return part;
}
