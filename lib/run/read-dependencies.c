#include "run/read-dependencies.h"

#include "inputs/container.h"
#include "run/read-cython.h"

#include <string.h>

#define NOTHING tia_dep(TIA_DEP_SET, TIA_EMPTY_SET)

static const char *const fact_names[TIA_N_FACT_KINDS] = {
	[TIA_FACT_READ] = "read",	  [TIA_FACT_PROBE] = "probe",
	[TIA_FACT_LIST] = "list",	  [TIA_FACT_MODULE] = "module",
	[TIA_FACT_VARIABLE] = "variable", [TIA_FACT_PACKAGE] = "package",
	[TIA_FACT_IMPORTS] = "imports",	  [TIA_FACT_HOLDS] = "holds",
	[TIA_FACT_RUNS] = "runs",	  [TIA_FACT_FIXTURE] = "fixture",
	[TIA_FACT_MARKER] = "marker",	  [TIA_FACT_MENTION] = "mention",
	[TIA_FACT_LIBRARY] = "library",	  [TIA_FACT_OPAQUE] = "opaque",
	[TIA_FACT_TOUCHES] = "touches",	  [TIA_FACT_SEARCHES] = "searches",
	[TIA_FACT_UNSEEN] = "unseen",	  [TIA_FACT_CHECKOUT] = "checkout",
	[TIA_FACT_CLASS] = "class",	  [TIA_FACT_LOOKUP] = "lookup",
	[TIA_FACT_RAN] = "ran",		  [TIA_FACT_NAMED] = "named",
	[TIA_FACT_LATE] = "late",	  [TIA_FACT_OPTIONS] = "options",
	[TIA_FACT_ENTRY] = "entry",	  [TIA_FACT_QUESTION] = "question",
};

static gboolean holds_line(const TiaUnit *unit, guint line)
{
	return unit->first_line <= line && line <= unit->last_line;
}

/* The outline of a file that has units in the map, and the index of its first. */
static const TiaOutline *outline_of(TiaReading *reading, const char *path, guint *first)
{
	guint file = tia_map_find_file(reading->map, path);
	if (file == TIA_NO_FILE || !tia_map_file(reading->map, file)->n_units)
		return NULL;
	*first = tia_map_file(reading->map, file)->first_unit;
	return tia_snapshot_outline(reading->snapshot, path);
}

/* Units that hold a line and have no part that does. Several can share a line. */
static GArray *innermost(TiaReading *reading, const char *path, guint line,
			 gboolean enters_functions)
{
	GArray *found = g_array_new(FALSE, FALSE, sizeof(guint));
	guint first = 0;
	const TiaOutline *outline = outline_of(reading, path, &first);
	for (guint i = 0; outline && i < outline->n_units; i++) {
		const TiaUnit *unit = &outline->units[i];
		if (!holds_line(unit, line) ||
		    (unit->shape.kind == TIA_UNIT_INNER && !enters_functions))
			continue;
		/*
		 * The header of an inner function runs with the function around it, and that of a
		 * class likewise.
		 */
		gboolean is_shared =
			unit->shape.kind == TIA_UNIT_INNER
				? line <= unit->body_line
				: unit->shape.parent != TIA_NO_UNIT &&
					  outline->units[unit->shape.parent].first_line == line;
		if (!is_shared && found->len &&
		    g_array_index(found, guint, found->len - 1) == first + unit->shape.parent &&
		    unit->shape.parent != TIA_NO_UNIT)
			g_array_set_size(found, found->len - 1);
		guint index = first + i;
		g_array_append_val(found, index);
	}
	return found;
}

GArray *tia_units_of_statement(TiaReading *reading, const char *path, guint line)
{
	return innermost(reading, path, line, FALSE);
}

GArray *tia_units_of_code(TiaReading *reading, const TiaSighting *sighting)
{
	guint first = 0;
	const TiaOutline *outline = g_str_equal(sighting->kind, "function")
					    ? outline_of(reading, sighting->key, &first)
					    : NULL;
	for (guint i = 0; outline && i < outline->n_units; i++) {
		const TiaUnit *unit = &outline->units[i];
		if (unit->first_line == sighting->line &&
		    (unit->shape.kind == TIA_UNIT_FUNCTION || unit->shape.kind == TIA_UNIT_INNER)) {
			guint index = first + i;
			return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(guint)), &index,
						   1);
		}
	}
	return innermost(reading, sighting->key, sighting->line, TRUE);
}

