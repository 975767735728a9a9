#include "plan/analysis.h"

#include "plan/libraries.h"
#include "plan/lore.h"

#include <string.h>

typedef struct {
	TiaImpact *impact;
	TiaReader reader;
	const TiaRef *ref;
	TiaMask habits; /* what the usage as a whole does */
} Site;

static void add_reader(GArray *readers, const Site *site, const char *pattern)
{
	TiaReader reader = site->reader;
	reader.pattern = tia_plan_keep(site->impact->plan, pattern);
	/* An array grows by doubling. */
	if (tia_budget_hold(site->impact->budget, 2 * sizeof reader))
		g_array_append_val(readers, reader);
}

static void add_attribute(Site *site, const char *name)
{
	TiaImpact *impact = site->impact;
	if (strchr(name, '*')) {
		if (impact->rules->trust_dynamic)
			return;
		if (name[strspn(name, "*")])
			add_reader(impact->computed, site, name);
		else
			site->habits |= TIA_LISTS_MEMBERS;
		return;
	}
	if (site->reader.in_head && site->ref->flags & TIA_REF_QUOTED)
		g_hash_table_add(impact->declared, g_strdup(name));
	if (tia_lore_reads_metadata(name))
		site->habits |= TIA_READS_METADATA;
	GArray *readers = g_hash_table_lookup(impact->attributes, name);
	if (!readers)
		g_hash_table_insert(impact->attributes, g_strdup(name),
				    readers = g_array_new(FALSE, FALSE, sizeof(TiaReader)));
	add_reader(readers, site, NULL);
}

static void note_external(Site *site, const char *name)
{
	if (site->ref->flags & (TIA_REF_IMPORT | TIA_REF_ANNOTATION | TIA_REF_QUOTED))
		return;
	const char *last = tia_chain_last(name);
	gboolean is_help = g_str_equal(name, "builtins.help") || g_str_has_prefix(name, "pydoc.") ||
			   g_str_has_prefix(name, "doctest.");
	if (tia_program_is_library(site->impact->program, name)) {
		site->habits |= TIA_USES_LIBRARY;
		g_hash_table_add(site->impact->libraries, g_strndup(name, strcspn(name, ".")));
	}
	if (is_help || tia_lore_reads_metadata(last))
		site->habits |= TIA_READS_METADATA;
	if (is_help || tia_lore_lists_members(last))
		site->habits |= TIA_LISTS_MEMBERS;
}

static void note_module(Site *site, const TiaStep *step)
{
	TiaModule *module = tia_module_of(site->impact, step->source);
	guint flags = site->ref->flags;
	/* A module's name in a string is mostly a logger's. The recorder sees it if it is imported.
	 */
	if (flags & TIA_REF_QUOTED && !step->name)
		return;
	if (g_strcmp0(site->ref->alias, "*") == 0)
		g_ptr_array_add(module->star_importers, site->reader.module);
	else if (step->name ? !site->impact->rules->trust_dynamic
			    : flags & TIA_REF_VALUE && !(flags & TIA_REF_ANNOTATION))
		add_reader(module->readers, site, step->name ? step->name : "*");
}

static void note_step(const TiaStep *step, gpointer data)
{
	Site *site = data;
	gboolean is_kept =
		(site->ref->flags & (TIA_REF_VALUE | TIA_REF_BASE | TIA_REF_IMPORT)) != 0;
	site->reader.is_held = is_kept || *step->rest;
	site->reader.is_loose = FALSE;
	if (step->kind == TIA_STEP_NAME)
		add_reader(tia_module_symbol(site->impact,
					     tia_module_of(site->impact, step->source), step->name)
				   ->readers,
			   site, NULL);
	if (step->kind == TIA_STEP_MODULE)
		note_module(site, step);
	if (step->kind == TIA_STEP_EXTERNAL)
		note_external(site, step->name);
	/* A module's __getattr__ may hand out, and keep, the global of any other. */
	if (step->kind == TIA_STEP_UNKNOWN && step->source && !(site->ref->flags & TIA_REF_QUOTED))
		add_reader(site->impact->unreadable, site, *step->rest);
	if (step->kind == TIA_STEP_NAME || step->kind == TIA_STEP_SOURCE ||
	    step->kind == TIA_STEP_EXTERNAL)
		return;
	site->reader.is_loose = step->kind == TIA_STEP_UNKNOWN;
	for (char **name = step->rest; *name; name++) {
		site->reader.is_held = is_kept || name[1];
		add_attribute(site, *name);
	}
}

static TiaMask index_usage(TiaImpact *impact, TiaModule *module, guint unit, gboolean in_head)
{
	const TiaUnit *whole = tia_module_unit(module, unit);
	const TiaUsage *usage = in_head ? &whole->head : &whole->body;
	guint owner = in_head ? tia_outline_owner(module->source->outline, unit) : TIA_NO_UNIT;
	Site site = {.impact = impact,
		     .reader = {.module = module, .unit = unit, .in_head = in_head}};
	for (guint i = 0; i < usage->n_refs; i++) {
		site.ref = &usage->refs[i];
		site.reader.flags = site.ref->flags;
		tia_resolve(impact->program, module->source, owner, site.ref->chain, note_step,
			    &site);
	}
	if (usage->flags & TIA_USE_FINDS_MODULES && !impact->rules->trust_dynamic)
		site.habits |= TIA_FINDS_MODULES;
	if (usage->flags & TIA_USE_UNREADABLE)
		site.habits |= TIA_USES_LIBRARY | TIA_READS_METADATA | TIA_LISTS_MEMBERS |
			       TIA_FINDS_MODULES;
	gboolean peeks = usage->flags & TIA_USE_PEEKS_AT_MODULES && !impact->rules->trust_dynamic;
	if ((peeks || site.habits & TIA_FINDS_MODULES) && site.habits & TIA_LISTS_MEMBERS) {
		site.reader = (TiaReader){module, unit, TIA_REF_VALUE, in_head, TRUE, FALSE, NULL};
		add_reader(impact->unreadable, &site, "*");
	}
	return site.habits;
}

