#include "select/marking.h"

#include <string.h>

/* With its text, and what malloc() and the tables add. */
#define BYTES_PER_SYMBOL 224

static void symbol_free(gpointer data)
{
	TiaSymbol *symbol = data;
	g_array_unref(symbol->readers);
	g_free(symbol->name);
	g_free(symbol);
}

static void attach_file(TiaMarking *marking, TiaModule *module, guint index)
{
	const TiaFile *file = tia_map_file(marking->map, index);
	const TiaOutline *outline = module->source->outline;
	module->file = file;
	module->flags = file->flags;
	marking->files[index].module = module;
	if (!(file->flags & TIA_FILE_LOADED))
		return;
	module->pairing = marking->differences->files[index].pairing;
	if (!module->pairing)
		module->pairing = module->own_pairing =
			file->n_units == outline->n_units
				? tia_pairing_new_identity(file->n_units)
				: tia_pairing_new(tia_map_unit(marking->map, file->first_unit),
						  file->n_units, outline);
}

TiaModule *tia_module_of(TiaMarking *marking, TiaSource *source)
{
	TiaModule *module = g_hash_table_lookup(marking->modules, source);
	if (module)
		return module;
	module = g_new0(TiaModule, 1);
	module->source = source;
	module->doubts = g_new0(const TiaCause *, source->outline->n_units + 1);
	module->products = g_new0(TiaMark, source->outline->n_units + 1);
	module->symbols = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, symbol_free);
	module->readers = g_array_new(FALSE, FALSE, sizeof(TiaReader));
	module->star_importers = g_ptr_array_new();
	g_hash_table_insert(marking->modules, source, module);
	g_ptr_array_add(marking->module_list, module);
	guint file = tia_map_find_file(marking->map, source->path);
	if (file != TIA_NO_FILE)
		attach_file(marking, module, file);
	return module;
}

TiaModule *tia_module_at(TiaMarking *marking, const char *path)
{
	return tia_module_of(marking, tia_program_source(marking->program, path));
}

void tia_module_free(TiaModule *module)
{
	g_clear_pointer(&module->own_pairing, tia_pairing_free);
	g_clear_pointer(&module->documented, g_hash_table_unref);
	g_ptr_array_unref(module->star_importers);
	g_array_unref(module->readers);
	g_hash_table_unref(module->symbols);
	g_free(module->products);
	g_free(module->doubts);
	g_free(module);
}

TiaSymbol *tia_module_symbol(TiaMarking *marking, TiaModule *module, const char *name)
{
	TiaSymbol *symbol = g_hash_table_lookup(module->symbols, name);
	if (!symbol) {
		tia_budget_hold(marking->budget, BYTES_PER_SYMBOL);
		symbol = g_new0(TiaSymbol, 1);
		symbol->module = module;
		symbol->name = g_strdup(name);
		symbol->readers = g_array_new(FALSE, FALSE, sizeof(TiaReader));
		g_hash_table_insert(module->symbols, symbol->name, symbol);
	}
	return symbol;
}

GPtrArray *tia_loaded_paths(const TiaMarking *marking)
{
	GPtrArray *paths = g_ptr_array_new();
	for (guint i = 0; i < marking->map->files->len; i++)
		if (tia_map_file(marking->map, i)->flags & TIA_FILE_LOADED)
			g_ptr_array_add(paths, (char *)tia_map_file(marking->map, i)->path);
	return paths;
}

guint tia_module_old_unit(const TiaModule *module, guint unit)
{
	guint old = module->pairing ? module->pairing->old_of[unit] : TIA_NO_UNIT;
	return old == TIA_NO_UNIT ? old : module->file->first_unit + old;
}

const TiaCause *tia_module_cause(TiaMarking *marking, const TiaModule *module, guint unit,
				 const TiaCause *from, const char *text)
{
	g_autofree char *label = tia_outline_label(module->source->outline, unit);
	tia_budget_hold(marking->budget, TIA_BYTES_PER_CAUSE + strlen(label) + strlen(text));
	return tia_cause_new(marking->causes, from, module->source->path,
			     tia_module_unit(module, unit)->first_line, "%s %s", label, text);
}

guint tia_current_unit(TiaMarking *marking, guint old, TiaModule **module)
{
	const TiaFile *file = tia_map_file(marking->map, tia_map_unit(marking->map, old)->file);
	*module = tia_module_at(marking, file->path);
	return (*module)->pairing ? (*module)->pairing->new_of[old - file->first_unit]
				  : TIA_NO_UNIT;
}

TiaModule *tia_module_named(TiaMarking *marking, const char *dotted, const char **rest)
{
	if (!marking->by_name) {
		marking->by_name = g_hash_table_new(g_str_hash, g_str_equal);
		for (guint i = 0; i < marking->map->files->len; i++) {
			TiaFile *file = tia_map_file(marking->map, i);
			if (*file->module)
				g_hash_table_insert(marking->by_name, (char *)file->module, file);
		}
	}
	g_autofree char *name = g_strdup(dotted);
	for (char *dot; (dot = strrchr(name, '.'));) {
		*dot = '\0';
		const TiaFile *file = g_hash_table_lookup(marking->by_name, name);
		*rest = dotted + (dot - name) + 1;
		if (file)
			return tia_module_at(marking, file->path);
	}
	return NULL;
}

char *tia_module_dotted(const TiaModule *module, guint unit)
{
	g_autofree char *label = tia_outline_label(module->source->outline, unit);
	return g_strconcat(module->file ? module->file->module : "", ".", label, NULL);
}
