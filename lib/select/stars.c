/* Finds the modules that a name can come from through `from module import *`. */

#include "select/stars.h"

#include "select/names.h"

#include <string.h>

/* A table's entry and an array's header. */
#define BYTES_PER_NAME 128

static void add_star(TiaProgram *program, GArray *stars, TiaSource *module, const char *below)
{
	while (*below) {
		g_autofree char *name = g_strndup(below, strcspn(below, "."));
		TiaSource *next = tia_program_submodule(program, module, name);
		if (!next)
			break;
		module = next;
		below += strlen(name) + (below[strlen(name)] == '.');
	}
	TiaStar star = {module, NULL, *below ? below : NULL};
	g_array_append_val(stars, star);
}

/* Every part of such an import's name is a module, and none is a global. */
static void add_import(TiaProgram *program, TiaSource *source, const char *name)
{
	gsize dots = strspn(name, ".");
	if (dots) {
		TiaSource *package = tia_program_package_above(program, source, dots);
		if (package)
			add_star(program, source->stars, package, name + dots);
		return;
	}
	g_autofree char *top = g_strndup(name, strcspn(name, "."));
	const GPtrArray *modules = tia_program_top_level(program, top);
	for (guint i = 0; i < modules->len; i++)
		add_star(program, source->stars, modules->pdata[i],
			 name + strlen(top) + (name[strlen(top)] == '.'));
	TiaStar library = {NULL, name, NULL};
	if (!modules->len)
		g_array_append_val(source->stars, library);
}

static const GArray *stars_of(TiaProgram *program, TiaSource *source)
{
	if (source->stars)
		return source->stars;
	source->stars = g_array_new(FALSE, FALSE, sizeof(TiaStar));
	const GArray *imports = tia_source_bindings(source, "*");
	for (guint i = 0; imports && i < imports->len; i++)
		if (g_array_index(imports, TiaBinding, i).import)
			add_import(program, source,
				   g_array_index(imports, TiaBinding, i).import + 1);
	return source->stars;
}

/* As in `APPS += [...]`, where a star import has brought the earlier value. */
static gboolean builds_on_itself(const TiaUsage *head, const char *name)
{
	for (guint i = 0; i < head->n_refs; i++)
		if (g_str_has_prefix(head->refs[i].chain, name) &&
		    strchr(".", head->refs[i].chain[strlen(name)]))
			return TRUE;
	return FALSE;
}

/* Whether a module's own binding takes the place of whatever its star imports bring. */
static gboolean hides_stars(const TiaSource *source, const char *name)
{
	const GArray *stars = tia_source_bindings(source, "*");
	const GArray *bindings = stars ? tia_source_bindings(source, name) : NULL;
	if (!bindings)
		return !stars;
	guint first = g_array_index(bindings, TiaBinding, 0).unit;
	return g_array_index(stars, TiaBinding, stars->len - 1).unit < first &&
	       !builds_on_itself(&source->outline->units[first].head, name);
}

static gboolean provides(TiaProgram *program, const TiaStar *star, const char *name)
{
	return !star->module || star->missing || tia_source_bindings(star->module, name) ||
	       tia_source_is_open(star->module) ||
	       tia_program_submodule(program, star->module, name);
}

static GArray *reach(TiaProgram *program, TiaSource *source, const char *name)
{
	GArray *reached = g_array_new(FALSE, FALSE, sizeof(TiaStar));
	g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) libraries = g_hash_table_new(g_str_hash, g_str_equal);
	g_hash_table_add(modules, source);
	for (guint next = 0; source; next++) {
		const GArray *stars = stars_of(program, source);
		tia_budget_work(tia_program_budget(program), stars->len);
		for (guint i = 0; i < stars->len; i++) {
			const TiaStar *star = &g_array_index(stars, TiaStar, i);
			if (star->module ? star->missing || g_hash_table_add(modules, star->module)
					 : g_hash_table_add(libraries, (char *)star->library))
				g_array_append_vals(reached, star, 1);
		}
		for (source = NULL; next < reached->len; next++) {
			const TiaStar *star = &g_array_index(reached, TiaStar, next);
			if (star->module && !star->missing && !hides_stars(star->module, name)) {
				source = star->module;
				break;
			}
		}
	}
	return reached;
}

const GArray *tia_stars_providers(TiaProgram *program, TiaSource *source, const char *name)
{
	if (hides_stars(source, name))
		return NULL;
	if (!source->providers)
		source->providers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							  (GDestroyNotify)g_array_unref);
	GArray *providers = g_hash_table_lookup(source->providers, name);
	if (providers)
		return providers;
	providers = g_array_new(FALSE, FALSE, sizeof(TiaStar));
	g_hash_table_insert(source->providers, g_strdup(name), providers);

	g_autoptr(GArray) reached = reach(program, source, name);
	gboolean is_bound = tia_source_bindings(source, name) || tia_name_is_builtin(name) ||
			    tia_program_submodule(program, source, name);
	for (guint i = 0; i < reached->len; i++) {
		const TiaStar *star = &g_array_index(reached, TiaStar, i);
		if (provides(program, star, name))
			g_array_append_vals(providers, star, 1);
		is_bound |= star->module && tia_source_bindings(star->module, name);
	}
	/* What no statement binds may have been put in any of them at run time. */
	if (!is_bound)
		g_array_append_vals(g_array_set_size(providers, 0), reached->data, reached->len);
	tia_budget_hold(tia_program_budget(program),
			BYTES_PER_NAME + providers->len * sizeof(TiaStar));
	return providers;
}
