#include "map/codec.h"

#include "map/envelope.h"
#include "map/trace-codec.h"
#include "source/pack.h"

#include <string.h>

#define UNITS_TRIED 256U

static gsize count_shared(const char *text, const char *previous)
{
	gsize shared = 0;
	while (text[shared] && text[shared] == previous[shared])
		shared++;
	return shared;
}

/* Names and paths start much as the one before does. Takes two values. */
static void pack_after(TiaPacker *packer, const char *text, const char *previous)
{
	gsize shared = count_shared(text, previous);
	tia_pack_number(packer, shared);
	tia_pack_text(packer, text + shared);
}

/* Twice the rise, or twice the fall less one. */
static void pack_step(TiaPacker *packer, guint from, guint to)
{
	tia_pack_number(packer, to >= from ? 2 * (to - from) : 2 * (from - to) - 1);
}

static void pack_strings(TiaPacker *packer, const GPtrArray *strings)
{
	tia_pack_record(packer, strings->len);
	for (guint i = 0; i < strings->len; i++)
		tia_pack_text(packer, strings->pdata[i]);
}

static void pack_unit(TiaPacker *packer, const TiaMapUnit *unit, guint index)
{
	TiaSetId sets[] = {unit->context, unit->fills};
	guint count = G_N_ELEMENTS(sets);
	while (count && !sets[count - 1])
		count--;
	tia_pack_record(packer, TIA_SHAPE_VALUES + 2 + count);
	tia_pack_shape(packer, &unit->shape, index);
	pack_after(packer, unit->shape.name, index ? unit[-1].shape.name : "");
	for (guint i = 0; i < count; i++)
		tia_pack_number(packer, sets[i]);
}

static void pack_file(TiaPacker *packer, const TiaMap *map, guint index)
{
	const TiaFile *file = tia_map_file(map, index);
	gboolean is_plain = !file->n_units && !file->collection && !*file->module;
	tia_pack_record(packer, is_plain ? 4 : 7);
	pack_after(packer, file->path, index ? file[-1].path : "");
	tia_pack_digests(packer, &file->digest, 1);
	tia_pack_number(packer, file->flags);
	if (is_plain)
		return;
	tia_pack_text(packer, file->module);
	tia_pack_number(packer, file->collection);
	tia_pack_number(packer, file->n_units);
	for (guint i = 0; i < file->n_units; i++)
		pack_unit(packer, tia_map_unit(map, file->first_unit + i), i);
}

static void pack_fact(TiaPacker *packer, const TiaFact *fact, const char *previous)
{
	guint flags = fact->flags & ~TIA_FACT_WITHHELD;
	guint n_optional = fact->key_id ? 3 : flags ? 2 : fact->value != 0;
	tia_pack_record(packer, 3 + n_optional);
	tia_pack_number(packer, fact->kind);
	pack_after(packer, fact->key, previous);
	if (n_optional > 0)
		tia_pack_digests(packer, &fact->value, 1);
	if (n_optional > 1)
		tia_pack_number(packer, flags);
	if (n_optional > 2)
		tia_pack_number(packer, fact->key_id);
}

/* A set holds units of one file, or facts, or sets. Units count from their file's first. */
static void pack_set(TiaPacker *packer, const TiaMap *map, TiaSetId set)
{
	guint count;
	const TiaDep *deps = tia_map_set(map, set, &count);
	guint holds = tia_dep_kind(*deps) == TIA_DEP_SET;
	guint previous = 0;
	if (tia_dep_kind(*deps) == TIA_DEP_UNIT) {
		guint file = tia_map_unit(map, tia_dep_index(*deps))->file;
		holds = 2 + file;
		previous = tia_map_file(map, file)->first_unit;
	}
	tia_pack_record(packer, 1 + count);
	tia_pack_number(packer, holds);
	for (guint i = 0; i < count; i++) {
		tia_pack_number(packer, tia_dep_index(deps[i]) - previous);
		previous = tia_dep_index(deps[i]);
	}
}

/* Tests come mostly in the order of their file, so the search goes on from *unit. */
static gboolean find_unit(const TiaMap *map, const TiaTest *test, gsize shared, guint *unit,
			  gsize *length)
{
	const TiaFile *file = tia_map_file(map, test->file);
	const char *name = test->id + strlen(file->path);
	if (!g_str_has_prefix(name, "::"))
		return FALSE;
	name += 2;
	gsize name_length = strcspn(name, ":[");
	*length = name + name_length - test->id;
	for (guint tried = 0; *length > shared && tried < MIN(file->n_units, UNITS_TRIED);
	     tried++) {
		*unit = (*unit + 1) % file->n_units;
		const char *candidate = tia_map_unit(map, file->first_unit + *unit)->shape.name;
		if (strncmp(candidate, name, name_length) == 0 && !candidate[name_length])
			return TRUE;
	}
	return FALSE;
}

