/* Turns the marks into a verdict on each test and each test file. */

#include "select/analysis.h"

#include "base/path.h"

#include <string.h>

#define MARKER_PREFIX "mark:"
#define UNPROVEN_SKIP "was skipped or expected to fail, perhaps on something that is not observed"

/* What holds for many tests alike. */
typedef struct {
	TiaImpact *impact;
	const TiaCause *failed;
	const TiaCause *unstable;
	const TiaCause *unproven;
	const TiaCause *always;
	const TiaCause **declared; /* for each declared dependency, the change that sets it off */
	GHashTable *pending;	   /* stored reason -> its cause */
	gboolean *is_marked;	   /* for each set: it has a marker that tia.always names */
} Judge;

static gboolean *find_always_marked(const TiaImpact *impact)
{
	const TiaMap *map = impact->map;
	gboolean *is_marked = g_new0(gboolean, tia_map_count_sets(map));
	for (TiaSetId set = 1; *impact->settings->always && set < tia_map_count_sets(map); set++) {
		guint count;
		const TiaDep *deps = tia_map_set(map, set, &count);
		for (guint i = 0; i < count && tia_dep_kind(deps[i]) != TIA_DEP_UNIT; i++) {
			guint index = tia_dep_index(deps[i]);
			if (tia_dep_kind(deps[i]) == TIA_DEP_SET) {
				is_marked[set] |= is_marked[index];
			} else if (tia_map_fact(map, index)->kind == TIA_FACT_MARKER) {
				g_autofree char *name = g_strconcat(
					MARKER_PREFIX, tia_map_fact(map, index)->key, NULL);
				is_marked[set] |= g_strv_contains(impact->settings->always, name);
			}
		}
	}
	return is_marked;
}

