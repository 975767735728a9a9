#include "inputs/cython.h"

#include "base/lists.h"
#include "base/path.h"
#include "base/strings.h"
#include "select/names.h"
#include "source/cython-units.h"
#include "source/modules.h"

#include <string.h>

/* Names are matched across all files, since that can only reach more than Cython would. */
struct TiaCython {
	GHashTable *files;   /* path -> TiaCythonUnit array */
	GHashTable *keys;    /* key, or a word as in TiaCythonUnit.uses -> TiaCythonUnit array */
	GHashTable *modules; /* names */
	TiaDigest build;     /* of what no unit holds */
};

static gboolean has_suffix(const char *path, const char *const *suffixes)
{
	const char *suffix = strrchr(path, '.');
	return suffix && g_strv_contains(suffixes, suffix);
}

static gboolean is_cython(const char *path)
{
	return has_suffix(path, TIA_STRV(".pyx", ".pxd", ".pxi"));
}

gboolean tia_cython_is_c_source(const TiaTree *tree, const char *path)
{
	if (g_str_has_suffix(path, ".in"))
		return strstr(path, ".pyx.") || strstr(path, ".pxd.") || strstr(path, ".pxi.");
	if (!tia_path_is_compiled_source(path) || is_cython(path))
		return FALSE;
	g_autofree char *stem = tia_module_stem(path);
	g_autofree char *origin = g_strconcat(stem, ".pyx", NULL);
	return !has_suffix(path, TIA_STRV(".c", ".cpp")) || !tia_tree_find(tree, origin);
}

static void add_to_key(TiaCython *cython, const char *key, TiaCythonUnit *unit)
{
	g_ptr_array_add(tia_lists_at(cython->keys, key), unit);
}

static char *key_of(const char *path, const TiaCythonUnit *unit)
{
	return *unit->label ? g_strconcat(path, ": ", unit->label, NULL)
			    : g_strconcat(path, ": a statement", NULL);
}

static void add_unit(TiaCython *cython, const char *path, TiaCythonUnit *unit)
{
	g_autofree char *key = key_of(path, unit);
	add_to_key(cython, key, unit);
	for (guint i = 0; i < unit->binds->len; i++) {
		const char *name = unit->binds->pdata[i];
		g_autofree char *as_attribute = g_strconcat(".", name, NULL);
		add_to_key(cython, name, unit);
		if (*name != '.')
			add_to_key(cython, as_attribute, unit);
	}
}

static TiaDigest digest_directives(const char *source, gsize length)
{
	g_autoptr(GRegex) directive =
		g_regex_new("#[ \\t]*(cython|distutils)[ \\t]*:[^\\r\\n]*", G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	TiaDigest digest = 0;
	for (g_regex_match_full(directive, source, (gssize)length, 0, 0, &match, NULL);
	     g_match_info_matches(match); g_match_info_next(match, NULL)) {
		g_autofree char *text = g_match_info_fetch(match, 0);
		digest = tia_digest_mix(digest, tia_digest_string(text));
	}
	return digest;
}

static TiaDigest add_file(TiaCython *cython, TiaFiles *files, const char *path)
{
	g_autoptr(GBytes) content = tia_files_read(files, path);
	gsize length = content ? g_bytes_get_size(content) : 0;
	const char *source = length ? g_bytes_get_data(content, NULL) : "";
	GPtrArray *units = tia_cython_units(source, length);
	g_hash_table_insert(cython->files, (char *)path, units);
	for (guint i = 0; i < units->len; i++)
		add_unit(cython, path, units->pdata[i]);
	if (g_str_has_suffix(path, ".pyx"))
		g_hash_table_add(cython->modules, tia_module_stem(tia_path_name(path)));
	return digest_directives(source, length);
}

/* A function that a statement calls at import may change anything on the way. */
static gboolean may_call_own_function(const TiaCython *cython, const TiaCythonUnit *unit)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, unit->uses);
	for (gpointer word; unit->has_call && g_hash_table_iter_next(&each, &word, NULL);) {
		const GPtrArray *named = g_hash_table_lookup(cython->keys, word);
		for (guint i = 0; named && i < named->len; i++)
			if (*((TiaCythonUnit *)named->pdata[i])->label)
				return TRUE;
	}
	return FALSE;
}

static void add_global_units(TiaCython *cython, const GPtrArray *units)
{
	for (guint i = 0; i < units->len; i++) {
		TiaCythonUnit *unit = units->pdata[i];
		if (unit->is_global || (!*unit->label && may_call_own_function(cython, unit)))
			add_to_key(cython, TIA_CYTHON_BUILD, unit);
	}
}

static gboolean shapes_build(const TiaTree *tree, const char *path)
{
	return tia_cython_is_c_source(tree, path) ||
	       g_strv_contains(TIA_STRV("setup.py", "setup.cfg", "pyproject.toml", "meson.build",
					"CMakeLists.txt"),
			       tia_path_name(path));
}

