/* The names that pytest itself looks up: hooks, fixtures, marks, and the tests. */

#include "select/marking.h"

#include "base/path.h"
#include "git/key.h"
#include "select/names.h"

#include <string.h>

void tia_reopen(TiaMarking *marking, guint file, const TiaCause *cause, gboolean may_hold_new_tests)
{
	TiaFileMarks *state = &marking->files[file];
	if (!state->reopened || (may_hold_new_tests && !state->may_hold_new_tests))
		state->reopened = cause;
	state->may_hold_new_tests |= may_hold_new_tests;
}

static guint index_of(const TiaMarking *marking, const TiaModule *module)
{
	return module->file - tia_map_file(marking->map, 0);
}

/* Marks the tests that can see a module's fixtures. */
static void mark_scope(TiaMarking *marking, const TiaModule *module, TiaMark mark)
{
	if (!(module->flags & TIA_FILE_PLUGIN)) {
		tia_mark_add(&marking->files[index_of(marking, module)].tests, mark);
		return;
	}
	const char *path = module->source->path;
	g_autofree char *dir =
		g_str_equal(tia_path_name(path), "conftest.py") ? tia_path_dir(path) : g_strdup("");
	for (guint i = 0; i < marking->map->files->len; i++)
		if (tia_path_below(dir, tia_map_file(marking->map, i)->path))
			tia_mark_add(&marking->files[i].tests, mark);
}

static void mark_fixture(TiaMarking *marking, TiaModule *module, const char *name, guint unit_flags,
			 const TiaCause *cause)
{
	if (!(module->flags & (TIA_FILE_TESTS | TIA_FILE_PLUGIN)))
		return;
	if (unit_flags & TIA_UNIT_AUTOUSE) {
		mark_scope(marking, module, tia_hit(cause));
		return;
	}
	g_autofree char *identity = g_strdup_printf("%d %s", TIA_FACT_FIXTURE, name);
	if (!g_hash_table_contains(marking->relations, identity))
		return;
	if (!module->fixture_scope) {
		module->fixture_scope = tia_watches_add_pair(
			marking->watches, TIA_WATCH_CHANGE, 0,
			tia_cause_new(marking->causes, cause, NULL, 0,
				      "the test requests a fixture of that name"));
		mark_scope(marking, module, (TiaMark){module->fixture_scope, NULL});
	}
	tia_mark_relation(marking, TIA_FACT_FIXTURE, name,
			  (TiaMark){module->fixture_scope << 1, NULL});
}

typedef struct {
	TiaMarking *marking;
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
			tia_resolve(meaning->marking->program, step->source, TIA_NO_UNIT,
				    unit->head.refs[i].chain, find_fixture_maker, meaning);
	/* Any string in its decorator may be the name that it is requested by. */
	for (guint i = 0; unit && unit->shape.flags & TIA_UNIT_FIXTURE && i < unit->head.n_refs;
	     i++)
		if (unit->head.refs[i].flags & TIA_REF_QUOTED)
			mark_fixture(meaning->marking, meaning->symbol->module,
				     unit->head.refs[i].chain + 1, 0, meaning->symbol->mark.cause);
	/* A library's name that a conftest imports and never uses is there for pytest to find. */
	if (step->kind == TIA_STEP_EXTERNAL && !meaning->symbol->readers->len &&
	    meaning->symbol->module->flags & TIA_FILE_PLUGIN && strchr(step->name, '.') &&
	    tia_program_is_library(meaning->marking->program, step->name))
		meaning->flags |= TIA_UNIT_FIXTURE | TIA_UNIT_AUTOUSE;
}

void tia_rule_pytest_name(TiaMarking *marking, TiaSymbol *symbol, TiaMark mark)
{
	TiaModule *module = symbol->module;
	gboolean is_package = module->source->package && module->file;
	if (!(mark.mask & TIA_HIT) ||
	    !(module->flags & (TIA_FILE_TESTS | TIA_FILE_PLUGIN) || is_package))
		return;
	if (module->flags & TIA_FILE_PLUGIN ? tia_name_governs_session(symbol->name)
					    : g_str_equal(symbol->name, "pytest_plugins"))
		tia_mark_add(&marking->everyone,
			     tia_hit(tia_cause_new(
				     marking->causes, mark.cause, module->source->path, 0,
				     "pytest applies %s to the whole session", symbol->name)));
	/* pytest also runs the setup_module of a package around the tests in it. */
	for (guint i = 0; tia_name_governs_tests(symbol->name) &&
			  !g_str_equal(symbol->name, "pytest") && i < marking->map->files->len;
	     i++) {
		const TiaFile *file = tia_map_file(marking->map, i);
		if (file->flags & TIA_FILE_TESTS &&
		    (file == module->file ||
		     (is_package && tia_path_below(module->source->package, file->path)))) {
			tia_mark_add(&marking->files[i].tests, mark);
			tia_reopen(marking, i, mark.cause, TRUE);
		}
	}

	Meaning meaning = {marking, symbol, 0};
	tia_resolve(marking->program, module->source, TIA_NO_UNIT, symbol->name, find_fixture,
		    &meaning);
	/* Any call can have made a fixture, so it is enough that a test requests the name. */
	mark_fixture(marking, module, symbol->name,
		     meaning.flags & TIA_UNIT_FIXTURE ? meaning.flags : 0, mark.cause);
}

static void reopen_for(TiaMarking *marking, const char *path, gboolean may_hold_new_tests)
{
	guint file = tia_map_find_file(marking->map, path);
	if (file != TIA_NO_FILE)
		tia_reopen(marking, file,
			   tia_cause_new(marking->causes, marking->state.need,
					 tia_map_file(marking->map, file)->path, 0,
					 "has other tests now"),
			   may_hold_new_tests);
	else if (!g_ptr_array_find_with_equal_func(marking->new_tests, path, g_str_equal, NULL))
		g_ptr_array_add(marking->new_tests, (char *)path);
}

void tia_rule_pytest_collection(TiaMarking *marking)
{
	const TiaMap *map = marking->map, *survey = marking->state.survey;
	g_autoptr(GHashTable) known = tia_map_tests_by_id(map);
	for (guint i = 0; i < survey->tests->len; i++) {
		const TiaTest *test = tia_map_test(survey, i);
		const TiaTest *before = g_hash_table_lookup(known, test->id);
		if (!before ||
		    (before->status == TIA_TEST_EXCLUDED) != (test->status == TIA_TEST_EXCLUDED))
			reopen_for(marking, tia_map_file(survey, test->file)->path, TRUE);
		g_hash_table_remove(known, test->id);
	}
	for (guint i = 0; i < map->tests->len; i++) {
		const TiaTest *test = tia_map_test(map, i);
		if (!g_hash_table_contains(known, test->id))
			continue;
		marking->is_deleted[i] = !survey->awaits_discovery && !tia_token_find(test->id);
		reopen_for(marking, tia_map_file(map, test->file)->path, !marking->is_deleted[i]);
	}
}
