#include "source/modules.h"

#include "base/lists.h"
#include "base/path.h"

#include <string.h>

#define INIT "__init__.py"

char *tia_module_stem(const char *path)
{
	const char *name = tia_path_name(path);
	return g_str_has_prefix(name, "__init__.")
		       ? tia_path_dir(path)
		       : g_strndup(path, name - path + strcspn(name, "."));
}

gboolean tia_module_is_package(const char *path)
{
	return g_str_equal(tia_path_name(path), INIT);
}

char *tia_module_name_of(const char *path)
{
	return g_strdelimit(tia_module_stem(path), "/", '.');
}

char *tia_module_stem_of_name(const char *name)
{
	return g_strdelimit(g_strdup(name), ".", '/');
}

char *tia_module_find_file(const char *stem, gboolean (*exists)(const char *path, gpointer data),
			   gpointer data)
{
	g_autofree char *package = tia_path_join(stem, INIT);
	if (exists(package, data))
		return g_steal_pointer(&package);
	g_autofree char *module = g_strconcat(stem, ".py", NULL);
	return exists(module, data) ? g_steal_pointer(&module) : NULL;
}

char *tia_module_stem_above(const char *path, gsize dots)
{
	char *stem = g_strdup(path);
	while (dots--)
		tia_path_ascend(stem);
	return stem;
}

char *tia_module_top_stem(const char *path, const char *name)
{
	char *stem = tia_module_is_package(path) ? tia_path_dir(path)
						 : g_strndup(path, strlen(path) - strlen(".py"));
	for (const char *dot = name; (dot = strchr(dot, '.')); dot++)
		tia_path_ascend(stem);
	return stem;
}

gboolean tia_module_may_hold(const char *name, const char *path)
{
	g_autofree char *stem = tia_module_stem_of_name(name);
	g_autofree char *directory = g_strconcat("/", stem, "/", NULL);
	g_autofree char *module = g_strconcat("/", stem, ".py", NULL);
	g_autofree char *rooted = g_strconcat("/", path, NULL);
	return strstr(rooted, directory) || g_str_has_suffix(rooted, module);
}

struct TiaModuleIndex {
	GHashTable *stems;    /* all of them; this owns the strings in the lists */
	GHashTable *items;    /* stem -> list */
	GHashTable *children; /* folder -> list of stems */
	GHashTable *named;    /* last component -> list of stems */
};

TiaModuleIndex *tia_module_index_new(void)
{
	TiaModuleIndex *index = g_new(TiaModuleIndex, 1);
	*index = (TiaModuleIndex){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
				  tia_lists_new(), tia_lists_new(), tia_lists_new()};
	return index;
}

void tia_module_index_free(TiaModuleIndex *index)
{
	g_hash_table_unref(index->named);
	g_hash_table_unref(index->children);
	g_hash_table_unref(index->items);
	g_hash_table_unref(index->stems);
	g_free(index);
}

static gboolean is_known(const TiaModuleIndex *index, const char *stem)
{
	return g_hash_table_contains(index->stems, stem);
}

void tia_module_index_add(TiaModuleIndex *index, const char *stem, gpointer item)
{
	if (item)
		g_ptr_array_add(tia_lists_at(index->items, stem), item);
	for (g_autofree char *at = g_strdup(stem); *at && !is_known(index, at);) {
		char *kept = g_strdup(at);
		g_hash_table_add(index->stems, kept);
		g_ptr_array_add(tia_lists_at(index->named, tia_path_name(kept)), kept);
		g_ptr_array_add(tia_lists_at(index->children, tia_path_ascend(at)), kept);
	}
}

const GPtrArray *tia_module_index_items(const TiaModuleIndex *index, const char *stem)
{
	return g_hash_table_lookup(index->items, stem);
}

const GPtrArray *tia_module_index_children(const TiaModuleIndex *index, const char *dir)
{
	return g_hash_table_lookup(index->children, dir);
}

const GPtrArray *tia_module_index_named(const TiaModuleIndex *index, const char *component)
{
	return g_hash_table_lookup(index->named, component);
}

GList *tia_module_index_dirs(const TiaModuleIndex *index)
{
	return g_list_sort(g_hash_table_get_keys(index->children), (GCompareFunc)strcmp);
}

static gboolean add_items(const TiaModuleIndex *index, const char *stem, GPtrArray *found)
{
	GPtrArray *items = g_hash_table_lookup(index->items, stem);
	if (items)
		g_ptr_array_extend(found, items, NULL, NULL);
	return items != NULL;
}

static void add_children(const TiaModuleIndex *index, const char *dir, gboolean is_deep,
			 GPtrArray *found)
{
	const GPtrArray *children = g_hash_table_lookup(index->children, dir);
	for (guint i = 0; children && i < children->len; i++) {
		add_items(index, children->pdata[i], found);
		if (is_deep)
			add_children(index, children->pdata[i], TRUE, found);
	}
}

guint tia_module_index_resolve(const TiaModuleIndex *index, const char *dir, const char *name,
			       GPtrArray *found)
{
	g_autoptr(GString) stem = g_string_new(dir);
	guint deepest = 0;
	for (guint depth = 1; *name; depth++) {
		if (*name == '*') {
			add_children(index, stem->str, name[1] == '*', found);
			break;
		}
		gsize length = strcspn(name, ".");
		if (stem->len)
			g_string_append_c(stem, '/');
		g_string_append_len(stem, name, (gssize)length);
		name += length + (name[length] == '.');
		if (add_items(index, stem->str, found))
			deepest = depth;
		else if (!is_known(index, stem->str))
			break;
	}
	return deepest;
}

void tia_module_index_resolve_relative(const TiaModuleIndex *index, const char *path,
				       const char *name, GPtrArray *found)
{
	gsize dots = strspn(name, ".");
	g_autofree char *package = tia_module_stem_above(path, dots);
	add_items(index, package, found);
	tia_module_index_resolve(index, package, name + dots, found);
}
