#include "plan/receivers.h"

#include "plan/lore.h"
#include "plan/resolve.h"

typedef struct {
	TiaProgram *program;
	GArray *found;
} Search;

/* So many take as long to compare as a name takes to look up. */
#define PLACES_PER_STEP 64

static gboolean add_new(TiaProgram *program, GArray *places, TiaPlace place)
{
	if (!tia_budget_work(tia_program_budget(program), places->len / PLACES_PER_STEP))
		return FALSE;
	for (guint i = 0; i < places->len; i++)
		if (tia_place_unit(g_array_index(places, TiaPlace, i)) == tia_place_unit(place))
			return FALSE;
	g_array_append_val(places, place);
	return TRUE;
}

static void each_use(Search *search, TiaSource *source, const TiaUsage *usage, guint flags,
		     TiaStepFunc func)
{
	for (guint i = 0; i < usage->n_refs; i++)
		if (usage->refs[i].flags & flags && !(usage->refs[i].flags & TIA_REF_ANNOTATION))
			tia_resolve(search->program, source, TIA_NO_UNIT, usage->refs[i].chain,
				    func, search);
}

static gboolean ends_at(const TiaStep *step, TiaUnitKind kind)
{
	return tia_step_unit(step) && tia_step_unit(step)->shape.kind == kind;
}

static void add_lineage(Search *search, TiaPlace class);

static void add_base(const TiaStep *step, gpointer search)
{
	if (ends_at(step, TIA_UNIT_CLASS))
		add_lineage(search, (TiaPlace){step->source, step->unit});
}

static void add_lineage(Search *search, TiaPlace class)
{
	if (add_new(search->program, search->found, class))
		each_use(search, class.source, &tia_place_unit(class)->head, TIA_REF_BASE,
			 add_base);
}

GArray *tia_inherited_members(TiaProgram *program, TiaPlace class, const char *name)
{
	g_autoptr(GArray) lineage = g_array_new(FALSE, FALSE, sizeof(TiaPlace));
	add_lineage(&(Search){program, lineage}, class);
	GArray *members = g_array_new(FALSE, FALSE, sizeof(TiaPlace));
	for (guint i = 0; i < lineage->len; i++) {
		TiaPlace member = tia_place_member(g_array_index(lineage, TiaPlace, i), name);
		if (member.unit != TIA_NO_UNIT)
			g_array_append_val(members, member);
	}
	return members;
}

typedef struct {
	TiaProgram *program;
	GHashTable *seen; /* TiaUnit */
	gboolean is_found;
} Ancestry;

static void seek_type(Ancestry *ancestry, TiaPlace class);

static void seek_type_in_base(const TiaStep *step, gpointer data)
{
	Ancestry *ancestry = data;
	ancestry->is_found |= step->kind == TIA_STEP_EXTERNAL && tia_lore_is_metaclass(step->name);
	if (ends_at(step, TIA_UNIT_CLASS))
		seek_type(ancestry, (TiaPlace){step->source, step->unit});
}

static void seek_type(Ancestry *ancestry, TiaPlace class)
{
	const TiaUnit *unit = tia_place_unit(class);
	if (!g_hash_table_add(ancestry->seen, (gpointer)unit))
		return;
	for (guint i = 0; i < unit->head.n_refs; i++)
		if (unit->head.refs[i].flags & TIA_REF_BASE &&
		    !(unit->head.refs[i].flags & TIA_REF_KEYWORD))
			tia_resolve_in_head(ancestry->program, class, unit->head.refs[i].chain,
					    seek_type_in_base, ancestry);
}

gboolean tia_is_metaclass(TiaProgram *program, TiaPlace class)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	Ancestry ancestry = {program, seen, FALSE};
	seek_type(&ancestry, class);
	return ancestry.is_found;
}

static void add_class(const TiaStep *step, gpointer data)
{
	const Search *search = data;
	if (ends_at(step, TIA_UNIT_CLASS))
		tia_receivers_add(search->program, (TiaPlace){step->source, step->unit},
				  search->found);
}

static void add_part(const TiaStep *step, gpointer data)
{
	const Search *search = data;
	if (ends_at(step, TIA_UNIT_CLASS) || ends_at(step, TIA_UNIT_STATEMENT))
		tia_receivers_add(search->program, (TiaPlace){step->source, step->unit},
				  search->found);
}

static void add_products(const TiaStep *step, gpointer search)
{
	if (ends_at(step, TIA_UNIT_FUNCTION))
		each_use(search, step->source, &tia_step_unit(step)->body, TIA_REF_CALLED,
			 add_class);
}

void tia_receivers_add(TiaProgram *program, TiaPlace object, GArray *receivers)
{
	if (!add_new(program, receivers, object))
		return;
	Search search = {program, receivers};
	const TiaUnit *unit = tia_place_unit(object);
	if (unit->shape.kind == TIA_UNIT_STATEMENT) {
		each_use(&search, object.source, &unit->head, TIA_REF_CALLED | TIA_REF_VALUE,
			 add_part);
		each_use(&search, object.source, &unit->head, TIA_REF_CALLED, add_products);
		return;
	}
	each_use(&search, object.source, &unit->head, TIA_REF_BASE, add_class);
	guint constructor = tia_source_member(object.source, object.unit, "__init__");
	if (constructor != TIA_NO_UNIT)
		each_use(&search, object.source, &object.source->outline->units[constructor].body,
			 TIA_REF_CALLED, add_class);
}
