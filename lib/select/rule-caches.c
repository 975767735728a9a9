/* What was kept in a cache selects the tests that find it there. */

#include "select/marking.h"

#include "select/keepers.h"
#include "select/libraries.h"
#include "source/words.h"

#include <string.h>

#define FACTS_PER_STEP 16

/* What a function has put in a global is there for any reader. */
static void mark_rebound_globals(TiaMarking *marking, TiaModule *module, guint unit, TiaMark kept)
{
	const TiaUsage *body = &tia_module_unit(module, unit)->body;
	for (guint i = 0; i < body->n_refs; i++)
		if (body->refs[i].flags & TIA_REF_ASSIGNED && !strpbrk(body->refs[i].chain, ".@*"))
			tia_mark_symbol(marking, module, body->refs[i].chain, kept);
}

/* What follows a name in a chain, as ".add" in "store.cache.add"; NULL if the chain lacks it. */
static const char *tail_after(const char *chain, const char *name)
{
	for (gsize length; *chain; chain += length + (chain[length] == '.')) {
		length = strcspn(chain, ".");
		if (length == strlen(name) && strncmp(chain, name, length) == 0)
			return chain + length;
	}
	return NULL;
}

/* Whether a function changes the object of that global, as any method of an `is_opaque` one may. */
static gboolean is_filled(const TiaSymbol *symbol, gboolean is_opaque)
{
	for (guint i = 0; i < symbol->readers->len; i++) {
		const TiaReader *reader = &g_array_index(symbol->readers, TiaReader, i);
		const TiaUsage *body = &tia_module_unit(reader->module, reader->unit)->body;
		for (guint j = 0; !reader->in_head && j < body->n_refs; j++) {
			const char *tail = tail_after(body->refs[j].chain, symbol->name);
			guint flags = body->refs[j].flags;
			if (tail && (tia_use_changes_object(tail, flags) ||
				     (is_opaque && *tail && flags & TIA_REF_CALLED)))
				return TRUE;
		}
	}
	return FALSE;
}

static gboolean makes_opaque_object(const char *name)
{
	return !tia_library_makes_plain_value(name);
}

static gboolean is_left_changed(const TiaMarking *marking, const TiaSymbol *symbol)
{
	g_autofree char *key = g_strconcat(symbol->module->source->path, ":", symbol->name, NULL);
	return tia_relation_mark(marking, TIA_FACT_TOUCHES, key) != NULL;
}

typedef struct {
	TiaMarking *marking;
	TiaMark kept;
} Filling;

static void mark_readers_if_cache(const TiaStep *step, gpointer data)
{
	const Filling *filling = data;
	if (!tia_step_unit(step) || tia_step_unit(step)->shape.kind != TIA_UNIT_STATEMENT)
		return;
	const TiaSymbol *symbol = tia_module_symbol(
		filling->marking, tia_module_of(filling->marking, step->source), step->name);
	TiaProgram *program = filling->marking->program;
	if ((tia_object_is_made_by(program, step, tia_library_makes_conduit) &&
	     !is_left_changed(filling->marking, symbol)) ||
	    !is_filled(symbol, tia_object_is_made_by(program, step, makes_opaque_object)))
		return;
	for (guint i = 0; i < symbol->readers->len; i++) {
		const TiaReader *reader = &g_array_index(symbol->readers, TiaReader, i);
		if (!reader->in_head)
			tia_mark_run(filling->marking, reader->module, reader->unit, filling->kept);
	}
}

/* Several functions can fill and read one cache, and each finds what the others have kept. */
static void mark_fellow_readers(TiaMarking *marking, TiaModule *module, guint unit, TiaMark kept)
{
	const TiaUsage *body = &tia_module_unit(module, unit)->body;
	for (guint i = 0; i < body->n_refs; i++)
		tia_resolve(marking->program, module->source, TIA_NO_UNIT, body->refs[i].chain,
			    mark_readers_if_cache, &(Filling){marking, kept});
}

/* A table of classes keeps nothing of what tests have put in those classes. */
static gboolean reaches_globals(const TiaMarking *marking, guint old)
{
	const TiaMark *table =
		tia_relation_mark(marking, TIA_FACT_CLASS, TIA_ANY_CLASS TIA_PERHAPS_TOUCHED);
	if (!table)
		return TRUE;
	g_autoptr(GArray) deps =
		tia_map_expand(marking->map, tia_map_unit(marking->map, old)->fills);
	gboolean is_table = FALSE;
	TiaMark mark = {0};
	for (guint i = 0; i < deps->len; i++) {
		TiaDep dep = g_array_index(deps, TiaDep, i);
		const TiaMark *each =
			(tia_dep_kind(dep) == TIA_DEP_UNIT ? marking->units : marking->facts) +
			tia_dep_index(dep);
		is_table |= each == table;
		/* A hit that it has only from what it keeps says nothing new. */
		gboolean is_echo = g_hash_table_contains(marking->judged, each) &&
				   each == &marking->units[old];
		mark.mask |= each->mask & ~(TiaMask)(is_echo ? TIA_HIT : 0);
	}
	mark.mask &= ~TIA_HOLDERS | table->mask;
	return !is_table || tia_settle(marking, mark).mask;
}

