#include "select/resolve.h"

#include "select/stars.h"

#include <string.h>

/* Imports can form cycles that make a name ever longer. Real chains take a few steps. */
#define MAX_DEPTH 32

typedef struct Lookup Lookup;
struct Lookup {
	const Lookup *outer;
	const TiaSource *source;
	const char *name;
	guint depth;
};

typedef struct {
	TiaProgram *program;
	TiaStepFunc func;
	gpointer data;
	const Lookup *lookup; /* the innermost one under way */
	GHashTable *followed; /* what has been looked up at a fork; NULL before the first */
} Resolver;

static void follow_import(Resolver *resolver, TiaSource *from, const char *chain, char **rest);
static void follow_attributes(Resolver *resolver, TiaSource *module, char **parts,
			      gboolean with_stars);

static void emit(Resolver *resolver, TiaStepKind kind, TiaSource *source, const char *name,
		 char **rest)
{
	if (tia_budget_work(tia_program_budget(resolver->program), 1))
		resolver->func(&(TiaStep){kind, source, name, TIA_NO_UNIT, rest}, resolver->data);
}

static void emit_external(Resolver *resolver, const char *start, char **parts)
{
	g_autofree char *tail = g_strjoinv(".", parts);
	g_autofree char *name = g_strconcat(start, *start && *tail ? "." : "", tail, NULL);
	emit(resolver, TIA_STEP_EXTERNAL, NULL, name, parts);
}

static gboolean is_under_way(const Resolver *resolver, const TiaSource *source, const char *name)
{
	for (const Lookup *lookup = resolver->lookup; lookup; lookup = lookup->outer)
		if (lookup->source == source && g_str_equal(lookup->name, name))
			return TRUE;
	return FALSE;
}

/* Branches can meet again, and following each to its end would take exponential time. */
static gboolean is_new_fork(Resolver *resolver, const TiaSource *source, char **parts)
{
	if (!resolver->followed)
		resolver->followed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *chain = g_strjoinv(".", parts);
	return g_hash_table_add(resolver->followed, g_strconcat(source->path, ":", chain, NULL));
}

static void follow_star(Resolver *resolver, const TiaStar *star, char **parts)
{
	if (star->library) {
		emit_external(resolver, star->library, parts);
	} else if (star->missing) {
		/* It is compiled, or a global that has been entered in sys.modules. */
		g_autofree char *name = g_strndup(star->missing, strcspn(star->missing, "."));
		emit(resolver, TIA_STEP_NAME, star->module, name, parts);
		emit(resolver, TIA_STEP_OBJECT, star->module, name, parts);
		if (tia_source_bindings(star->module, name) || tia_source_is_open(star->module))
			emit(resolver, TIA_STEP_UNKNOWN, star->module, NULL, parts);
	} else {
		follow_attributes(resolver, star->module, parts, FALSE);
	}
}

static void follow_bindings(Resolver *resolver, TiaSource *source, const GArray *bindings,
			    char **parts)
{
	for (guint i = 0; bindings && i < bindings->len; i++) {
		const TiaBinding *binding = &g_array_index(bindings, TiaBinding, i);
		if (binding->import)
			follow_import(resolver, source, binding->import, parts + 1);
		else if (tia_budget_work(tia_program_budget(resolver->program), 1))
			resolver->func(&(TiaStep){TIA_STEP_OBJECT, source, *parts, binding->unit,
						  parts + 1},
				       resolver->data);
	}
}

/* Follows a global of `source`. Returns whether the source binds it by name. */
static gboolean follow_global(Resolver *resolver, TiaSource *source, char **parts,
			      gboolean with_stars)
{
	guint depth = resolver->lookup ? resolver->lookup->depth + 1 : 0;
	if (is_under_way(resolver, source, *parts))
		return TRUE;
	if (depth > MAX_DEPTH) {
		emit(resolver, TIA_STEP_MODULE, source, "*", parts + 1);
		return TRUE;
	}
	const GArray *bindings = tia_source_bindings(source, *parts);
	const GArray *stars =
		with_stars ? tia_stars_providers(resolver->program, source, *parts) : NULL;
	gboolean forks = (bindings ? bindings->len : 0) + (stars ? stars->len : 0) > 1;
	if (forks && depth && !is_new_fork(resolver, source, parts))
		return bindings != NULL;
	TiaBudget *budget = tia_program_budget(resolver->program);
	if (!tia_budget_enter(budget))
		return TRUE;
	emit(resolver, TIA_STEP_NAME, source, *parts, parts + 1);
	Lookup lookup = {resolver->lookup, source, *parts, depth};
	resolver->lookup = &lookup;
	follow_bindings(resolver, source, bindings, parts);
	for (guint i = 0; stars && i < stars->len; i++)
		follow_star(resolver, &g_array_index(stars, TiaStar, i), parts);
	resolver->lookup = lookup.outer;
	tia_budget_leave(budget);
	return bindings != NULL;
}

/* Without `with_stars`, the caller has already found what the module's star imports bring. */
static void follow_attributes(Resolver *resolver, TiaSource *module, char **parts,
			      gboolean with_stars)
{
	emit(resolver, TIA_STEP_SOURCE, module, NULL, parts);
	if (!*parts || strchr(*parts, '*')) {
		emit(resolver, TIA_STEP_MODULE, module, *parts, parts + (*parts != NULL));
		return;
	}
	TiaSource *below = tia_program_submodule(resolver->program, module, *parts);
	gboolean is_bound = follow_global(resolver, module, parts, with_stars);
	if (below)
		follow_attributes(resolver, below, parts + 1, TRUE);
	if (below || is_bound)
		return;
	emit(resolver, TIA_STEP_OBJECT, module, *parts, parts + 1);
	if (tia_source_is_open(module))
		emit(resolver, TIA_STEP_UNKNOWN, module, NULL, parts);
}