static TiaDep resolve_code(TiaReading *reading, const TiaSighting *sighting)
{
	g_autoptr(GArray) units = tia_units_of_code(reading, sighting);
	/* Code that matches no unit depends on its whole file. */
	if (!units->len)
		return tia_read_fact(reading, TIA_FACT_READ, sighting->key);
	g_autoptr(GArray) deps = g_array_copy(units);
	TiaDep *own = (TiaDep *)deps->data;
	for (guint i = 0; i < deps->len; i++)
		own[i] = tia_dep(TIA_DEP_UNIT, own[i]);
	tia_read_cython_uses(reading, units, deps);
	return deps->len == 1 ? *own : tia_dep(TIA_DEP_SET, tia_map_add_set(reading->map, deps));
}

/* A child's key is its log and its program's name. */
static const char *command_of(const TiaSighting *child)
{
	const char *space = strchr(child->key, ' ');
	return space ? space + 1 : child->key;
}

static TiaDep resolve(TiaReading *reading, const TiaLog *log, const TiaSighting *sighting);

/* Fixtures and children can nest without limit, and sets cannot. */
static void flatten(TiaReading *reading, const TiaLog *log, const TiaSighting *sighting,
		    GHashTable *seen, GArray *deps)
{
	if (!sighting || !g_hash_table_add(seen, (gpointer)sighting))
		return;
	const TiaLog *child = tia_log_of_child(reading->logs, sighting);
	if (child) {
		GHashTableIter each;
		g_hash_table_iter_init(&each, child->sightings);
		for (gpointer inner; g_hash_table_iter_next(&each, NULL, &inner);)
			flatten(reading, child, inner, seen, deps);
	} else if (sighting->members) {
		for (gsize i = 0; i < json_array_size(sighting->members); i++)
			flatten(reading, log,
				g_hash_table_lookup(
					log->sightings,
					GUINT_TO_POINTER(tia_record_number(sighting->members, i))),
				seen, deps);
	} else {
		TiaDep dep = resolve(reading, log, sighting);
		g_array_append_val(deps, dep);
	}
}

static TiaDep resolve_unfollowed(TiaReading *reading, const char *command)
{
	g_autofree char *program = g_strndup(command, strcspn(command, " "));
	const char *const *harmless =
		tia_config_get_all(reading->snapshot->project->repo->config, "tia.harmless");
	/* ctypes and others ask ldconfig where a library is, and Debian links it statically. */
	if (g_str_equal(program, "ldconfig") || g_strv_contains(harmless, program))
		return NOTHING;
	/* An argument may be a secret, or a path that differs with each run. */
	g_autofree char *text = g_strdup_printf("the child process '%s'", program);
	return tia_read_fact(reading, TIA_FACT_OPAQUE, text);
}

/* What is named like a tool's bookkeeping is data all the same, if git lists it. */
static TiaDep resolve_if_listed(TiaReading *reading, const char *path)
{
	if (tia_tree_find(reading->snapshot->tree, path))
		return tia_read_fact(reading, TIA_FACT_READ, path);
	return tia_tree_has_dir(reading->snapshot->tree, path)
		       ? tia_read_fact(reading, TIA_FACT_LIST, path)
		       : NOTHING;
}

static TiaDep resolve_line(TiaReading *reading, const TiaSighting *sighting)
{
	if (!tia_tree_find(reading->snapshot->tree, sighting->key))
		return tia_read_fact(reading, TIA_FACT_READ, sighting->key);
	g_autofree char *key = g_strdup_printf("%s:%u", sighting->key, sighting->line);
	return tia_read_fact(reading, TIA_FACT_LINE, key);
}

/*
 * The recorder saw nothing, so tests get two facts: one that never holds, and one that selects them
 * on any change even if the environment is ignored.
 */
TiaDep tia_read_blindness(TiaReading *reading)
{
	const TiaDep both[] = {
		tia_map_add_fact(reading->map, TIA_FACT_PYTHON, TIA_BLIND_RECORDER,
				 TIA_DIGEST_UNKNOWN),
		tia_read_fact(reading, TIA_FACT_OPAQUE, "what the recorder did not see")};
	g_autoptr(GArray) deps = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(TiaDep)),
						     both, G_N_ELEMENTS(both));
	return tia_dep(TIA_DEP_SET, tia_map_add_set(reading->map, deps));
}

static TiaDep resolve_inode(TiaReading *reading, const char *noted)
{
	TiaSnapshot *snapshot = reading->snapshot;
	const json_t *python =
		tia_snapshot_interpreter(snapshot) ? snapshot->interpreter->answer : NULL;
	return tia_container_shares_file(snapshot->project, python, noted)
		       ? NOTHING
		       : tia_read_blindness(reading);
}