/* A decorator can put a function into any object that a library takes from its module. */
static void mark_lookups(TiaMarking *marking, const TiaModule *module, TiaMark kept)
{
	g_autofree char *start = g_strconcat(module->source->path, ":", NULL);
	tia_budget_work(marking->budget, marking->map->facts->len / FACTS_PER_STEP);
	for (guint i = 0; i < marking->map->facts->len; i++) {
		const TiaFact *fact = tia_map_fact(marking->map, i);
		if (fact->kind == TIA_FACT_LOOKUP && g_str_has_prefix(fact->key, start))
			tia_mark_relation(marking, fact->kind, fact->key, kept);
	}
}

/* A map is recorded without tia.pure, so that it holds for a clone that lacks the setting. */
static gboolean is_declared_pure(TiaMarking *marking, const TiaUnit *unit)
{
	if (!*marking->settings->pure || unit->shape.flags & TIA_UNIT_CACHE_NAMED)
		return FALSE;
	if (!marking->kept) {
		g_autoptr(GPtrArray) paths = tia_loaded_paths(marking);
		marking->kept = tia_keepers_find(marking->inputs, marking->settings,
						 marking->settings->pure, paths);
	}
	return !g_hash_table_contains(marking->kept, unit);
}

/* The tests that met an object which had the attribute already count as having touched this. */
static void mark_lazy_readers(TiaMarking *marking, TiaModule *module, guint unit, TiaMark kept)
{
	g_autofree char *attribute = tia_module_dotted(module, unit);
	kept.cause = tia_module_cause(marking, module, unit, kept.cause, "keeps a result of that");
	tia_rule_member(marking, attribute, tia_module_unit(module, unit)->shape.name,
			TIA_MEMBER_METHOD, kept);
}

/* A later caller gets what a function has kept, without running the code that made it. */
void tia_rule_cache(TiaMarking *marking, guint old)
{
	const TiaMapUnit *recorded = tia_map_unit(marking->map, old);
	gboolean is_function = tia_shape_has_body(&recorded->shape);
	TiaMark kept = tia_settle(marking, marking->sets[recorded->fills]);
	gboolean is_memo = (recorded->shape.flags & TIA_UNIT_MEMO) != 0;
	gboolean is_lazy = !is_memo && recorded->shape.flags & TIA_UNIT_LAZY;
	if (is_memo || is_lazy)
		tia_mark_add(&kept, tia_settle_unseen(marking, marking->units[old]));
	if (!kept.mask)
		return;
	TiaModule *module;
	guint unit = tia_current_unit(marking, old, &module);
	if (unit == TIA_NO_UNIT)
		return;
	gboolean stores =
		(recorded->shape.flags & (TIA_UNIT_FILLS_SHARED | TIA_UNIT_FILLS_SELF)) != 0;
	/* One whose wrapper the recorder has followed has no flag for that. */
	gboolean is_wrapped = is_memo || (is_function && !stores);
	if (is_lazy)
		mark_lazy_readers(marking, module, unit, kept);
	if (is_lazy || (is_wrapped && is_declared_pure(marking, tia_module_unit(module, unit)))) {
		if (!stores)
			return;
		is_memo = FALSE;
	}
	if (kept.mask & ~marking->units[old].mask & TIA_HIT) {
		g_hash_table_add(marking->judged, &marking->units[old]);
		kept.cause = tia_module_cause(marking, module, unit, kept.cause,
					      is_function ? "keeps a result of that"
							  : "was filled by a test that ran that");
	}
	tia_mark_run(marking, module, unit, kept);
	tia_readers_index(marking);
	mark_rebound_globals(marking, module, unit, kept);
	if (recorded->shape.flags & TIA_UNIT_FILLS_SHARED &&
	    (is_memo || reaches_globals(marking, old)))
		mark_fellow_readers(marking, module, unit, kept);
	/* What a module's __getattr__ has kept can be any global that it does not bind. */
	if (tia_is_module_getattr(&recorded->shape))
		tia_mark_unbound_names(marking, module, kept);
	if (!is_function && !is_memo)
		tia_rule_container(marking, module, unit, kept);
	if (!is_memo)
		return;
	if (is_function && kept.mask & TIA_HIT &&
	    tia_outline_owner(module->source->outline, unit) == TIA_NO_UNIT)
		mark_lookups(marking, module, tia_mark_only(kept, TIA_HIT));
	while (tia_module_unit(module, unit)->shape.kind == TIA_UNIT_INNER) {
		unit = tia_module_unit(module, unit)->shape.parent;
		tia_mark_run(marking, module, unit, kept);
	}
	tia_mark_bound_names(marking, module, tia_outline_owner(module->source->outline, unit),
			     &tia_module_unit(module, unit)->shape, kept);
}