/* An id starts as the one before does (an even number), or with the name of a unit (an odd one). */
static void pack_id(TiaPacker *packer, const TiaMap *map, guint index, guint *unit)
{
	const TiaTest *test = tia_map_test(map, index);
	gsize shared = count_shared(test->id, index ? test[-1].id : "");
	gsize length;
	if (!index || test[-1].file != test->file)
		*unit = G_MAXUINT;
	gboolean is_named = find_unit(map, test, shared, unit, &length);
	tia_pack_number(packer, is_named ? 2 * (guint64)*unit + 1 : 2 * shared);
	tia_pack_text(packer, test->id + (is_named ? length : shared));
}

static void pack_test(TiaPacker *packer, const TiaMap *map, guint index, guint *unit)
{
	const TiaTest *test = tia_map_test(map, index);
	tia_pack_record(packer, test->excuse ? 9 : *test->reason ? 8 : 6);
	tia_pack_number(packer, test->file);
	pack_id(packer, map, index, unit);
	tia_pack_number(packer, test->status + TIA_N_TEST_STATUSES * (2 * test->flags +
								      (test->is_unstable != 0)));
	tia_pack_number(packer, ((guint64)test->micros + TIA_MAP_MICROS_PER_TICK - 1) /
					TIA_MAP_MICROS_PER_TICK);
	pack_step(packer, index ? test[-1].deps : TIA_EMPTY_SET, test->deps);
	if (*test->reason || test->excuse)
		pack_after(packer, test->reason, index ? test[-1].reason : "");
	if (test->excuse)
		tia_pack_number(packer, test->excuse);
}

/* Tests mostly run in the map's order, so each is a step from the one before. */
static void pack_ids(TiaPacker *packer, const TiaMap *map, GHashTable *tests, const GPtrArray *ids)
{
	g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(guint));
	for (guint i = 0; i < ids->len; i++) {
		const TiaTest *test = g_hash_table_lookup(tests, ids->pdata[i]);
		if (test)
			g_array_append_vals(indices, &(guint){test - tia_map_test(map, 0)}, 1);
	}
	tia_pack_record(packer, indices->len);
	for (guint i = 0, before = 0; i < indices->len; before = g_array_index(indices, guint, i++))
		pack_step(packer, before, g_array_index(indices, guint, i));
}

static void pack_reds(TiaPacker *packer, const TiaMap *map)
{
	g_autoptr(GHashTable) tests = map->reds->len ? tia_map_tests_by_id(map) : NULL;
	for (guint i = 0; i < map->reds->len; i++) {
		const TiaRedRun *red = tia_map_red(map, i);
		tia_pack_record(packer, 4);
		tia_pack_number(packer, red->kind);
		tia_pack_number(packer, red->time);
		tia_pack_digests(packer, &red->options, 1);
		tia_pack_number(packer, red->needs_options);
		pack_ids(packer, map, tests, red->tests);
		pack_ids(packer, map, tests, red->failed);
	}
}

GBytes *tia_map_encode(const TiaMap *map)
{
	TiaPacker packer;
	tia_packer_init(&packer);
	guint flags = (map->awaits_discovery ? TIA_MAP_AWAITS_DISCOVERY : 0) |
		      (map->is_outdated ? TIA_MAP_IS_OUTDATED : 0) |
		      (map->awaits_survey ? TIA_MAP_AWAITS_SURVEY : 0) |
		      (map->slots ? TIA_MAP_HAS_SLOTS : 0) |
		      (map->measured.tool || map->measured.is_default ? TIA_MAP_HAS_COVERAGE : 0);
	const guint64 header[] = {map->files->len,    map->facts->len, tia_map_count_sets(map),
				  map->tests->len,    map->session,    flags,
				  map->full_run_time, map->reds->len,  map->green_time,
				  map->set_ups};
	tia_pack_record(&packer, G_N_ELEMENTS(header));
	for (gsize i = 0; i < G_N_ELEMENTS(header); i++)
		tia_pack_number(&packer, header[i]);
	pack_strings(&packer, map->test_patterns);
	pack_strings(&packer, map->imported);
	for (guint i = 0; i < map->files->len; i++)
		pack_file(&packer, map, i);
	for (guint i = 0; i < map->facts->len; i++)
		pack_fact(&packer, tia_map_fact(map, i), i ? tia_map_fact(map, i - 1)->key : "");
	for (TiaSetId set = 1; set < tia_map_count_sets(map); set++)
		pack_set(&packer, map, set);
	for (guint i = 0, unit = 0; i < map->tests->len; i++)
		pack_test(&packer, map, i, &unit);
	pack_reds(&packer, map);
	if (flags & TIA_MAP_HAS_COVERAGE)
		tia_traces_pack(&packer, map);
	if (map->slots) {
		tia_pack_record(&packer, 1);
		tia_pack_number(&packer, map->slots_key_id);
		g_byte_array_append(packer.bytes, g_bytes_get_data(map->slots, NULL),
				    g_bytes_get_size(map->slots));
	}
	g_autoptr(GBytes) body = tia_packer_finish(&packer);
	return tia_envelope_seal(body, map->tree);
}
