#include "map/codec.h"

#include "base/error.h"
#include "base/path.h"
#include "map/envelope.h"
#include "map/trace-codec.h"
#include "map/transfer.h"
#include "source/pack.h"

#include <string.h>

/* Text that repeats what came before could otherwise grow with the square of the input. */
#define MAX_TEXT_GROWTH 256
/* Merging them takes time with the square of their number. */
#define MAX_REDS 10000

typedef struct {
	TiaUnpacker in;
	TiaMap *map;
	guint n_sets;
	gboolean is_local;
	gboolean is_old;
	gsize text_budget;
	GString *scratch;
} Reader;

static void require(Reader *reader, gboolean condition)
{
	reader->in.failed |= !condition;
}

/* Joins the next text to the start that the scratch string holds. */
static const char *unpack_rest(Reader *reader)
{
	GString *text = reader->scratch;
	require(reader, text->len <= reader->text_budget);
	reader->text_budget -= MIN(text->len, reader->text_budget);
	tia_unpack_append(&reader->in, text);
	return text->len && !reader->in.failed
		       ? g_string_chunk_insert_len(reader->map->strings, text->str,
						   (gssize)text->len)
		       : "";
}

static const char *unpack_after(Reader *reader, const char *previous)
{
	guint shared = tia_unpack_below(&reader->in, strlen(previous) + 1);
	g_string_append_len(g_string_truncate(reader->scratch, 0), previous, shared);
	return unpack_rest(reader);
}

static const char *unpack_id(Reader *reader, const TiaFile *file, const char *previous)
{
	guint64 code = tia_unpack_number(&reader->in);
	GString *text = g_string_truncate(reader->scratch, 0);
	require(reader, code / 2 < (code % 2 ? file->n_units : strlen(previous) + 1));
	if (reader->in.failed)
		return "";
	if (code % 2)
		g_string_append(g_string_append(g_string_append(text, file->path), "::"),
				tia_map_unit(reader->map, file->first_unit + code / 2)->shape.name);
	else
		g_string_append_len(text, previous, (gssize)(code / 2));
	return unpack_rest(reader);
}

static guint unpack_step(Reader *reader, guint from, guint limit)
{
	guint step = tia_unpack_below(&reader->in, G_MAXUINT);
	guint to = step % 2 ? from - step / 2 - 1 : from + step / 2;
	require(reader, to < limit);
	return to;
}

static gint64 unpack_time(Reader *reader)
{
	return (gint64)(tia_unpack_number(&reader->in) & G_MAXINT64);
}

static void unpack_strings(Reader *reader, GPtrArray *strings)
{
	tia_unpack_record(&reader->in);
	while (reader->in.remaining)
		g_ptr_array_add(strings, (char *)tia_unpack_text(&reader->in));
}

static TiaSetId unpack_optional_set(Reader *reader)
{
	return reader->in.remaining ? tia_unpack_below(&reader->in, reader->n_sets) : TIA_EMPTY_SET;
}

static void unpack_units(Reader *reader, const TiaFile *file)
{
	g_autoptr(GByteArray) depths = g_byte_array_new();
	for (guint i = 0; i < file->n_units && tia_unpack_record(&reader->in); i++) {
		TiaMapUnit unit = {.shape = tia_unpack_shape(&reader->in, i),
				   .file = reader->map->files->len};
		unit.shape.name = unpack_after(
			reader,
			i ? tia_map_unit(reader->map, file->first_unit + i - 1)->shape.name : "");
		unit.context = unpack_optional_set(reader);
		/* Format 1 has a forecast of the unit's effects here. */
		if (reader->is_old)
			unpack_optional_set(reader);
		unit.fills = unpack_optional_set(reader);
		g_array_append_val(reader->map->units, unit);
		/* Python refuses more than 100 levels of indentation. */
		guint8 depth =
			unit.shape.parent == TIA_NO_UNIT ? 0 : depths->data[unit.shape.parent] + 1;
		require(reader, depth < G_MAXUINT8);
		g_byte_array_append(depths, &depth, 1);
	}
}

static void unpack_file(Reader *reader)
{
	TiaMap *map = reader->map;
	const char *previous = map->files->len ? tia_map_file(map, map->files->len - 1)->path : "";
	TiaFile file = {.path = unpack_after(reader, previous),
			.module = "",
			.first_unit = map->units->len};
	require(reader, strcmp(previous, file.path) < 0 && tia_path_is_inside(file.path));
	tia_unpack_digests(&reader->in, &file.digest, 1);
	file.flags = tia_unpack_below(&reader->in, G_MAXUINT);
	if (reader->in.remaining) {
		file.module = tia_unpack_text(&reader->in);
		file.collection = tia_unpack_below(&reader->in, reader->n_sets);
		file.n_units = tia_unpack_below(&reader->in, reader->in.length);
		unpack_units(reader, &file);
	}
	g_array_append_val(map->files, file);
}

