/* Where the marks end: on each test, and on each file of tests. */

#include "select/marking.h"

#include "base/path.h"

#include <string.h>

#define PREREQUISITE_MARKER "dependency"

/* For each declared dependency, the change that sets it off, or NULL. */
static const TiaCause **find_declared(TiaMarking *marking)
{
	const GArray *declared = marking->settings->declared;
	const GArray *changes = marking->differences->changes;
	const TiaCause **causes = g_new0(const TiaCause *, declared->len + 1);
	for (guint i = 0; i < declared->len; i++)
		for (guint j = 0; j < changes->len && !causes[i]; j++) {
			const char *path = g_array_index(changes, TiaChange, j).path;
			if (tia_path_matches_any(g_array_index(declared, TiaDeclared, i).paths,
						 path))
				causes[i] = tia_cause_new(marking->causes, NULL, path, 0,
							  "changed, and is a declared dependency");
		}
	return causes;
}

/* A doctest's id ends in the dotted name of what it documents. */
static const TiaCause *changed_docstring(const TiaModule *module, const char *name)
{
	if (!module->documented || tia_source_bindings(module->source, name))
		return NULL;
	const TiaCause *cause = g_hash_table_lookup(module->documented, "*");
	if (!cause)
		cause = g_hash_table_lookup(module->documented, "");
	for (const char *dot = name; !cause && (dot = strchr(dot, '.'));)
		cause = g_hash_table_lookup(module->documented, ++dot);
	return cause;
}

/* pytest reaches a test through the names in its id. */
static TiaMark mark_of_names(const TiaMarking *marking, const TiaTest *test)
{
	const TiaModule *module = marking->files[test->file].module;
	const char *start = test->id + strlen(tia_map_file(marking->map, test->file)->path);
	TiaMark mark = {0};
	if (!module || !g_str_has_prefix(start, "::"))
		return mark;
	g_autofree char *bare = g_strndup(start + 2, strcspn(start + 2, "["));
	g_auto(GStrv) names = g_strsplit(bare, "::", -1);
	for (char **name = names; *name; name++) {
		const TiaSymbol *symbol =
			name == names ? g_hash_table_lookup(module->symbols, *name) : NULL;
		if (symbol)
			tia_mark_add(&mark, symbol->mark);
		mark.mask |= name > names ? tia_namers_of_member(marking, *name) : 0;
	}
	const TiaCause *cause = *names ? changed_docstring(module, *names) : NULL;
	gboolean is_doctest = *names && !names[1] &&
			      (strchr(*names, '.') ||
			       (module->file && g_str_equal(*names, module->file->module)));
	if (cause && is_doctest)
		tia_mark_add(&mark, tia_hit(cause));
	return mark;
}

static const TiaCause *judge_test(TiaMarking *marking, const TiaCause **declared,
				  const TiaTest *test)
{
	TiaMark mark = marking->sets[test->deps];
	tia_mark_add(&mark, mark_of_names(marking, test));
	tia_mark_add(&mark, marking->files[test->file].tests);
	tia_mark_add(&mark, marking->everyone);
	mark = tia_watches_settle(marking->watches, mark);
	if (mark.mask & TIA_HIT)
		return mark.cause;
	const GArray *settings = marking->settings->declared;
	for (guint i = 0; i < settings->len; i++)
		if (declared[i] && tia_settings_match_test(
					   g_array_index(settings, TiaDeclared, i).tests, test->id))
			return declared[i];
	return NULL;
}

/* Imports and pytest probe every module for names, which the recorder leaves out. */
static const TiaCause *changed_getattr(const TiaMarking *marking)
{
	for (guint i = 0; i < marking->map->units->len; i++)
		if (marking->units[i].mask & TIA_HIT &&
		    tia_is_module_getattr(&tia_map_unit(marking->map, i)->shape))
			return marking->units[i].cause;
	return NULL;
}

static void judge_files(TiaMarking *marking)
{
	const TiaCause *probed = changed_getattr(marking);
	for (guint i = 0; i < marking->map->files->len; i++) {
		const TiaFile *file = tia_map_file(marking->map, i);
		TiaMark collection = marking->sets[file->collection];
		collection.mask |= marking->early_touches;
		collection = tia_settle(marking, collection);
		tia_mark_add(&marking->files[i].tests, collection);
		if (!(file->flags & TIA_FILE_TESTS))
			continue;
		if (collection.mask & TIA_HIT)
			tia_reopen(marking, i, collection.cause, TRUE);
		else if (probed)
			tia_reopen(marking, i, probed, FALSE);
	}
}

gboolean tia_is_deleted(const TiaMarking *marking, guint test)
{
	return marking->is_deleted[test] ||
	       marking->differences->files[tia_map_test(marking->map, test)->file].is_gone;
}

gboolean tia_is_due(const TiaMarking *marking, const TiaCause *const *causes, guint test)
{
	const TiaTest *known = tia_map_test(marking->map, test);
	if (known->status == TIA_TEST_EXCLUDED || tia_is_deleted(marking, test))
		return FALSE;
	return causes[test] || known->status == TIA_TEST_FAILED ||
	       known->status == TIA_TEST_PENDING;
}

static gboolean is_due_with_marker(const TiaMarking *marking, const TiaTest *test,
				   const TiaCause *cause)
{
	if (!cause && test->status != TIA_TEST_FAILED && test->status != TIA_TEST_PENDING)
		return FALSE;
	g_autoptr(GPtrArray) facts = tia_map_facts(marking->map, test->deps);
	for (guint i = 0; i < facts->len; i++) {
		const TiaFact *fact = facts->pdata[i];
		if (fact->kind == TIA_FACT_MARKER && g_str_equal(fact->key, PREREQUISITE_MARKER))
			return TRUE;
	}
	return FALSE;
}

/* pytest-dependency skips a test whose prerequisite was left out, and a skip counts as a pass. */
static void mark_prerequisites(TiaMarking *marking, const TiaCause **causes)
{
	const TiaMark *marked = tia_relation_mark(marking, TIA_FACT_MARKER, PREREQUISITE_MARKER);
	if (!marked || marked->mask & TIA_HIT)
		return;
	gboolean is_needed = marking->new_tests->len > 0;
	for (guint i = 0; i < marking->map->files->len; i++)
		is_needed |= marking->files[i].may_hold_new_tests;
	for (guint i = 0; !is_needed && i < marking->map->tests->len; i++)
		is_needed = is_due_with_marker(marking, tia_map_test(marking->map, i), causes[i]);
	if (is_needed)
		tia_mark_relation(
			marking, TIA_FACT_MARKER, PREREQUISITE_MARKER,
			tia_hit(tia_cause_new(marking->causes, NULL, NULL, 0,
					      "may be the prerequisite of a selected test")));
}

void tia_rule_tests(TiaMarking *marking, const TiaCause **causes)
{
	g_autofree const TiaCause **declared = find_declared(marking);
	judge_files(marking);
	for (guint i = 0; i < marking->map->tests->len; i++) {
		const TiaTest *test = tia_map_test(marking->map, i);
		causes[i] = judge_test(marking, declared, test);
		causes[i] = causes[i] ? causes[i] : marking->company[i];
		/* Only collecting it again shows whether it is still excluded. */
		if (causes[i] && test->status == TIA_TEST_EXCLUDED && !tia_is_deleted(marking, i))
			tia_reopen(marking, test->file, causes[i], FALSE);
	}
	mark_prerequisites(marking, causes);
}
