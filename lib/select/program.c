#include "select/program.h"

#include "base/lists.h"
#include "base/path.h"
#include "base/strings.h"
#include "source/modules.h"

#include <string.h>

struct TiaProgram {
	const TiaMap *map;
	TiaInputs *inputs;
	TiaBudget budget;
	GStringChunk *names;	/* holds stems, and the names of units that bind several */
	GHashTable *sources;	/* path -> TiaSource */
	GHashTable *stems;	/* path without suffix -> TiaSource or NULL */
	GHashTable *top_levels; /* name -> GPtrArray of TiaSource */
	/* Read from the map on first use: */
	GHashTable *known_stems; /* top-level name -> GPtrArray of the stems that it imported */
	TiaModuleIndex *modules; /* those that it has, or without a map those of the tree */
	GPtrArray *roots;
	GHashTable *libraries; /* top-level names */
};

static void source_free(gpointer data)
{
	TiaSource *source = data;
	g_hash_table_unref(source->bindings);
	g_clear_pointer(&source->members, g_hash_table_unref);
	g_clear_pointer(&source->stars, g_array_unref);
	g_clear_pointer(&source->providers, g_hash_table_unref);
	g_free(source->package);
	g_free(source->path);
	g_free(source);
}

TiaProgram *tia_program_new(const TiaMap *map, TiaInputs *inputs, const TiaSettings *settings)
{
	TiaProgram *program = g_new0(TiaProgram, 1);
	program->map = map;
	program->inputs = inputs;
	program->budget = tia_budget_of(settings);
	program->sources = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, source_free);
	program->stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	program->names = g_string_chunk_new(1 << 12);
	program->top_levels = tia_lists_new();
	return program;
}

void tia_program_free(TiaProgram *program)
{
	g_hash_table_unref(program->sources);
	g_string_chunk_free(program->names);
	g_hash_table_unref(program->stems);
	g_hash_table_unref(program->top_levels);
	g_clear_pointer(&program->known_stems, g_hash_table_unref);
	g_clear_pointer(&program->modules, tia_module_index_free);
	g_clear_pointer(&program->roots, g_ptr_array_unref);
	g_clear_pointer(&program->libraries, g_hash_table_unref);
	g_free(program);
}

TiaBudget *tia_program_budget(TiaProgram *program)
{
	return &program->budget;
}

/* `name` has to outlive the source. */
static void add_binding(TiaSource *source, const char *name, guint unit, const char *import)
{
	GArray *bindings = g_hash_table_lookup(source->bindings, name);
	if (!bindings) {
		bindings = g_array_new(FALSE, FALSE, sizeof(TiaBinding));
		g_hash_table_insert(source->bindings, (char *)name, bindings);
	}
	TiaBinding binding = {unit, import};
	g_array_append_val(bindings, binding);
}

static void bind_name(TiaSource *source, guint unit, const char *name)
{
	const TiaUsage *head = &source->outline->units[unit].head;
	gboolean is_imported = FALSE;
	for (guint i = 0; i < head->n_refs; i++) {
		if (g_strcmp0(head->refs[i].alias, name) == 0) {
			add_binding(source, name, unit, head->refs[i].chain);
			is_imported = TRUE;
		}
	}
	if (!is_imported)
		add_binding(source, name, unit, NULL);
}

static gboolean binds(const TiaShape *shape)
{
	return *shape->name && shape->kind != TIA_UNIT_INNER && !(shape->flags & TIA_UNIT_OVERLOAD);
}

static void bind_unit(TiaProgram *program, TiaSource *source, guint unit)
{
	const TiaShape *shape = &source->outline->units[unit].shape;
	if (!binds(shape) || tia_outline_owner(source->outline, unit) != TIA_NO_UNIT)
		return;
	if (!strchr(shape->name, ' ')) {
		bind_name(source, unit, shape->name);
		return;
	}
	g_auto(GStrv) names = g_strsplit(shape->name, " ", -1);
	for (char **name = names; *name; name++)
		bind_name(source, unit, g_string_chunk_insert(program->names, *name));
}

static char *member_key(guint class_unit, const char *name)
{
	return g_strdup_printf("%u %s", class_unit, name);
}