static void unpack_fact(Reader *reader)
{
	TiaFact fact = {.kind = tia_unpack_below(&reader->in, TIA_N_FACT_KINDS)};
	const GArray *facts = reader->map->facts;
	fact.key = unpack_after(reader,
				facts->len ? tia_map_fact(reader->map, facts->len - 1)->key : "");
	if (reader->in.remaining)
		tia_unpack_digests(&reader->in, &fact.value, 1);
	if (reader->in.remaining)
		fact.flags = tia_unpack_below(&reader->in, TIA_FACT_WITHHELD);
	if (reader->in.remaining)
		fact.key_id = tia_unpack_below(&reader->in, G_MAXUINT);
	require(reader, reader->is_local || !tia_fact_names_a_path(&fact) || !*fact.key ||
				tia_path_is_inside(fact.key));
	g_array_append_val(reader->map->facts, fact);
}

static void unpack_set(Reader *reader, GByteArray *depths)
{
	TiaMap *map = reader->map;
	guint holds = tia_unpack_below(&reader->in, 2 + map->files->len);
	TiaDepKind kind = holds == 0 ? TIA_DEP_FACT : holds == 1 ? TIA_DEP_SET : TIA_DEP_UNIT;
	guint index = 0;
	guint limit = kind == TIA_DEP_FACT ? map->facts->len : tia_map_count_sets(map);
	if (kind == TIA_DEP_UNIT) {
		index = tia_map_file(map, holds - 2)->first_unit;
		limit = index + tia_map_file(map, holds - 2)->n_units;
	}
	guint8 depth = 0;
	require(reader, reader->in.remaining > 0);
	while (reader->in.remaining) {
		index += tia_unpack_below(&reader->in, limit - index);
		TiaDep dep = tia_dep(kind, index);
		g_array_append_val(map->set_deps, dep);
		if (kind == TIA_DEP_SET)
			depth = MAX(depth, depths->data[index] + 1);
	}
	require(reader, depth <= TIA_MAP_MAX_NESTING);
	g_byte_array_append(depths, &depth, 1);
	g_array_append_val(map->set_starts, map->set_deps->len);
}

static void unpack_test(Reader *reader)
{
	TiaMap *map = reader->map;
	TiaTest previous = map->tests->len ? *tia_map_test(map, map->tests->len - 1)
					   : (TiaTest){.id = "", .reason = ""};
	TiaTest test = {.file = tia_unpack_below(&reader->in, map->files->len), .reason = ""};
	if (reader->in.failed)
		return;
	test.id = unpack_id(reader, tia_map_file(map, test.file), previous.id);
	guint status = tia_unpack_below(&reader->in, G_MAXUINT16);
	test.status = status % TIA_N_TEST_STATUSES;
	test.is_unstable = status / TIA_N_TEST_STATUSES % 2 != 0;
	test.flags = status / TIA_N_TEST_STATUSES / 2;
	guint64 ticks = tia_unpack_below(&reader->in, G_MAXUINT);
	test.micros = MIN(ticks * TIA_MAP_MICROS_PER_TICK, G_MAXUINT);
	test.deps = unpack_step(reader, previous.deps, reader->n_sets);
	if (reader->in.remaining)
		test.reason = unpack_after(reader, previous.reason);
	if (reader->in.remaining)
		test.excuse = tia_unpack_number(&reader->in);
	if (reader->in.failed)
		return;
	const char *path = tia_map_file(map, test.file)->path;
	gsize length = strlen(path);
	require(reader, strncmp(test.id, path, length) == 0 &&
				(!test.id[length] || strncmp(test.id + length, "::", 2) == 0));
	g_array_append_val(map->tests, test);
}

static void unpack_ids(Reader *reader, GPtrArray *ids)
{
	tia_unpack_record(&reader->in);
	for (guint index = 0; reader->in.remaining && !reader->in.failed;) {
		index = unpack_step(reader, index, reader->map->tests->len);
		if (!reader->in.failed)
			g_ptr_array_add(ids, (char *)tia_map_test(reader->map, index)->id);
	}
}

