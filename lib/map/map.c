#include "map/map.h"

#include <string.h>

static void red_clear(gpointer data)
{
	TiaRedRun *red = data;
	g_ptr_array_unref(red->tests);
	g_ptr_array_unref(red->failed);
}

TiaMap *tia_map_new(void)
{
	TiaMap *map = g_new0(TiaMap, 1);
	map->files = g_array_new(FALSE, FALSE, sizeof(TiaFile));
	map->units = g_array_new(FALSE, FALSE, sizeof(TiaMapUnit));
	map->facts = g_array_new(FALSE, FALSE, sizeof(TiaFact));
	map->tests = g_array_new(FALSE, FALSE, sizeof(TiaTest));
	map->reds = g_array_new(FALSE, FALSE, sizeof(TiaRedRun));
	g_array_set_clear_func(map->reds, red_clear);
	map->test_patterns = g_ptr_array_new();
	map->imported = g_ptr_array_new();
	map->traces = tia_trace_array_new();
	map->set_starts = g_array_new(FALSE, TRUE, sizeof(guint));
	g_array_set_size(map->set_starts, 2);
	map->set_deps = g_array_sized_new(FALSE, FALSE, sizeof(TiaDep), 1);
	map->strings = g_string_chunk_new(1 << 16);
	return map;
}

void tia_map_free(TiaMap *map)
{
	g_array_unref(map->files);
	g_array_unref(map->units);
	g_array_unref(map->facts);
	g_array_unref(map->tests);
	g_array_unref(map->reds);
	g_ptr_array_unref(map->test_patterns);
	g_ptr_array_unref(map->imported);
	g_ptr_array_unref(map->traces);
	g_array_unref(map->set_starts);
	g_array_unref(map->set_deps);
	g_clear_pointer(&map->set_index, g_hash_table_unref);
	g_clear_pointer(&map->fact_index, g_hash_table_unref);
	g_string_chunk_free(map->strings);
	g_bytes_unref(map->slots);
	g_free(map->tree);
	g_free(map);
}

void tia_map_set_slots(TiaMap *map, GBytes *slots)
{
	GBytes *before = map->slots;
	map->slots = slots ? g_bytes_ref(slots) : NULL;
	g_bytes_unref(before);
	map->slots_key_id = 0;
	map->awaits_survey = FALSE;
}

void tia_map_copy_slots(TiaMap *map, const TiaMap *from)
{
	tia_map_set_slots(map, from->slots);
	map->slots_key_id = from->slots_key_id;
	map->awaits_survey = from->awaits_survey;
}

static int compare_files(gconstpointer a, gconstpointer b)
{
	return strcmp(((const TiaFile *)a)->path, ((const TiaFile *)b)->path);
}

guint tia_map_find_file(const TiaMap *map, const char *path)
{
	guint index;
	return g_array_binary_search(map->files, &(TiaFile){.path = path}, compare_files, &index)
		       ? index
		       : TIA_NO_FILE;
}

guint tia_map_count_results(const TiaMap *map)
{
	guint count = 0;
	for (guint i = 0; i < map->tests->len; i++)
		count += tia_map_test(map, i)->status >= TIA_TEST_PASSED;
	return count;
}

TiaTree *tia_map_tree(const TiaMap *map)
{
	TiaTree *tree = tia_tree_of_commit(NULL, NULL, NULL);
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		TiaTreeEntry entry = {.path = file->path, .digest = file->digest};
		if (file->flags & TIA_FILE_LISTED)
			g_array_append_val(tree->entries, entry);
	}
	return tree;
}

GHashTable *tia_map_tests_by_id(const TiaMap *map)
{
	GHashTable *tests = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < map->tests->len; i++)
		g_hash_table_insert(tests, (char *)tia_map_test(map, i)->id, tia_map_test(map, i));
	return tests;
}

const char *tia_map_keep(TiaMap *map, const char *text)
{
	return *text ? g_string_chunk_insert(map->strings, text) : "";
}