/* Its key starts with a digest, which is "0" if it has none. */
static TiaDep resolve_with_value(TiaReading *reading, TiaFactKind kind, const char *key)
{
	g_auto(GStrv) parts = g_strsplit(key, " ", 2);
	if (!parts[0] || !parts[1])
		return tia_read_fact(reading, TIA_FACT_OPAQUE, "a database");
	return tia_map_add_fact(reading->map, kind, parts[1],
				g_str_equal(parts[0], "0") ? TIA_DIGEST_ABSENT
							   : tia_digest_string(parts[0]));
}

static TiaDep resolve_afresh(TiaReading *reading, const TiaLog *log, const TiaSighting *sighting)
{
	if (g_str_equal(sighting->kind, "function") || g_str_equal(sighting->kind, "lambda"))
		return resolve_code(reading, sighting);
	if (g_str_equal(sighting->kind, "cython"))
		return tia_read_cython_function(reading, sighting);
	if (g_str_equal(sighting->kind, "extension"))
		return tia_read_cython_extension(reading, sighting);
	if (sighting->members || tia_log_of_child(reading->logs, sighting)) {
		g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
		g_autoptr(GArray) deps = g_array_new(FALSE, FALSE, sizeof(TiaDep));
		flatten(reading, log, sighting, seen, deps);
		return tia_dep(TIA_DEP_SET, tia_map_add_set(reading->map, deps));
	}
	if (g_str_equal(sighting->kind, "child"))
		return resolve_unfollowed(reading, command_of(sighting));
	if (g_str_equal(sighting->kind, "line"))
		return resolve_line(reading, sighting);
	if (g_str_equal(sighting->kind, "computed")) {
		g_autofree char *key = g_strconcat(":", sighting->key, NULL);
		return tia_read_fact(reading, TIA_FACT_LOOKUP, key);
	}
	if (g_str_equal(sighting->kind, "supplied"))
		return tia_map_copy_fact(reading->map, &(TiaFact){.kind = TIA_FACT_FIXTURE,
								  .key = sighting->key,
								  .flags = TIA_FACT_SHOWN});
	if (g_str_equal(sighting->kind, "set-up"))
		return tia_map_add_fact(reading->map, TIA_FACT_SET_UP, sighting->key,
					TIA_DIGEST_PRESENT);
	if (g_str_equal(sighting->kind, "table"))
		return resolve_with_value(reading, TIA_FACT_TABLE, sighting->key);
	if (g_str_equal(sighting->kind, "rows"))
		return resolve_with_value(reading, TIA_FACT_ROWS, sighting->key);
	if (g_str_equal(sighting->kind, "blind"))
		return tia_read_blindness(reading);
	if (g_str_equal(sighting->kind, "inode"))
		return resolve_inode(reading, sighting->key);
	if (g_str_equal(sighting->kind, "listed"))
		return resolve_if_listed(reading, sighting->key);
	for (TiaFactKind kind = 0; kind < TIA_N_FACT_KINDS; kind++)
		if (g_strcmp0(fact_names[kind], sighting->kind) == 0)
			return tia_read_fact(reading, kind, sighting->key);
	return tia_read_fact(reading, TIA_FACT_OPAQUE, "something that the recorder lost track of");
}

static TiaDep resolve(TiaReading *reading, const TiaLog *log, const TiaSighting *sighting)
{
	static const TiaSighting lost = {"", "", 0, NULL};
	sighting = sighting ? sighting : &lost;
	gpointer known;
	if (g_hash_table_lookup_extended(reading->resolved, sighting, NULL, &known))
		return GPOINTER_TO_UINT(known);
	TiaDep dep = resolve_afresh(reading, log, sighting);
	g_hash_table_insert(reading->resolved, (gpointer)sighting, GUINT_TO_POINTER(dep));
	return dep;
}

TiaSetId tia_read_set(TiaReading *reading, const json_t *numbers)
{
	const TiaLog *log = reading->log;
	g_autoptr(GArray) deps =
		g_array_sized_new(FALSE, FALSE, sizeof(TiaDep), json_array_size(numbers));
	for (gsize i = 0; i < json_array_size(numbers); i++) {
		TiaDep dep = resolve(
			reading, log,
			g_hash_table_lookup(log->sightings,
					    GUINT_TO_POINTER(tia_record_number(numbers, i))));
		g_array_append_val(deps, dep);
	}
	return tia_map_add_set(reading->map, deps);
}
