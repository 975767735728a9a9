/* The names that pytest itself looks up: hooks, fixtures, marks, and the tests. */

#include "plan/analysis.h"

#include "plan/lore.h"
#include "plan/touch.h"
#include "repo/path.h"

#include <string.h>

void tia_reopen(TiaImpact *impact, guint file, const TiaCause *cause, gboolean may_hold_new_tests)
{
	TiaFileState *state = &impact->files[file];
	if (!state->reopened || (may_hold_new_tests && !state->may_hold_new_tests))
		state->reopened = cause;
	state->may_hold_new_tests |= may_hold_new_tests;
}

static guint index_of(const TiaImpact *impact, const TiaModule *module)
{
	return module->file - tia_map_file(impact->map, 0);
}

/* Marks the tests that can see a module's fixtures. */
static void mark_scope(TiaImpact *impact, const TiaModule *module, TiaMark mark)
{
	if (!(module->flags & TIA_FILE_PLUGIN)) {
		tia_mark_add(&impact->files[index_of(impact, module)].tests, mark);
		return;
	}
	const char *path = module->source->path;
	g_autofree char *dir =
		g_str_equal(tia_path_name(path), "conftest.py") ? tia_path_dir(path) : g_strdup("");
	for (guint i = 0; i < impact->map->files->len; i++)
		if (tia_path_below(dir, tia_map_file(impact->map, i)->path))
			tia_mark_add(&impact->files[i].tests, mark);
}

void tia_rule_pytest_fixture(TiaImpact *impact, TiaModule *module, const char *name,
			     guint unit_flags, const TiaCause *cause)
{
	if (!(module->flags & (TIA_FILE_TESTS | TIA_FILE_PLUGIN)))
		return;
	if (unit_flags & TIA_UNIT_AUTOUSE) {
		mark_scope(impact, module, tia_hit(cause));
		return;
	}
	g_autofree char *identity = g_strdup_printf("%d %s", TIA_FACT_FIXTURE, name);
	if (!g_hash_table_contains(impact->relations, identity))
		return;
	if (!module->fixture_scope) {
		module->fixture_scope = tia_watches_add_pair(
			impact->watches, 0, cause, "the test requests a fixture of that name");
		mark_scope(impact, module, (TiaMark){module->fixture_scope, NULL});
	}
	tia_mark_relation(impact, TIA_FACT_FIXTURE, name,
			  (TiaMark){module->fixture_scope << 1, NULL});
}

typedef struct {
	TiaImpact *impact;
	const TiaSymbol *symbol;
	guint flags; /* TiaUnitFlags of what the symbol can mean */
} Meaning;

static void find_fixture_maker(const TiaStep *step, gpointer meaning)
{
	const TiaUnit *unit = tia_step_unit(step);
	if (unit && unit->shape.kind == TIA_UNIT_STATEMENT)
		((Meaning *)meaning)->flags |= unit->shape.flags;
}

static void find_fixture(const TiaStep *step, gpointer data)
{
	Meaning *meaning = data;
	const TiaUnit *unit = tia_step_unit(step);
	if (unit)
		meaning->flags |= unit->shape.flags;
	/* After `always = fixture(autouse=True)`, `@always` makes such a fixture. */
	for (guint i = 0; unit && i < unit->head.n_refs; i++)
		if (unit->head.refs[i].flags & TIA_REF_DECORATOR)
			tia_resolve(meaning->impact->program, step->source, TIA_NO_UNIT,
				    unit->head.refs[i].chain, find_fixture_maker, meaning);
	/* Any string in its decorator may be the name that it is requested by. */
	for (guint i = 0; unit && unit->shape.flags & TIA_UNIT_FIXTURE && i < unit->head.n_refs;
	     i++)
		if (unit->head.refs[i].flags & TIA_REF_QUOTED)
			tia_rule_pytest_fixture(meaning->impact, meaning->symbol->module,
						unit->head.refs[i].chain + 1, 0,
						meaning->symbol->mark.cause);
	/* A library's name that a conftest imports and never uses is there for pytest to find. */
	if (step->kind == TIA_STEP_EXTERNAL && !meaning->symbol->readers->len &&
	    meaning->symbol->module->flags & TIA_FILE_PLUGIN && strchr(step->name, '.') &&
	    tia_program_is_library(meaning->impact->program, step->name))
		meaning->flags |= TIA_UNIT_FIXTURE | TIA_UNIT_AUTOUSE;
}

static gboolean looks_like_test(const char *name)
{
	return g_ascii_strncasecmp(name, "test", strlen("test")) == 0;
}

static gboolean was_collected(TiaImpact *impact, const TiaModule *module, const char *name)
{
	if (!impact->collected) {
		impact->collected = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
		for (guint i = 0; i < impact->map->tests->len; i++) {
			const char *id = tia_map_test(impact->map, i)->id;
			const char *names = strstr(id, "::");
			if (names)
				g_hash_table_add(
					impact->collected,
					g_strndup(id, names + 2 - id + strcspn(names + 2, ":[")));
		}
	}
	g_autofree char *id = g_strconcat(module->source->path, "::", name, NULL);
	return g_hash_table_contains(impact->collected, id);
}

