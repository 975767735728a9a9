/* Properties of random maps. GLib's --seed repeats a run, and -m thorough makes it longer. */

#include "base/path.h"
#include "map/codec.h"
#include "map/merge.h"

#define ROUNDS (g_test_thorough() ? 20000 : 500)

static const char *const names[] = {"f", "test_a", "test_ab", "Kind", "é", "a b", ""};
static const char *const parameters[] = {"", "[1]", "[1-2]", "[::]", "[\x1b é]"};

#define PICK(chance, array) (array)[below(chance, G_N_ELEMENTS(array))]

static guint below(GRand *chance, guint limit)
{
	return g_rand_int_range(chance, 0, (gint32)limit);
}

static TiaDigest random_digest(GRand *chance)
{
	return below(chance, 4) ? (TiaDigest)g_rand_int(chance) << 16 | 3 : below(chance, 3);
}

/* A fact's value follows from its key, as it does within one environment. */
static TiaSetId random_set(TiaMap *map, GRand *chance, guint depth)
{
	g_autoptr(GArray) deps = g_array_new(FALSE, FALSE, sizeof(TiaDep));
	for (guint count = below(chance, 6); count; count--) {
		guint form = below(chance, depth ? 3 : 2);
		guint number = below(chance, 40);
		g_autofree char *key = g_strdup_printf("data/%u", number);
		TiaDep dep =
			form == 2 ? tia_dep(TIA_DEP_SET, random_set(map, chance, depth - 1))
			: form && map->units->len
				? tia_dep(TIA_DEP_UNIT, below(chance, map->units->len))
				: tia_map_add_fact(map, number % TIA_N_FACT_KINDS, key, number % 7);
		g_array_append_val(deps, dep);
	}
	return tia_map_add_set(map, deps);
}

static void add_files(TiaMap *map, GRand *content)
{
	for (guint i = 0, count = 1 + below(content, 6); i < count; i++) {
		g_autofree char *path =
			g_strdup_printf("dir %u/%s%u.py", i / 2, i % 2 ? "é" : "a", i);
		guint units = below(content, 8);
		tia_map_add_file(map, path, random_digest(content),
				 TIA_FILE_LISTED | TIA_FILE_TESTS | (units ? TIA_FILE_LOADED : 0));
		for (guint unit = 0; unit < units; unit++) {
			TiaShape shape = {.name = PICK(content, names), .parent = TIA_NO_UNIT};
			shape.kind = below(content, TIA_UNIT_OPAQUE + 1);
			shape.flags = below(content, 256);
			if (unit && below(content, 2))
				shape.parent = below(content, unit);
			for (int part = 0; part < TIA_N_PRINTS; part++)
				shape.prints[part] = random_digest(content);
			tia_map_add_unit(map, &shape);
		}
	}
}

/* Two runs of one test see the same, and differ in the result or in not having one. */
static void add_tests(TiaMap *map, guint file, GRand *content, GRand *run)
{
	gboolean is_partial = below(run, 2);
	tia_map_file(map, file)->flags |= is_partial ? TIA_FILE_UNCOLLECTED : 0;
	for (guint i = 0; i < G_N_ELEMENTS(names) * G_N_ELEMENTS(parameters); i++) {
		g_autoptr(GRand) own = g_rand_new_with_seed(g_rand_int(content));
		if (below(own, 6) || (is_partial && below(run, 2)))
			continue;
		g_autofree char *id = g_strconcat(tia_map_file(map, file)->path,
						  "::", names[i / G_N_ELEMENTS(parameters)],
						  parameters[i % G_N_ELEMENTS(parameters)], NULL);
		TiaTest *test = tia_map_add_test(map, id, file, below(run, TIA_N_TEST_STATUSES));
		test->is_unstable = !below(run, 8);
		test->micros = below(own, 1000000) * TIA_MAP_MICROS_PER_TICK;
		test->deps = random_set(map, own, 3);
		test->reason = test->status == TIA_TEST_PENDING ? PICK(own, names) : "";
	}
}

/* Maps with one `seed` describe the same files, as different runs have seen them. */
static TiaMap *random_map(guint32 seed)
{
	g_autoptr(GRand) content = g_rand_new_with_seed(seed);
	g_autoptr(GRand) run = g_rand_new_with_seed(g_test_rand_int());
	TiaMap *map = tia_map_new();
	add_files(map, content);
	for (guint i = 0; i < map->units->len; i++) {
		tia_map_unit(map, i)->context = random_set(map, run, 1);
		tia_map_unit(map, i)->fills = random_set(map, run, 0);
	}
	for (guint i = 0; i < map->files->len; i++) {
		tia_map_file(map, i)->collection = random_set(map, run, 1);
		add_tests(map, i, content, run);
	}
	map->session = random_set(map, run, 2);
	map->awaits_discovery = below(run, 2);
	map->full_run_time = g_rand_int(run);
	g_ptr_array_add(map->test_patterns, (char *)PICK(run, names));
	g_ptr_array_add(map->imported, (char *)PICK(run, names));
	return map;
}

static char *join_sorted(GPtrArray *texts, const char *separator)
{
	g_ptr_array_sort(texts, tia_compare_strings);
	g_autoptr(GString) joined = g_string_new(NULL);
	for (guint i = 0; i < texts->len; i++)
		g_string_append(g_string_append(joined, texts->pdata[i]), separator);
	return g_strdup(joined->str);
}

