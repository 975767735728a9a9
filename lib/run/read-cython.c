#include "run/read-cython.h"

#include "base/error.h"
#include "base/time.h"
#include "inputs/cython.h"
#include "select/resolve.h"
#include "static/links.h"

#include <string.h>
#include <sys/stat.h>

static void depend(TiaReading *reading, const char *key, GArray *deps)
{
	TiaDep dep = tia_read_fact(reading, TIA_FACT_CYTHON, key);
	g_array_append_val(deps, dep);
}

static GArray *new_deps(void)
{
	return g_array_new(FALSE, FALSE, sizeof(TiaDep));
}

static TiaDep as_set(TiaReading *reading, GArray *deps)
{
	return tia_dep(TIA_DEP_SET, tia_map_add_set(reading->map, deps));
}

static gboolean names_module(const TiaCython *cython, const TiaOutline *outline, const char *name)
{
	for (guint i = 0; i < outline->n_units; i++) {
		const TiaUsage *head = &outline->units[i].head;
		for (guint each = 0;
		     outline->units[i].shape.kind == TIA_UNIT_IMPORT && each < head->n_refs; each++)
			if (g_strcmp0(head->refs[each].alias, name) == 0 &&
			    tia_cython_has_module(cython, tia_chain_last(head->refs[each].chain)))
				return TRUE;
	}
	return tia_cython_has_module(cython, name);
}

/* An attribute of an extension counts even where it is absent, since it may come. */
static void add_ref(TiaReading *reading, const TiaOutline *outline, const TiaRef *ref, GArray *deps)
{
	const TiaCython *cython = tia_snapshot_cython(reading->snapshot);
	g_auto(GStrv) names = g_strsplit(ref->chain + (*ref->chain == '@'), ".", -1);
	gboolean follows_module = FALSE;
	for (char **name = names; *name; name++) {
		if (follows_module || tia_cython_has_global(cython, *name))
			depend(reading, strchr(*name, '*') ? "*" : *name, deps);
		follows_module = name == names ? names_module(cython, outline, *name)
					       : tia_cython_has_module(cython, *name);
		/* An import's chain may go through a package that is named as its module is. */
		follows_module &= g_strcmp0(name[1], *name) != 0;
	}
	if (follows_module && ref->flags & TIA_REF_VALUE && *ref->chain != '.')
		depend(reading, "*", deps);
}

static void add_usage(TiaReading *reading, guint index, gboolean of_head, GArray *deps)
{
	const TiaFile *file = tia_map_file(reading->map, tia_map_unit(reading->map, index)->file);
	const TiaOutline *outline = tia_snapshot_outline(reading->snapshot, file->path);
	const TiaUnit *unit = &outline->units[index - file->first_unit];
	const TiaUsage *usage = of_head ? &unit->head : &unit->body;
	for (guint i = 0; i < usage->n_refs; i++)
		add_ref(reading, outline, &usage->refs[i], deps);
	if (usage->flags & TIA_USE_UNREADABLE)
		depend(reading, "*", deps);
}

void tia_read_cython_uses(TiaReading *reading, const GArray *units, GArray *deps)
{
	for (guint i = 0; reading->has_cython && i < units->len; i++)
		add_usage(reading, g_array_index(units, guint, i), FALSE, deps);
}

/* The recorder names an extension by two lines: its file, and its .pyx as Cython has it. */
static GPtrArray *find_extensions(const TiaReading *reading)
{
	GPtrArray *extensions = g_ptr_array_new_with_free_func(g_free);
	GHashTableIter logs, sightings;
	g_hash_table_iter_init(&logs, reading->logs);
	for (const TiaLog *log; g_hash_table_iter_next(&logs, NULL, (gpointer *)&log);) {
		g_hash_table_iter_init(&sightings, log->sightings);
		for (const TiaSighting *seen;
		     g_hash_table_iter_next(&sightings, NULL, (gpointer *)&seen);)
			if (g_str_equal(seen->kind, "extension"))
				g_ptr_array_add(extensions,
						g_strndup(seen->key, strcspn(seen->key, "\n")));
	}
	return extensions;
}