static GHashTable *index_members(const TiaOutline *outline)
{
	GHashTable *members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint unit = 0; unit < outline->n_units; unit++) {
		guint owner = tia_outline_owner(outline, unit);
		if (owner == TIA_NO_UNIT || !binds(&outline->units[unit].shape))
			continue;
		g_auto(GStrv) names = g_strsplit(outline->units[unit].shape.name, " ", -1);
		for (char **name = names; *name; name++)
			g_hash_table_insert(members, member_key(owner, *name),
					    GUINT_TO_POINTER(unit + 1));
	}
	return members;
}

TiaSource *tia_program_source(TiaProgram *program, const char *path)
{
	static const TiaOutline nothing = {0};
	TiaSource *source = g_hash_table_lookup(program->sources, path);
	if (source)
		return source;
	source = g_new0(TiaSource, 1);
	source->path = g_strdup(path);
	gboolean is_directory = !g_str_has_suffix(path, ".py");
	if (is_directory || tia_module_is_package(path))
		source->package = is_directory ? g_strdup(path) : tia_path_dir(path);
	const TiaOutline *outline =
		is_directory ? NULL : program->inputs->outline(program->inputs, path);
	source->outline = outline ? outline : &nothing;
	source->bindings =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
	for (guint unit = 0; unit < source->outline->n_units; unit++)
		bind_unit(program, source, unit);
	g_hash_table_insert(program->sources, source->path, source);
	return source;
}

/* A file that is gone still counts, so that its readers can be found. */
static gboolean knows_file(const char *path, gpointer data)
{
	const TiaProgram *program = data;
	return tia_tree_find(program->inputs->tree, path) ||
	       tia_map_find_file(program->map, path) != TIA_NO_FILE;
}

TiaSource *tia_program_module_at(TiaProgram *program, const char *stem)
{
	gpointer known;
	if (g_hash_table_lookup_extended(program->stems, stem, NULL, &known))
		return known;
	g_autofree char *file = tia_module_find_file(stem, knows_file, program);
	const char *path = file						   ? file
			   : tia_tree_has_dir(program->inputs->tree, stem) ? stem
									   : NULL;
	TiaSource *source = path ? tia_program_source(program, path) : NULL;
	g_hash_table_insert(program->stems, g_strdup(stem), source);
	return source;
}

TiaSource *tia_program_submodule(TiaProgram *program, const TiaSource *package, const char *name)
{
	g_autofree char *stem = package->package ? tia_path_join(package->package, name) : NULL;
	return stem ? tia_program_module_at(program, stem) : NULL;
}

TiaSource *tia_program_package_above(TiaProgram *program, const TiaSource *source, gsize dots)
{
	g_autofree char *stem = tia_module_stem_above(source->path, dots);
	return tia_program_module_at(program, stem);
}

/* "src/a/b.py", imported as a.b, shows that a is at "src/a" and that "src" is a root. */
static void learn_name(TiaProgram *program, const TiaFile *file, GHashTable *roots)
{
	g_autofree char *stem = tia_module_top_stem(file->path, file->module);
	g_autofree char *name = g_strndup(file->module, strcspn(file->module, "."));
	GPtrArray *stems = tia_lists_at(program->known_stems, name);
	if (!g_ptr_array_find_with_equal_func(stems, stem, g_str_equal, NULL))
		g_ptr_array_add(stems, g_string_chunk_insert(program->names, stem));
	char *root = tia_path_dir(stem);
	if (g_str_equal(tia_path_name(stem), name) && !g_hash_table_contains(roots, root)) {
		g_hash_table_add(roots, root);
		g_ptr_array_add(program->roots, root);
	} else {
		g_free(root);
	}
}

static void learn_names(TiaProgram *program)
{
	if (program->roots)
		return;
	const TiaMap *map = program->map;
	program->known_stems = tia_lists_new();
	program->roots = g_ptr_array_new_with_free_func(g_free);
	program->libraries = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) roots = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		if (*file->module && g_str_has_suffix(file->path, ".py"))
			learn_name(program, file, roots);
	}
	for (guint i = 0; i < map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(map, i);
		if (fact->kind == TIA_FACT_PACKAGE && fact->value != TIA_DIGEST_ABSENT &&
		    !g_strv_contains(TIA_STRV("pytest", "_pytest", "py", "typing_extensions"),
				     fact->key))
			g_hash_table_add(program->libraries, (char *)fact->key);
	}
}