TiaCython *tia_cython_new(TiaFiles *files)
{
	TiaCython *cython = g_new(TiaCython, 1);
	*cython = (TiaCython){g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						    (GDestroyNotify)g_ptr_array_unref),
			      tia_lists_new(),
			      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), 0};
	const TiaTree *tree = files->tree;
	for (guint i = 0; i < tree->entries->len; i++) {
		const TiaTreeEntry *entry = tia_tree_at(tree, i);
		if (!is_cython(entry->path) && !shapes_build(tree, entry->path))
			continue;
		TiaDigest part = is_cython(entry->path) ? add_file(cython, files, entry->path)
							: entry->digest;
		cython->build = tia_digest_mix(
			cython->build, tia_digest_mix(tia_digest_string(entry->path), part));
	}
	for (guint i = 0; i < tree->entries->len; i++)
		if (is_cython(tia_tree_at(tree, i)->path))
			add_global_units(cython, g_hash_table_lookup(cython->files,
								     tia_tree_at(tree, i)->path));
	return cython;
}

void tia_cython_free(TiaCython *cython)
{
	g_hash_table_unref(cython->modules);
	g_hash_table_unref(cython->keys);
	g_hash_table_unref(cython->files);
	g_free(cython);
}

static void visit(GPtrArray *units, GHashTable *seen, GPtrArray *pending)
{
	if (units && g_hash_table_add(seen, units))
		g_ptr_array_add(pending, units);
}

/*
 * A digest of some units and of all that they use, whatever the order in which those are reached.
 */
static TiaDigest digest_closure(const TiaCython *cython, GPtrArray *start)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) pending = g_ptr_array_new();
	TiaDigest sum = 0;
	for (visit(start, seen, pending); pending->len;) {
		const GPtrArray *units = g_ptr_array_steal_index_fast(pending, pending->len - 1);
		TiaDigest digest = 0;
		for (guint i = 0; i < units->len; i++) {
			const TiaCythonUnit *unit = units->pdata[i];
			digest = tia_digest_mix(digest, unit->digest);
			GHashTableIter each;
			g_hash_table_iter_init(&each, unit->uses);
			for (gpointer word; g_hash_table_iter_next(&each, &word, NULL);)
				visit(g_hash_table_lookup(cython->keys, word), seen, pending);
		}
		sum += digest;
	}
	return sum;
}

/* For a name that Python code computes. */
static TiaDigest digest_everything(const TiaCython *cython)
{
	TiaDigest sum = 0;
	GHashTableIter each;
	g_hash_table_iter_init(&each, cython->files);
	for (const GPtrArray *units; g_hash_table_iter_next(&each, NULL, (gpointer *)&units);)
		for (guint i = 0; i < units->len; i++)
			sum += ((TiaCythonUnit *)units->pdata[i])->digest;
	return sum;
}

TiaDigest tia_cython_observe(TiaCython *cython, const char *key)
{
	GPtrArray *units = g_hash_table_lookup(cython->keys, key);
	if (g_str_equal(key, TIA_CYTHON_BUILD))
		return tia_digest_mix(cython->build, digest_closure(cython, units));
	if (g_str_equal(key, "*"))
		return tia_digest_mix(0, digest_everything(cython));
	return units ? tia_digest_mix(0, digest_closure(cython, units)) : TIA_DIGEST_ABSENT;
}

static gboolean ends_in_path(const char *whole, const char *tail)
{
	gsize start = strlen(whole) - strlen(tail);
	return g_str_has_suffix(whole, tail) && (!start || whole[start - 1] == '/');
}

GPtrArray *tia_cython_files(const TiaCython *cython, const char *name)
{
	GPtrArray *paths = g_ptr_array_new();
	GHashTableIter each;
	g_hash_table_iter_init(&each, cython->files);
	while (g_str_has_prefix(name, "../") || g_str_has_prefix(name, "./"))
		name = strchr(name, '/') + 1;
	for (gpointer path; g_hash_table_iter_next(&each, &path, NULL);)
		if (ends_in_path(path, name) || (*name == '/' && ends_in_path(name, path)))
			g_ptr_array_add(paths, path);
	return paths;
}

char *tia_cython_key_at(const TiaCython *cython, const char *path, guint line)
{
	const GPtrArray *units = g_hash_table_lookup(cython->files, path);
	for (guint i = units->len; i--;) {
		const TiaCythonUnit *unit = units->pdata[i];
		if (unit->first_line <= line && line <= unit->last_line)
			return key_of(path, unit);
	}
	return g_strdup("*");
}

gboolean tia_cython_has_global(const TiaCython *cython, const char *name)
{
	return g_hash_table_contains(cython->keys, name);
}

gboolean tia_cython_has_module(const TiaCython *cython, const char *name)
{
	return g_hash_table_contains(cython->modules, name);
}