void tia_read_cython_modules(TiaReading *reading)
{
	g_autoptr(GPtrArray) extensions = find_extensions(reading);
	reading->has_cython = extensions->len > 0;
	for (guint i = 0; reading->has_cython && i < reading->map->units->len; i++) {
		g_autoptr(GArray) deps = new_deps();
		add_usage(reading, i, TRUE, deps);
		TiaMapUnit *unit = tia_map_unit(reading->map, i);
		unit->context = tia_map_join(reading->map, unit->context,
					     tia_map_add_set(reading->map, deps));
	}
}

TiaDep tia_read_cython_function(TiaReading *reading, const TiaSighting *sighting)
{
	const TiaCython *cython = tia_snapshot_cython(reading->snapshot);
	g_autoptr(GPtrArray) paths = tia_cython_files(cython, sighting->key);
	g_autoptr(GArray) deps = new_deps();
	for (guint i = 0; i < paths->len; i++) {
		g_autofree char *key = tia_cython_key_at(cython, paths->pdata[i], sighting->line);
		depend(reading, key, deps);
	}
	return as_set(reading, deps);
}

static gint64 modified_at(const TiaSnapshot *snapshot, const char *path)
{
	g_autofree char *absolute = tia_files_absolute(snapshot->files, path);
	struct stat info;
	return stat(absolute, &info) < 0 ? 0 : tia_micros(info.st_mtim);
}

/* Of a source and of what it includes and cimports. */
static const char *find_newer_source(const TiaSnapshot *snapshot, const TiaGraphFile *file,
				     gint64 built, GHashTable *seen)
{
	if (!g_hash_table_add(seen, (gpointer)file))
		return NULL;
	const char *newer = modified_at(snapshot, file->path) > built ? file->path : NULL;
	for (guint i = 0; !newer && file->uses && i < file->uses->len; i++) {
		const TiaGraphFile *used = g_array_index(file->uses, TiaEdge, i).file;
		if (g_str_has_suffix(used->path, ".pxd") || g_str_has_suffix(used->path, ".pxi"))
			newer = find_newer_source(snapshot, used, built, seen);
	}
	return newer;
}

/* Which extension a C source is part of is unknown, so only one newer than all of them counts. */
static const char *find_newer_c_source(const TiaReading *reading)
{
	g_autoptr(GPtrArray) extensions = find_extensions(reading);
	gint64 built = 0;
	for (guint i = 0; i < extensions->len; i++)
		built = MAX(built, modified_at(reading->snapshot, extensions->pdata[i]));
	const TiaTree *tree = reading->snapshot->tree;
	for (guint i = 0; i < tree->entries->len; i++) {
		const char *path = tia_tree_at(tree, i)->path;
		if (tia_cython_is_c_source(tree, path) &&
		    modified_at(reading->snapshot, path) > built)
			return path;
	}
	return NULL;
}

static const char *find_newer(TiaReading *reading, const char *extension, const GPtrArray *sources)
{
	if (!reading->graph)
		reading->graph = tia_graph_build(reading->snapshot, NULL, NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	const char *newer = find_newer_c_source(reading);
	for (guint i = 0; !newer && i < sources->len; i++)
		newer = find_newer_source(reading->snapshot,
					  tia_graph_find(reading->graph, sources->pdata[i]),
					  modified_at(reading->snapshot, extension), seen);
	return newer;
}

/*
 * Tests depend on the sources of an extension only if it was built from them as they are. Otherwise
 * they depend on the compiled file.
 */
TiaDep tia_read_cython_extension(TiaReading *reading, const TiaSighting *sighting)
{
	g_auto(GStrv) names = g_strsplit(sighting->key, "\n", 2);
	g_autoptr(GPtrArray) sources = tia_cython_files(tia_snapshot_cython(reading->snapshot),
							names[0] && names[1] ? names[1] : "/");
	const char *extension = names[0] ? names[0] : "";
	const char *newer = sources->len ? find_newer(reading, extension, sources) : NULL;
	if (newer)
		tia_notice("%s is older than %s, so all tests will run once it is rebuilt",
			   extension, newer);
	return sources->len && !newer ? tia_read_fact(reading, TIA_FACT_CYTHON, TIA_CYTHON_BUILD)
				      : tia_read_fact(reading, TIA_FACT_READ, extension);
}