const GPtrArray *tia_program_roots(TiaProgram *program)
{
	learn_names(program);
	return program->roots;
}

static void add_module_at(TiaProgram *program, GPtrArray *sources, const char *stem)
{
	TiaSource *source = tia_program_module_at(program, stem);
	if (source)
		g_ptr_array_add(sources, source);
}

static void index_file(TiaModuleIndex *modules, const char *path)
{
	if (!g_str_has_suffix(path, ".py"))
		return;
	g_autofree char *stem = g_strndup(path, strlen(path) - strlen(".py"));
	tia_module_index_add(modules, stem, NULL);
}

static TiaModuleIndex *index_modules(const TiaMap *map, const TiaTree *tree)
{
	TiaModuleIndex *modules = tia_module_index_new();
	for (guint i = 0; i < map->files->len; i++)
		if (*tia_map_file(map, i)->module)
			index_file(modules, tia_map_file(map, i)->path);
	for (guint i = 0; !map->files->len && i < tree->entries->len; i++)
		index_file(modules, tia_tree_at(tree, i)->path);
	return modules;
}

static gboolean is_in_package(const TiaTree *tree, const char *stem)
{
	g_autofree char *dir = tia_path_dir(stem);
	g_autofree char *init = tia_path_join(dir, "__init__.py");
	return *dir && tia_tree_find(tree, init);
}

/*
 * The map keeps one name for a file, which may also have been imported from another root. With no
 * map, any directory that is no package may be on the import path.
 */
static void add_namesakes(TiaProgram *program, GPtrArray *sources, const char *name)
{
	const TiaTree *tree = program->inputs->tree;
	if (!program->modules)
		program->modules = index_modules(program->map, tree);
	const GPtrArray *stems = tia_module_index_named(program->modules, name);
	for (guint i = 0; stems && i < stems->len; i++)
		if (program->map->files->len || !is_in_package(tree, stems->pdata[i]))
			add_module_at(program, sources, stems->pdata[i]);
}

const GPtrArray *tia_program_top_level(TiaProgram *program, const char *name)
{
	GPtrArray *sources = g_hash_table_lookup(program->top_levels, name);
	if (sources)
		return sources;
	sources = g_ptr_array_new();
	g_hash_table_insert(program->top_levels, g_strdup(name), sources);
	learn_names(program);
	const GPtrArray *stems = g_hash_table_lookup(program->known_stems, name);
	for (guint i = 0; stems && i < stems->len; i++)
		add_module_at(program, sources, stems->pdata[i]);
	if (stems ||
	    g_ptr_array_find_with_equal_func(program->map->imported, name, g_str_equal, NULL))
		return sources;
	for (guint i = 0; i < program->roots->len; i++) {
		g_autofree char *stem = tia_path_join(program->roots->pdata[i], name);
		add_module_at(program, sources, stem);
	}
	if (!sources->len)
		add_namesakes(program, sources, name);
	return sources;
}

gboolean tia_program_is_library(TiaProgram *program, const char *name)
{
	learn_names(program);
	g_autofree char *top_level = g_strndup(name, strcspn(name, "."));
	return g_hash_table_contains(program->libraries, top_level);
}

const GArray *tia_source_bindings(const TiaSource *source, const char *name)
{
	return g_hash_table_lookup(source->bindings, name);
}

gboolean tia_source_is_open(const TiaSource *source)
{
	return tia_source_bindings(source, "__getattr__") ||
	       (source->outline->n_units &&
		source->outline->units[0].shape.kind == TIA_UNIT_OPAQUE);
}

guint tia_source_member(TiaSource *source, guint class_unit, const char *name)
{
	if (class_unit == TIA_NO_UNIT)
		return TIA_NO_UNIT;
	if (!source->members)
		source->members = index_members(source->outline);
	g_autofree char *key = member_key(class_unit, name);
	return GPOINTER_TO_UINT(g_hash_table_lookup(source->members, key)) - 1;
}