/* Whether pytest has passed over the name in this file, bound as it is now. */
static gboolean was_passed_over(const TiaModule *module, const char *name)
{
	const GArray *bindings = tia_source_bindings(module->source, name);
	for (guint i = 0; bindings && i < bindings->len; i++)
		if (tia_module_old_unit(module, g_array_index(bindings, TiaBinding, i).unit) ==
		    TIA_NO_UNIT)
			return FALSE;
	return bindings != NULL;
}

typedef struct {
	TiaImpact *impact;
	gboolean was_passed_over;
	gboolean may_be_test;
} Candidate;

/* Settings can make a test of any function or class, and unittest of any that has its base. */
static void find_test(const TiaStep *step, gpointer data)
{
	Candidate *candidate = data;
	const TiaUnit *unit = tia_step_unit(step);
	if (unit && unit->shape.kind == TIA_UNIT_CLASS)
		candidate->may_be_test |=
			!candidate->was_passed_over ||
			tia_is_test_case(candidate->impact, (TiaPlace){step->source, step->unit});
	else if (unit)
		candidate->may_be_test |=
			!candidate->was_passed_over &&
			(unit->shape.kind == TIA_UNIT_FUNCTION || !tia_object_is_plain(unit));
	else if (step->kind == TIA_STEP_EXTERNAL)
		candidate->may_be_test |=
			!candidate->was_passed_over &&
			tia_program_is_library(candidate->impact->program, step->name);
}

static gboolean may_be_test(TiaImpact *impact, const TiaModule *module, const char *name)
{
	if (looks_like_test(name) || was_collected(impact, module, name))
		return TRUE;
	Candidate candidate = {impact, was_passed_over(module, name), FALSE};
	tia_resolve(impact->program, module->source, TIA_NO_UNIT, name, find_test, &candidate);
	return candidate.may_be_test;
}

void tia_rule_pytest_name(TiaImpact *impact, TiaSymbol *symbol, TiaMark mark)
{
	TiaModule *module = symbol->module;
	gboolean is_package = module->source->package && module->file;
	if (!(mark.mask & TIA_HIT) ||
	    !(module->flags & (TIA_FILE_TESTS | TIA_FILE_PLUGIN) || is_package))
		return;
	if (module->flags & TIA_FILE_PLUGIN ? tia_lore_governs_session(symbol->name)
					    : g_str_equal(symbol->name, "pytest_plugins"))
		tia_mark_add(&impact->everyone,
			     tia_hit(tia_plan_cause(impact->plan, mark.cause, module->source->path,
						    0, "pytest applies %s to the whole session",
						    symbol->name)));
	/* pytest also runs the setup_module of a package around the tests in it. */
	for (guint i = 0; tia_lore_governs_tests(symbol->name) &&
			  !g_str_equal(symbol->name, "pytest") && i < impact->map->files->len;
	     i++) {
		const TiaFile *file = tia_map_file(impact->map, i);
		if (file->flags & TIA_FILE_TESTS &&
		    (file == module->file ||
		     (is_package && tia_path_below(module->source->package, file->path)))) {
			tia_mark_add(&impact->files[i].tests, mark);
			tia_reopen(impact, i, mark.cause, TRUE);
		}
	}
	if (module->flags & TIA_FILE_TESTS && may_be_test(impact, module, symbol->name))
		tia_reopen(impact, index_of(impact, module), mark.cause, TRUE);

	Meaning meaning = {impact, symbol, 0};
	tia_resolve(impact->program, module->source, TIA_NO_UNIT, symbol->name, find_fixture,
		    &meaning);
	/* Any call can have made a fixture, so it is enough that a test requests the name. */
	tia_rule_pytest_fixture(impact, module, symbol->name,
				meaning.flags & TIA_UNIT_FIXTURE ? meaning.flags : 0, mark.cause);
}

static gboolean changes_a_test_method(const TiaImpact *impact, TiaMask holders)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, impact->member_bits);
	for (gpointer name, namers; g_hash_table_iter_next(&each, &name, &namers);)
		if (*(const TiaMask *)namers & holders << 1 && looks_like_test(name))
			return TRUE;
	return FALSE;
}

/* What a test module defines or inherits can change which tests it has. */
void tia_rule_pytest_collection(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark)
{
	if (!(module->flags & TIA_FILE_TESTS))
		return;
	const TiaShape *shape = &tia_module_unit(module, unit)->shape;
	if (mark.mask & TIA_HIT && shape->kind != TIA_UNIT_IMPORT)
		tia_reopen(impact, index_of(impact, module), mark.cause, TRUE);
	TiaMask holders = mark.mask & TIA_HOLDERS & ~TIA_HOLDS_METADATA;
	if (holders && (shape->kind == TIA_UNIT_CLASS || changes_a_test_method(impact, holders) ||
			may_be_test(impact, module, shape->name))) {
		TiaMark met = tia_watches_settle(impact->watches,
						 (TiaMark){holders | holders << 1, NULL});
		tia_reopen(impact, index_of(impact, module), met.cause->from, TRUE);
	}
}