static gboolean checks_members(const char *decorator)
{
	return g_str_equal(tia_chain_last(decorator), "runtime_checkable");
}

/* isinstance() looks up each member that a protocol declares. */
static void index_protocol_member(TiaImpact *impact, TiaModule *module, guint unit, guint owner)
{
	const TiaUsage *head = &tia_module_unit(module, owner)->head;
	for (guint i = 0; i < head->n_refs; i++) {
		Site site = {impact,
			     {.module = module, .unit = owner, .in_head = TRUE},
			     &head->refs[i],
			     0};
		if (site.ref->flags & TIA_REF_DECORATOR &&
		    tia_name_may_be(impact->program, (TiaPlace){module->source, owner},
				    site.ref->chain, checks_members))
			add_attribute(&site, tia_module_unit(module, unit)->shape.name);
	}
}

static gboolean is_concrete(const char *decorator)
{
	return !strstr(decorator, "abstract") && tia_library_is_pure(decorator, FALSE);
}

static gboolean may_be_abstract(TiaImpact *impact, TiaPlace place)
{
	const TiaUnit *unit = tia_place_unit(place);
	for (guint i = 0; unit->shape.parent != TIA_NO_UNIT && i < unit->head.n_refs; i++)
		if (unit->head.refs[i].flags & TIA_REF_DECORATOR &&
		    !tia_name_must_be(impact->program, place, unit->head.refs[i].chain,
				      is_concrete))
			return TRUE;
	return FALSE;
}

static void index_module(TiaImpact *impact, TiaModule *module)
{
	for (guint unit = 0; unit < module->source->outline->n_units; unit++) {
		TiaMask head = index_usage(impact, module, unit, TRUE);
		TiaMask body = index_usage(impact, module, unit, FALSE);
		if (tia_module_unit(module, unit)->shape.kind == TIA_UNIT_CLASS)
			module->definitions[unit].local |=
				tia_class_traits(impact, (TiaPlace){module->source, unit});
		if (may_be_abstract(impact, (TiaPlace){module->source, unit}))
			g_hash_table_add(impact->abstract,
					 (char *)tia_module_unit(module, unit)->shape.name);
		/* A schema's field is named for the member that it reads from other objects. */
		guint owner = tia_outline_owner(module->source->outline, unit);
		if (owner != TIA_NO_UNIT && head & TIA_USES_LIBRARY &&
		    tia_module_unit(module, unit)->shape.kind == TIA_UNIT_STATEMENT)
			g_hash_table_add(impact->declared,
					 g_strdup(tia_module_unit(module, unit)->shape.name));
		if (owner != TIA_NO_UNIT)
			index_protocol_member(impact, module, unit, owner);
		tia_mark_run(impact, module, unit, (TiaMark){head | body, NULL});
		tia_mark_definition(impact, module, unit, (TiaMark){head & TIA_USES_LIBRARY, NULL},
				    head);
	}
}

static void mark_habits_of_facts(TiaImpact *impact)
{
	for (guint i = 0; i < impact->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(impact->map, i);
		if (fact->kind == TIA_FACT_LIBRARY)
			impact->facts[i].mask |= TIA_USES_LIBRARY;
		if (fact->kind == TIA_FACT_READ)
			impact->facts[i].mask |= TIA_READS_DATA;
		if (fact->kind != TIA_FACT_MENTION)
			continue;
		if (g_str_equal(fact->key, "import_module"))
			impact->facts[i].mask |= TIA_FINDS_MODULES;
		if (tia_lore_reads_metadata(fact->key) || g_str_equal(fact->key, "help"))
			impact->facts[i].mask |= TIA_READS_METADATA;
		if (tia_lore_lists_members(fact->key) ||
		    g_strv_contains((const char *const[]){"__dict__", "dir", "getattr", "help",
							  "vars", NULL},
				    fact->key))
			impact->facts[i].mask |= TIA_LISTS_MEMBERS;
	}
}

void tia_readers_index(TiaImpact *impact)
{
	if (impact->attributes)
		return;
	impact->attributes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						   (GDestroyNotify)g_array_unref);
	g_autoptr(GPtrArray) paths = g_ptr_array_new();
	for (guint i = 0; i < impact->map->files->len; i++)
		if (tia_map_file(impact->map, i)->flags & TIA_FILE_LOADED)
			g_ptr_array_add(paths, (char *)tia_map_file(impact->map, i)->path);
	impact->world->expect(impact->world, paths);
	for (guint i = 0; i < paths->len; i++)
		index_module(impact, tia_module_at(impact, paths->pdata[i]));
	mark_habits_of_facts(impact);
	impact->has_news = TRUE;
}
