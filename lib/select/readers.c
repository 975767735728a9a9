/* Finds where each name of the loaded modules is used. */

#include "select/marking.h"

#include <string.h>

typedef struct {
	TiaMarking *marking;
	TiaReader reader;
	const TiaRef *ref;
} Site;

static void add_reader(GArray *readers, const Site *site, const char *pattern)
{
	TiaReader reader = site->reader;
	reader.pattern = tia_causes_keep(site->marking->causes, pattern);
	/* An array grows by doubling. */
	if (tia_budget_hold(site->marking->budget, 2 * sizeof reader))
		g_array_append_val(readers, reader);
}

/* The recorder sees the names that are computed, but for those asked of a dict of globals. */
static void add_by_name(GHashTable *table, const Site *site, const char *name)
{
	if (strchr(name, '*'))
		return;
	GArray *readers = g_hash_table_lookup(table, name);
	if (!readers)
		g_hash_table_insert(table, g_strdup(name),
				    readers = g_array_new(FALSE, FALSE, sizeof(TiaReader)));
	add_reader(readers, site, NULL);
}

static void note_module(const Site *site, const TiaStep *step)
{
	TiaModule *module = tia_module_of(site->marking, step->source);
	if (g_strcmp0(site->ref->alias, "*") == 0)
		g_ptr_array_add(module->star_importers, site->reader.module);
	else if (step->name && (site->reader.in_head || module == site->reader.module))
		add_reader(module->readers, site, step->name);
}

static void note_external(const Site *site, const char *name)
{
	if (g_str_has_prefix(name, "builtins."))
		return;
	if (!(site->ref->flags & (TIA_REF_ANNOTATION | TIA_REF_IMPORT)))
		add_by_name(site->marking->readers.externals, site, "");
	g_hash_table_add(site->marking->readers.libraries, g_strndup(name, strcspn(name, ".")));
	for (const char *dot = strchr(name, '.');
	     !site->reader.in_head && dot && (dot = strchr(dot + 1, '.'));) {
		g_autofree char *module = g_strndup(name, dot - name);
		add_by_name(site->marking->readers.externals, site, module);
	}
}

static void note_step(const TiaStep *step, gpointer data)
{
	const Site *site = data;
	TiaMarking *marking = site->marking;
	if (step->kind == TIA_STEP_NAME)
		add_reader(
			tia_module_symbol(marking, tia_module_of(marking, step->source), step->name)
				->readers,
			site, NULL);
	if (step->kind == TIA_STEP_MODULE)
		note_module(site, step);
	if (step->kind == TIA_STEP_EXTERNAL)
		note_external(site, step->name);
	/* A module's __getattr__ may hand out, and keep, the global of any other. */
	if (step->kind == TIA_STEP_UNKNOWN && step->source && !(site->ref->flags & TIA_REF_QUOTED))
		add_reader(marking->readers.unreadable, site, *step->rest);
	if (step->kind == TIA_STEP_NAME || step->kind == TIA_STEP_SOURCE ||
	    step->kind == TIA_STEP_EXTERNAL)
		return;
	for (char **name = step->rest; *name; name++)
		add_by_name(marking->readers.attributes, site, *name);
}

static void index_usage(TiaMarking *marking, TiaModule *module, guint unit, gboolean in_head)
{
	const TiaUnit *whole = tia_module_unit(module, unit);
	const TiaUsage *usage = in_head ? &whole->head : &whole->body;
	guint owner = in_head ? tia_outline_owner(module->source->outline, unit) : TIA_NO_UNIT;
	Site site = {marking, {.module = module, .unit = unit, .in_head = in_head}, NULL};
	gboolean has_globals = FALSE, computes = FALSE;
	for (guint i = 0; i < usage->n_refs; i++) {
		site.ref = &usage->refs[i];
		site.reader.flags = site.ref->flags;
		tia_resolve(marking->program, module->source, owner, site.ref->chain, note_step,
			    &site);
		has_globals |= strstr(site.ref->chain, ".__globals__") ||
			       strstr(site.ref->chain, ".f_globals");
		computes |= strchr(site.ref->chain, '*') != NULL;
	}
	site.reader.flags = TIA_REF_VALUE;
	if (usage->flags & TIA_USE_UNREADABLE || (has_globals && computes))
		add_reader(marking->readers.unreadable, &site, "*");
}

static gboolean checks_members(const char *decorator)
{
	return g_str_equal(tia_chain_last(decorator), "runtime_checkable");
}

/* isinstance() looks up each member that a protocol declares, and then keeps its answer. */
static void index_protocol_member(TiaMarking *marking, TiaModule *module, guint unit, guint owner)
{
	const TiaUsage *head = &tia_module_unit(module, owner)->head;
	for (guint i = 0; i < head->n_refs; i++)
		if (head->refs[i].flags & TIA_REF_DECORATOR &&
		    tia_name_may_be(marking->program, (TiaPlace){module->source, owner},
				    head->refs[i].chain, checks_members))
			g_hash_table_add(marking->readers.declared,
					 g_strdup(tia_module_unit(module, unit)->shape.name));
}

static void index_module(TiaMarking *marking, TiaModule *module)
{
	for (guint unit = 0; unit < module->source->outline->n_units; unit++) {
		index_usage(marking, module, unit, TRUE);
		index_usage(marking, module, unit, FALSE);
		guint owner = tia_outline_owner(module->source->outline, unit);
		if (owner != TIA_NO_UNIT)
			index_protocol_member(marking, module, unit, owner);
	}
}

static void mark_habits_of_facts(TiaMarking *marking)
{
	for (guint i = 0; i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if (fact->kind == TIA_FACT_LIBRARY ||
		    (fact->kind == TIA_FACT_RAN &&
		     tia_program_is_library(marking->program, fact->key)))
			marking->facts[i].mask |= TIA_USES_LIBRARY;
		if (fact->kind == TIA_FACT_READ)
			marking->facts[i].mask |= TIA_READS_DATA;
	}
}

void tia_readers_index(TiaMarking *marking)
{
	if (marking->readers.attributes)
		return;
	marking->readers.attributes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							    (GDestroyNotify)g_array_unref);
	marking->readers.externals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							   (GDestroyNotify)g_array_unref);
	marking->readers.unreadable = g_array_new(FALSE, FALSE, sizeof(TiaReader));
	marking->readers.declared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	marking->readers.libraries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) paths = tia_loaded_paths(marking);
	marking->inputs->expect(marking->inputs, paths);
	for (guint i = 0; i < paths->len; i++)
		index_module(marking, tia_module_at(marking, paths->pdata[i]));
	mark_habits_of_facts(marking);
	marking->has_news = TRUE;
}

void tia_readers_clear(TiaReaders *readers)
{
	if (!readers->attributes)
		return;
	g_hash_table_unref(readers->attributes);
	g_hash_table_unref(readers->externals);
	g_array_unref(readers->unreadable);
	g_hash_table_unref(readers->declared);
	g_hash_table_unref(readers->libraries);
}