guint tia_map_add_file(TiaMap *map, const char *path, TiaDigest digest, guint flags)
{
	TiaFile file = {.path = tia_map_keep(map, path),
			.module = "",
			.digest = digest,
			.flags = flags,
			.first_unit = map->units->len};
	g_array_append_val(map->files, file);
	return map->files->len - 1;
}

void tia_map_add_unit(TiaMap *map, const TiaShape *shape)
{
	TiaMapUnit unit = {.shape = *shape, .file = map->files->len - 1};
	unit.shape.name = tia_map_keep(map, shape->name);
	g_array_append_val(map->units, unit);
	tia_map_file(map, unit.file)->n_units++;
}

TiaTest *tia_map_add_test(TiaMap *map, const char *id, guint file, TiaTestStatus status)
{
	TiaTest test = {.id = tia_map_keep(map, id), .reason = "", .file = file, .status = status};
	g_array_append_val(map->tests, test);
	return tia_map_test(map, map->tests->len - 1);
}

TiaRedRun *tia_map_add_red(TiaMap *map, const TiaRedRun *like)
{
	TiaRedRun red = *like;
	red.tests = g_ptr_array_new();
	red.failed = g_ptr_array_new();
	g_array_append_val(map->reds, red);
	return tia_map_red(map, map->reds->len - 1);
}

static char *fact_key(const TiaFact *fact)
{
	return g_strdup_printf("%d %" G_GUINT64_FORMAT " %s", fact->kind, fact->value, fact->key);
}

TiaDep tia_map_add_fact(TiaMap *map, TiaFactKind kind, const char *key, TiaDigest value)
{
	if (!map->fact_index) {
		map->fact_index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
		for (guint i = 0; i < map->facts->len; i++)
			g_hash_table_insert(map->fact_index, fact_key(tia_map_fact(map, i)),
					    GUINT_TO_POINTER(tia_dep(TIA_DEP_FACT, i)));
	}
	TiaFact fact = {.kind = kind, .key = key, .value = value};
	g_autofree char *identity = fact_key(&fact);
	TiaDep dep = GPOINTER_TO_UINT(g_hash_table_lookup(map->fact_index, identity));
	if (dep)
		return dep;
	dep = tia_dep(TIA_DEP_FACT, map->facts->len);
	fact.key = tia_map_keep(map, key);
	g_array_append_val(map->facts, fact);
	g_hash_table_insert(map->fact_index, g_steal_pointer(&identity), GUINT_TO_POINTER(dep));
	return dep;
}

TiaDep tia_map_copy_fact(TiaMap *map, const TiaFact *fact)
{
	TiaDep dep = tia_map_add_fact(map, fact->kind, fact->key, fact->value);
	TiaFact *copy = tia_map_fact(map, tia_dep_index(dep));
	copy->flags |= fact->flags;
	copy->key_id = fact->key_id;
	return dep;
}

static GHashTable *set_index(TiaMap *map)
{
	if (map->set_index)
		return map->set_index;
	map->set_index = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
					       (GDestroyNotify)g_bytes_unref, NULL);
	for (TiaSetId set = 1; set < tia_map_count_sets(map); set++) {
		guint count;
		const TiaDep *deps = tia_map_set(map, set, &count);
		g_hash_table_insert(map->set_index, g_bytes_new(deps, count * sizeof(TiaDep)),
				    GUINT_TO_POINTER(set));
	}
	return map->set_index;
}

static TiaSetId intern(TiaMap *map, const TiaDep *deps, guint count)
{
	if (!count)
		return TIA_EMPTY_SET;
	if (count == 1 && tia_dep_kind(*deps) == TIA_DEP_SET)
		return tia_dep_index(*deps);
	g_autoptr(GBytes) key = g_bytes_new(deps, count * sizeof(TiaDep));
	TiaSetId set = GPOINTER_TO_UINT(g_hash_table_lookup(set_index(map), key));
	if (set)
		return set;
	set = tia_map_count_sets(map);
	g_array_append_vals(map->set_deps, deps, count);
	g_array_append_val(map->set_starts, map->set_deps->len);
	g_hash_table_insert(map->set_index, g_steal_pointer(&key), GUINT_TO_POINTER(set));
	return set;
}