static const TiaCause **find_declared(TiaImpact *impact)
{
	const GArray *declared = impact->settings->declared;
	const GArray *changes = impact->plan->changes;
	const TiaCause **causes = g_new0(const TiaCause *, declared->len + 1);
	for (guint i = 0; i < declared->len; i++)
		for (guint j = 0; j < changes->len && !causes[i]; j++) {
			const char *path = g_array_index(changes, TiaChange, j).path;
			if (tia_path_matches_any(g_array_index(declared, TiaDeclared, i).paths,
						 path))
				causes[i] = tia_plan_cause(impact->plan, NULL, path, 0,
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
static TiaMark mark_of_names(const TiaImpact *impact, const TiaTest *test)
{
	const TiaModule *module = impact->files[test->file].module;
	const char *start = test->id + strlen(tia_map_file(impact->map, test->file)->path);
	TiaMark mark = {0};
	if (!module || !g_str_has_prefix(start, "::"))
		return mark;
	g_autofree char *bare = g_strndup(start + 2, strcspn(start + 2, "["));
	g_auto(GStrv) names = g_strsplit(bare, "::", -1);
	for (char **name = names; *name; name++) {
		const TiaSymbol *symbol =
			name == names ? g_hash_table_lookup(module->symbols, *name) : NULL;
		const TiaMask *namers =
			name > names ? g_hash_table_lookup(impact->member_bits, *name) : NULL;
		if (symbol)
			tia_mark_add(&mark, symbol->mark);
		mark.mask |= namers ? *namers : 0;
	}
	const TiaCause *cause = *names ? changed_docstring(module, *names) : NULL;
	gboolean is_doctest = *names && !names[1] &&
			      (strchr(*names, '.') ||
			       (module->file && g_str_equal(*names, module->file->module)));
	if (cause && is_doctest)
		tia_mark_add(&mark, tia_hit(cause));
	return mark;
}

/* Why a test's evidence no longer holds, or NULL. */
static const TiaCause *invalidation(const Judge *judge, const TiaTest *test)
{
	TiaImpact *impact = judge->impact;
	TiaMark mark = impact->sets[test->deps];
	tia_mark_add(&mark, mark_of_names(impact, test));
	tia_mark_add(&mark, impact->files[test->file].tests);
	tia_mark_add(&mark, impact->everyone);
	mark = tia_watches_settle(impact->watches, mark);
	if (mark.mask & TIA_HIT)
		return mark.cause;
	for (guint i = 0; i < impact->settings->declared->len; i++)
		if (judge->declared[i] &&
		    tia_settings_match_test(
			    g_array_index(impact->settings->declared, TiaDeclared, i).tests,
			    test->id))
			return judge->declared[i];
	return NULL;
}

/* A stored reason is the summary of a cause. */
static const TiaCause *pending_reason(const Judge *judge, const char *reason)
{
	const TiaCause *cause = g_hash_table_lookup(judge->pending, reason);
	if (cause)
		return cause;
	const char *colon = strstr(reason, ": ");
	g_autofree char *path = colon ? g_strndup(reason, colon - reason) : NULL;
	cause = tia_plan_cause(judge->impact->plan, NULL, path, 0, "%s",
			       colon	 ? colon + 2
			       : *reason ? reason
					 : "has not run yet");
	g_hash_table_insert(judge->pending, (char *)reason, (gpointer)cause);
	return cause;
}

static const TiaCause *standing_reason(const Judge *judge, const TiaTest *test)
{
	TiaImpact *impact = judge->impact;
	if (test->status == TIA_TEST_FAILED)
		return judge->failed;
	if (test->status == TIA_TEST_PENDING && !tia_is_excused(impact, test))
		return pending_reason(judge, test->reason);
	if (test->status == TIA_TEST_EXCLUDED)
		return NULL;
	if (test->is_unstable)
		return judge->unstable;
	if (test->flags & TIA_TEST_UNPROVEN_SKIP)
		return judge->unproven;
	return judge->is_marked[test->deps] ||
			       tia_settings_match_test(impact->settings->always, test->id)
		       ? judge->always
		       : NULL;
}

static gboolean is_gone(TiaImpact *impact, guint file)
{
	return impact->files[file].is_changed &&
	       !impact->inputs->observe(impact->inputs, TIA_FACT_READ,
					tia_map_file(impact->map, file)->path);
}

/* Imports and pytest probe every module for names, which the recorder leaves out. */
static const TiaCause *changed_getattr(const TiaImpact *impact)
{
	for (guint i = 0; i < impact->map->units->len; i++)
		if (impact->units[i].mask & TIA_HIT &&
		    tia_is_module_getattr(&tia_map_unit(impact->map, i)->shape))
			return impact->units[i].cause;
	return NULL;
}

static void judge_files(TiaImpact *impact)
{
	const TiaCause *probed = changed_getattr(impact);
	for (guint i = 0; i < impact->map->files->len; i++) {
		const TiaFile *file = tia_map_file(impact->map, i);
		TiaFileState *state = &impact->files[i];
		TiaMark collection = tia_settle_unseen(impact, impact->sets[file->collection]);
		tia_mark_add(&state->tests, collection);
		if (!(file->flags & TIA_FILE_TESTS))
			continue;
		if (collection.mask & TIA_HIT)
			tia_reopen(impact, i, collection.cause, TRUE);
		else if (probed)
			tia_reopen(impact, i, probed, FALSE);
		state->is_collected |= state->reopened != NULL;
	}
}

void tia_judge_tests(TiaImpact *impact)
{
	TiaPlan *plan = impact->plan;
	g_autoptr(GHashTable) pending = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree gboolean *is_marked = find_always_marked(impact);
	g_autofree const TiaCause **declared = find_declared(impact);
	Judge judge = {impact,
		       tia_plan_cause(plan, NULL, NULL, 0, "failed last time"),
		       tia_plan_cause(plan, NULL, NULL, 0, "depends on the order of tests"),
		       tia_plan_cause(plan, NULL, NULL, 0, UNPROVEN_SKIP),
		       tia_plan_cause(plan, NULL, NULL, 0, "tia.always names it"),
		       declared,
		       pending,
		       is_marked};
	judge_files(impact);
	g_array_set_size(plan->choices, 0);
	for (guint i = 0; i < impact->map->tests->len; i++) {
		const TiaTest *test = tia_map_test(impact->map, i);
		TiaFileState *file = &impact->files[test->file];
		impact->invalidations[i] = invalidation(&judge, test);
		if (is_gone(impact, test->file) || impact->is_deleted[i])
			continue;
		TiaChoice choice = {
			.id = test->id,
			.path = tia_map_file(impact->map, test->file)->path,
			.cause = impact->invalidations[i] ? impact->invalidations[i]
							  : standing_reason(&judge, test),
			.micros = test->micros,
			.has_failed = test->status == TIA_TEST_FAILED,
			.is_excluded = test->status == TIA_TEST_EXCLUDED,
			.has_private_id = (test->flags & TIA_TEST_UNSHOWN_ID) != 0,
		};
		/* Only collecting it again shows whether it is still excluded. */
		if (choice.is_excluded && choice.cause)
			tia_reopen(impact, test->file, choice.cause, FALSE);
		file->is_collected |= choice.cause != NULL;
		g_array_append_val(plan->choices, choice);
	}
	if (impact->everyone.mask & TIA_HIT)
		tia_plan_select_all(plan, impact->everyone.cause);
}

void tia_list_collects(TiaImpact *impact)
{
	TiaPlan *plan = impact->plan;
	g_array_set_size(plan->collects, 0);
	for (guint i = 0; i < impact->map->files->len; i++) {
		const TiaFileState *state = &impact->files[i];
		TiaCollect collect = {tia_map_file(impact->map, i)->path,
				      state->reopened ? state->reopened : state->kept_for,
				      state->may_hold_new_tests};
		if (!state->reopened &&
		    tia_map_file(impact->map, i)->flags & TIA_FILE_UNPROVEN_SKIP)
			collect = (TiaCollect){
				collect.path,
				tia_plan_cause(plan, NULL, collect.path, 0, UNPROVEN_SKIP), TRUE};
		if (collect.cause && !is_gone(impact, i))
			g_array_append_val(plan->collects, collect);
	}
	for (guint i = 0; i < impact->new_tests->len; i++) {
		const char *path = impact->new_tests->pdata[i];
		TiaCollect collect = {path, tia_plan_cause(plan, NULL, path, 0, "added"), TRUE};
		g_array_append_val(plan->collects, collect);
	}
}