static void unpack_red(Reader *reader)
{
	TiaRedRun like = {.kind = tia_unpack_below(&reader->in, TIA_N_RED_KINDS)};
	like.time = unpack_time(reader);
	tia_unpack_digests(&reader->in, &like.options, 1);
	like.needs_options = tia_unpack_number(&reader->in) != 0;
	TiaRedRun *red = tia_map_add_red(reader->map, &like);
	unpack_ids(reader, red->tests);
	unpack_ids(reader, red->failed);
}

static void unpack_map(Reader *reader)
{
	TiaUnpacker *in = &reader->in;
	TiaMap *map = reader->map;
	tia_unpack_record(in);
	guint n_files = tia_unpack_below(in, in->length);
	guint n_facts = tia_unpack_below(in, in->length);
	reader->n_sets = tia_unpack_below(in, in->length);
	guint n_tests = tia_unpack_below(in, in->length);
	map->session = tia_unpack_below(in, reader->n_sets);
	guint64 flags = tia_unpack_number(in);
	map->awaits_discovery = (flags & TIA_MAP_AWAITS_DISCOVERY) != 0;
	map->is_outdated = (flags & TIA_MAP_IS_OUTDATED) != 0;
	map->full_run_time = unpack_time(reader);
	guint n_reds = in->remaining ? tia_unpack_below(in, MAX_REDS) : 0;
	map->green_time = in->remaining ? unpack_time(reader) : 0;
	map->set_ups = in->remaining ? tia_unpack_below(in, reader->n_sets) : TIA_EMPTY_SET;
	unpack_strings(reader, map->test_patterns);
	unpack_strings(reader, map->imported);
	for (guint i = 0; i < n_files && tia_unpack_record(in); i++)
		unpack_file(reader);
	for (guint i = 0; i < n_facts && tia_unpack_record(in); i++)
		unpack_fact(reader);
	g_autoptr(GByteArray) depths = g_byte_array_append(g_byte_array_new(), &(guint8){0}, 1);
	for (guint i = 1; i < reader->n_sets && tia_unpack_record(in); i++)
		unpack_set(reader, depths);
	for (guint i = 0; i < n_tests && tia_unpack_record(in); i++)
		unpack_test(reader);
	for (guint i = 0; i < n_reds && tia_unpack_record(in); i++)
		unpack_red(reader);
	if (flags & TIA_MAP_HAS_COVERAGE)
		tia_traces_unpack(in, map, reader->is_local);
	map->awaits_survey = (flags & TIA_MAP_AWAITS_SURVEY) != 0;
	if (flags & TIA_MAP_HAS_SLOTS && tia_unpack_record(in)) {
		map->slots_key_id = tia_unpack_below(in, G_MAXUINT);
		/* The slots take up the rest. Few plans need them, so they are decoded later. */
		map->slots = g_bytes_new(in->data + in->offset, in->length - in->offset);
		in->offset = in->length;
	}
}

/*
 * In format 1, a pass may be a skip for want of a service, or stand for content that never ran, and
 * nothing says which facts and ids are private. Tests, outcomes, durations and the code that ran
 * stay.
 */
static TiaMap *upgrade(TiaMap *map)
{
	for (guint i = 0; i < map->facts->len; i++)
		tia_map_fact(map, i)->key = NULL;
	for (guint i = 0; i < map->tests->len; i++)
		if (strchr(tia_map_test(map, i)->id, '['))
			tia_map_test(map, i)->flags |= TIA_TEST_PRIVATE_ID;
	map->session = TIA_EMPTY_SET;
	map->is_outdated = TRUE;
	return tia_map_rebuild(map);
}

TiaMap *tia_map_decode(GBytes *bytes, gboolean is_local, GError **error)
{
	g_autoptr(TiaMap) map = tia_map_new();
	g_autoptr(GBytes) body = tia_envelope_open(bytes, &map->tree, error);
	if (!body)
		return NULL;
	gsize length = g_bytes_get_size(body);
	g_autoptr(GString) scratch = g_string_new(NULL);
	Reader reader = {.map = map,
			 .is_local = is_local,
			 .is_old = tia_envelope_is_old(bytes),
			 .text_budget = MIN(length * MAX_TEXT_GROWTH, TIA_MAP_MAX_BYTES),
			 .scratch = scratch};
	tia_unpacker_init(&reader.in, g_bytes_get_data(body, NULL), length, map->strings);
	unpack_map(&reader);
	if (tia_unpacker_finish(&reader.in))
		return reader.is_old ? upgrade(map) : g_steal_pointer(&map);
	g_set_error(error, TIA_ERROR, TIA_ERROR_DAMAGED, "is damaged: its content is malformed");
	return NULL;
}