static int compare_deps(gconstpointer a, gconstpointer b)
{
	return (*(const TiaDep *)a > *(const TiaDep *)b) -
	       (*(const TiaDep *)a < *(const TiaDep *)b);
}

static void sort_without_repeats(GArray *array)
{
	g_array_sort(array, compare_deps);
	TiaDep *deps = (TiaDep *)array->data;
	guint kept = 0;
	for (guint i = 0; i < array->len; i++)
		if ((!kept || deps[i] != deps[kept - 1]) && deps[i] != tia_dep(TIA_DEP_SET, 0))
			deps[kept++] = deps[i];
	g_array_set_size(array, kept);
}

/* Facts of one kind go together, and those that name something by the start of that name. */
static guint group_of_fact(const TiaFact *fact)
{
	guint hash = fact->kind;
	if (fact->kind != TIA_FACT_CLASS && fact->kind != TIA_FACT_LOOKUP)
		return hash;
	const char *end = fact->key + strcspn(fact->key, ":");
	for (const char *dot = end; dot > fact->key && *end != '.';)
		end = *--dot == '.' ? dot : end;
	for (const char *at = fact->key; at < end; at++)
		hash = hash * 33 + (guchar)*at;
	return hash;
}

typedef struct {
	guint group;
	TiaDep dep;
} Member;

static int compare_members(gconstpointer a, gconstpointer b)
{
	const Member *first = a, *second = b;
	int order = (int)tia_dep_kind(first->dep) - (int)tia_dep_kind(second->dep);
	return order ? order : (first->group > second->group) - (first->group < second->group);
}

/* The units of one file form a group, and each set is one of its own. */
static guint group_of(const TiaMap *map, TiaDep dep)
{
	if (tia_dep_kind(dep) == TIA_DEP_UNIT)
		return tia_map_unit(map, tia_dep_index(dep))->file;
	return tia_dep_kind(dep) == TIA_DEP_FACT
		       ? group_of_fact(tia_map_fact(map, tia_dep_index(dep)))
		       : dep;
}

/* Tests that differ as a whole mostly agree group by group, so each group is stored as one set. */
TiaSetId tia_map_add_set(TiaMap *map, GArray *deps)
{
	sort_without_repeats(deps);
	TiaDep *all = (TiaDep *)deps->data;
	g_autoptr(GArray) sorted = g_array_sized_new(FALSE, FALSE, sizeof(Member), deps->len);
	for (guint i = 0; i < deps->len; i++)
		g_array_append_vals(sorted, &(Member){group_of(map, all[i]), all[i]}, 1);
	g_array_sort(sorted, compare_members);
	const Member *members = (const Member *)sorted->data;
	guint groups = 0;
	for (guint start = 0, end; start < deps->len; start = end) {
		for (end = start;
		     end < deps->len && !compare_members(&members[start], &members[end]); end++)
			all[end] = members[end].dep;
		all[groups++] = tia_dep(TIA_DEP_SET, intern(map, all + start, end - start));
	}
	g_array_set_size(deps, groups);
	sort_without_repeats(deps);
	return intern(map, (TiaDep *)deps->data, deps->len);
}