/* `from .a import b` means the submodule a, even if the package has rebound that name. */
static void follow_path(Resolver *resolver, TiaSource *module, char **parts, guint n_modules)
{
	for (; n_modules; n_modules--, parts++) {
		TiaSource *below = tia_program_submodule(resolver->program, module, *parts);
		if (!below)
			break;
		emit(resolver, TIA_STEP_SOURCE, module, NULL, parts);
		emit(resolver, TIA_STEP_NAME, module, *parts, parts + 1);
		module = below;
	}
	follow_attributes(resolver, module, parts, TRUE);
}

static void follow_import(Resolver *resolver, TiaSource *from, const char *chain, char **rest)
{
	gsize dots = strspn(++chain, ".");
	g_auto(GStrv) named = g_strsplit(chain + dots, ".", -1);
	guint n_named = g_strv_length(named);
	guint n_rest = rest ? g_strv_length(rest) : 0;
	g_autofree char **parts = g_new0(char *, n_named + n_rest + 1);
	for (guint i = 0; i < n_named + n_rest; i++)
		parts[i] = i < n_named ? named[i] : rest[i - n_named];

	if (dots) {
		TiaSource *package = tia_program_package_above(resolver->program, from, dots);
		if (package)
			follow_path(resolver, package, parts, n_named ? n_named - 1 : 0);
		return;
	}
	if (!n_named)
		return;
	const GPtrArray *modules = tia_program_top_level(resolver->program, *parts);
	for (guint i = 0; i < modules->len; i++)
		follow_path(resolver, modules->pdata[i], parts + 1, MAX(n_named, 2U) - 2);
	if (!modules->len)
		emit_external(resolver, "", parts);
}

static void follow_name(Resolver *resolver, TiaSource *source, guint class_unit, const char *chain)
{
	g_auto(GStrv) parts = g_strsplit(chain + (*chain == '.'), ".", -1);
	if (!*parts)
		return;
	gboolean is_member = *chain != '.' && class_unit != TIA_NO_UNIT &&
			     tia_source_member(source, class_unit, *parts) != TIA_NO_UNIT;
	if (*chain == '.' || is_member)
		emit(resolver, TIA_STEP_UNKNOWN, NULL, NULL, parts);
	if (*chain == '.')
		return;
	if (strchr(*parts, '*'))
		emit(resolver, TIA_STEP_MODULE, source, *parts, parts + 1);
	else if (!follow_global(resolver, source, parts, TRUE) && !is_member)
		emit_external(resolver, "builtins", parts);
}

void tia_resolve(TiaProgram *program, TiaSource *source, guint class_unit, const char *chain,
		 TiaStepFunc func, gpointer data)
{
	if (!tia_budget_enter(tia_program_budget(program)))
		return;
	Resolver resolver = {program, func, data, NULL, NULL};
	if (*chain == '@')
		follow_import(&resolver, source, chain, NULL);
	else
		follow_name(&resolver, source, class_unit, chain);
	g_clear_pointer(&resolver.followed, g_hash_table_unref);
	tia_budget_leave(tia_program_budget(program));
}

void tia_resolve_in_head(TiaProgram *program, TiaPlace place, const char *chain, TiaStepFunc func,
			 gpointer data)
{
	tia_resolve(program, place.source, tia_outline_owner(place.source->outline, place.unit),
		    chain, func, data);
}

const TiaUnit *tia_step_unit(const TiaStep *step)
{
	return step->kind == TIA_STEP_OBJECT && step->unit != TIA_NO_UNIT
		       ? &step->source->outline->units[step->unit]
		       : NULL;
}

typedef struct {
	gboolean (*is_wanted)(const char *name);
	gboolean is_found;
	gboolean has_rival; /* the name can also mean something else */
} Maker;

static void find_maker(const TiaStep *step, gpointer data)
{
	Maker *maker = data;
	if (step->kind == TIA_STEP_EXTERNAL && maker->is_wanted(step->name))
		maker->is_found = TRUE;
	else if (step->kind != TIA_STEP_NAME && step->kind != TIA_STEP_SOURCE)
		maker->has_rival = TRUE;
}

gboolean tia_object_is_made_by(TiaProgram *program, const TiaStep *object,
			       gboolean (*is_wanted)(const char *name))
{
	const TiaUnit *unit = tia_step_unit(object);
	Maker maker = {is_wanted, FALSE, FALSE};
	for (guint i = 0; unit && unit->shape.kind == TIA_UNIT_STATEMENT && i < unit->head.n_refs;
	     i++)
		if (unit->head.refs[i].flags & TIA_REF_OUTERMOST &&
		    unit->head.refs[i].flags & TIA_REF_CALLED)
			tia_resolve(program, object->source, TIA_NO_UNIT, unit->head.refs[i].chain,
				    find_maker, &maker);
	return maker.is_found;
}

gboolean tia_name_may_be(TiaProgram *program, TiaPlace place, const char *chain,
			 gboolean (*is_wanted)(const char *name))
{
	Maker maker = {is_wanted, FALSE, FALSE};
	tia_resolve_in_head(program, place, chain, find_maker, &maker);
	return maker.is_found;
}

gboolean tia_name_must_be(TiaProgram *program, TiaPlace place, const char *chain,
			  gboolean (*is_wanted)(const char *name))
{
	Maker maker = {is_wanted, FALSE, FALSE};
	tia_resolve_in_head(program, place, chain, find_maker, &maker);
	return maker.is_found && !maker.has_rival;
}

const char *tia_chain_last(const char *chain)
{
	const char *dot = strrchr(chain, '.');
	return dot ? dot + 1 : chain;
}