/* Ends the line with what the sets hold, however they are numbered and nested. */
static void add_line(GPtrArray *lines, char *start, const TiaMap *map, TiaSetId set)
{
	g_autoptr(GArray) deps = tia_map_expand(map, set);
	g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < deps->len; i++) {
		TiaDep dep = g_array_index(deps, TiaDep, i);
		const TiaFact *fact = tia_dep_kind(dep) == TIA_DEP_FACT
					      ? tia_map_fact(map, tia_dep_index(dep))
					      : NULL;
		g_ptr_array_add(members, fact ? g_strdup_printf("%d:%s=%u", fact->kind, fact->key,
								(guint)fact->value)
					      : g_strdup_printf("%u", tia_dep_index(dep)));
	}
	g_autofree char *listing = join_sorted(members, " ");
	g_ptr_array_add(lines, g_strconcat(start, ": ", listing, NULL));
	g_free(start);
}

static void describe_unit(GPtrArray *lines, const TiaMap *map, guint index)
{
	const TiaMapUnit *unit = tia_map_unit(map, index);
	const TiaShape *shape = &unit->shape;
	g_autofree char *prints =
		g_base64_encode((const guchar *)shape->prints, sizeof shape->prints);
	add_line(lines,
		 g_strdup_printf("unit %u %u %d %u %u %s %s", index, unit->file, shape->kind,
				 shape->flags, shape->parent, shape->name, prints),
		 map, unit->context);
	add_line(lines, g_strdup_printf("fills %u", index), map, unit->fills);
}

static char *describe(const TiaMap *map)
{
	g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *patterns = join_sorted(map->test_patterns, ",");
	g_autofree char *imported = join_sorted(map->imported, ",");
	add_line(lines,
		 g_strdup_printf("session %d %u %s %s", map->awaits_discovery,
				 (guint)map->full_run_time, patterns, imported),
		 map, map->session);
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		add_line(lines,
			 g_strdup_printf("file %s %" G_GUINT64_FORMAT " %u", file->path,
					 file->digest, file->flags),
			 map, file->collection);
	}
	for (guint i = 0; i < map->units->len; i++)
		describe_unit(lines, map, i);
	for (guint i = 0; i < map->tests->len; i++) {
		const TiaTest *test = tia_map_test(map, i);
		add_line(lines,
			 g_strdup_printf("test %s %u %d %d %u %s", test->id, test->file,
					 test->status, test->is_unstable, test->micros,
					 test->reason),
			 map, test->deps);
	}
	return join_sorted(lines, "\n");
}

static void assert_same(const TiaMap *a, const TiaMap *b)
{
	g_autofree char *first = describe(a);
	g_autofree char *second = describe(b);
	g_assert_cmpstr(first, ==, second);
}

static void encoding_round_trips(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		g_autoptr(TiaMap) map = random_map(g_test_rand_int());
		g_autoptr(GBytes) note = tia_map_encode(map);
		g_autoptr(TiaMap) read = tia_map_decode(note, FALSE, NULL);
		g_assert_nonnull(read);
		assert_same(map, read);
	}
}

static void merging_is_commutative(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		guint32 seed = g_test_rand_int();
		g_autoptr(TiaMap) a = random_map(seed);
		g_autoptr(TiaMap) b = random_map(seed);
		g_assert_true(tia_map_agree(a, b));
		g_autoptr(TiaMap) one_way = tia_map_merge(a, b, TIA_MERGE_PEERS);
		g_autoptr(TiaMap) other_way = tia_map_merge(b, a, TIA_MERGE_PEERS);
		assert_same(one_way, other_way);
	}
}

static void merging_is_idempotent(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		guint32 seed = g_test_rand_int();
		g_autoptr(TiaMap) a = random_map(seed);
		g_autoptr(TiaMap) b = random_map(seed);
		g_autoptr(TiaMap) doubled = tia_map_merge(a, a, TIA_MERGE_PEERS);
		assert_same(a, doubled);
		g_autoptr(TiaMap) once = tia_map_merge(a, b, TIA_MERGE_PEERS);
		g_autoptr(TiaMap) twice = tia_map_merge(once, b, TIA_MERGE_PEERS);
		assert_same(once, twice);
	}
}

static TiaTestStatus status_in(const TiaMap *map, const char *id)
{
	for (guint i = 0; i < map->tests->len; i++)
		if (g_str_equal(tia_map_test(map, i)->id, id))
			return tia_map_test(map, i)->status;
	return TIA_TEST_PENDING;
}

static void merging_keeps_each_failure(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		guint32 seed = g_test_rand_int();
		g_autoptr(TiaMap) a = random_map(seed);
		g_autoptr(TiaMap) b = random_map(seed);
		g_autoptr(TiaMap) merged = tia_map_merge(a, b, TIA_MERGE_PEERS);
		for (guint i = 0; i < b->tests->len; i++)
			if (tia_map_test(b, i)->status == TIA_TEST_FAILED)
				g_assert_cmpint(status_in(merged, tia_map_test(b, i)->id), ==,
						TIA_TEST_FAILED);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/encoding/round-trips", encoding_round_trips);
	g_test_add_func("/merging/is-commutative", merging_is_commutative);
	g_test_add_func("/merging/is-idempotent", merging_is_idempotent);
	g_test_add_func("/merging/keeps-each-failure", merging_keeps_each_failure);
	return g_test_run();
}