GArray *tia_map_expand(const TiaMap *map, TiaSetId set)
{
	GArray *found = g_array_new(FALSE, FALSE, sizeof(TiaDep));
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(TiaSetId));
	g_array_append_val(queue, set);
	for (guint next = 0; next < queue->len; next++) {
		guint count;
		const TiaDep *deps = tia_map_set(map, g_array_index(queue, TiaSetId, next), &count);
		for (guint i = 0; i < count; i++) {
			TiaSetId inner = tia_dep_index(deps[i]);
			if (tia_dep_kind(deps[i]) != TIA_DEP_SET)
				g_array_append_val(found, deps[i]);
			else if (g_hash_table_add(seen, GUINT_TO_POINTER(inner)))
				g_array_append_val(queue, inner);
		}
	}
	sort_without_repeats(found);
	return found;
}

gboolean *tia_map_sets_with(const TiaMap *map, gboolean (*is_wanted)(const TiaFact *fact))
{
	gboolean *sets = g_new0(gboolean, tia_map_count_sets(map));
	g_autofree gboolean *facts = g_new(gboolean, map->facts->len + 1);
	for (guint i = 0; i < map->facts->len; i++)
		facts[i] = is_wanted(tia_map_fact(map, i));
	for (TiaSetId set = 1; set < tia_map_count_sets(map); set++) {
		guint count;
		const TiaDep *deps = tia_map_set(map, set, &count);
		for (guint i = 0; i < count && !sets[set]; i++)
			if (tia_dep_kind(deps[i]) != TIA_DEP_UNIT)
				sets[set] = (tia_dep_kind(deps[i]) == TIA_DEP_SET
						     ? sets
						     : facts)[tia_dep_index(deps[i])];
	}
	return sets;
}

GPtrArray *tia_map_facts_of_tests(const TiaMap *map, const gboolean *is_wanted)
{
	g_autofree gboolean *sets = g_new0(gboolean, tia_map_count_sets(map));
	g_autofree gboolean *facts = g_new0(gboolean, map->facts->len + 1);
	for (guint i = 0; i < map->tests->len; i++)
		sets[tia_map_test(map, i)->deps] |= !is_wanted || is_wanted[i];
	/* A set holds only earlier ones. */
	for (TiaSetId set = tia_map_count_sets(map); set-- > 1;) {
		guint count = 0;
		const TiaDep *deps = sets[set] ? tia_map_set(map, set, &count) : NULL;
		for (guint i = 0; i < count && tia_dep_kind(deps[i]) != TIA_DEP_UNIT; i++)
			(tia_dep_kind(deps[i]) == TIA_DEP_SET ? sets
							      : facts)[tia_dep_index(deps[i])] =
				TRUE;
	}
	GPtrArray *found = g_ptr_array_new();
	for (guint i = 0; i < map->facts->len; i++)
		if (facts[i])
			g_ptr_array_add(found, tia_map_fact(map, i));
	return found;
}

GPtrArray *tia_map_facts(const TiaMap *map, TiaSetId set)
{
	GPtrArray *facts = g_ptr_array_new();
	g_autoptr(GArray) deps = tia_map_expand(map, set);
	for (guint i = 0; i < deps->len; i++) {
		TiaDep dep = g_array_index(deps, TiaDep, i);
		if (tia_dep_kind(dep) == TIA_DEP_FACT)
			g_ptr_array_add(facts, tia_map_fact(map, tia_dep_index(dep)));
	}
	return facts;
}

gboolean tia_map_watches(const TiaMap *map, const char *variable)
{
	g_autoptr(GPtrArray) facts = tia_map_facts(map, map->session);
	for (guint i = 0; i < facts->len; i++) {
		const TiaFact *fact = facts->pdata[i];
		if (fact->kind == TIA_FACT_VARIABLE && g_str_equal(fact->key, variable))
			return TRUE;
	}
	return FALSE;
}

TiaSetId tia_map_join(TiaMap *map, TiaSetId a, TiaSetId b)
{
	if (!a || !b || a == b)
		return a ? a : b;
	g_autoptr(GArray) deps = tia_map_expand(map, a);
	g_autoptr(GArray) more = tia_map_expand(map, b);
	g_array_append_vals(deps, more->data, more->len);
	return tia_map_add_set(map, deps);
}
