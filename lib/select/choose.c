#include "select/choose.h"

#include "base/path.h"
#include "git/key.h"
#include "map/red.h"
#include "select/collects.h"
#include "select/excuses.h"

#include <string.h>

#define MARKER_PREFIX "mark:"

/* What holds for many tests alike. */
typedef struct {
	const TiaGivens *given;
	const TiaCause *failed;
	const TiaCause *unstable;
	const TiaCause *unproven;
	const TiaCause *always;
	const TiaCause *named;
	GHashTable *pending; /* stored reason -> its cause */
	gboolean *is_marked; /* for each set: it has a marker that tia.always names */
} Judge;

static gboolean *find_always_marked(const TiaGivens *given)
{
	const TiaMap *map = given->map;
	gboolean *is_marked = g_new0(gboolean, tia_map_count_sets(map));
	for (TiaSetId set = 1; *given->settings->always && set < tia_map_count_sets(map); set++) {
		guint count;
		const TiaDep *deps = tia_map_set(map, set, &count);
		for (guint i = 0; i < count && tia_dep_kind(deps[i]) != TIA_DEP_UNIT; i++) {
			guint index = tia_dep_index(deps[i]);
			if (tia_dep_kind(deps[i]) == TIA_DEP_SET) {
				is_marked[set] |= is_marked[index];
			} else if (tia_map_fact(map, index)->kind == TIA_FACT_MARKER) {
				g_autofree char *name = g_strconcat(
					MARKER_PREFIX, tia_map_fact(map, index)->key, NULL);
				is_marked[set] |= g_strv_contains(given->settings->always, name);
			}
		}
	}
	return is_marked;
}

/* A stored reason is the summary of a cause. */
static const TiaCause *pending_reason(const Judge *judge, const char *reason)
{
	const TiaCause *cause = g_hash_table_lookup(judge->pending, reason);
	if (cause)
		return cause;
	const char *colon = strstr(reason, ": ");
	g_autofree char *path = colon ? g_strndup(reason, colon - reason) : NULL;
	cause = tia_cause_new(judge->given->causes, NULL, path, 0, "%s",
			      colon	? colon + 2
			      : *reason ? reason
					: "has not run yet");
	g_hash_table_insert(judge->pending, (char *)reason, (gpointer)cause);
	return cause;
}

/* An id stands for the tests inside it too, and a token may stand for any id of its file. */
static gboolean is_named(const char *const *always, const char *id)
{
	for (; *always; always++) {
		if (!g_str_has_prefix(*always, TIA_NAMED_PREFIX))
			continue;
		const char *given = *always + strlen(TIA_NAMED_PREFIX);
		g_autofree char *path = tia_path_of_test(given);
		const char *start = tia_token_find(id) ? path : given;
		if (g_str_has_prefix(id, start) && strchr(":[", id[strlen(start)]))
			return TRUE;
	}
	return FALSE;
}

/* Why a test runs though nothing that it depends on differs, or NULL. */
static const TiaCause *standing_reason(const Judge *judge, const TiaTest *test)
{
	const TiaSettings *settings = judge->given->settings;
	if (test->status == TIA_TEST_FAILED)
		return judge->failed;
	if (test->status == TIA_TEST_PENDING && !tia_is_excused(settings, test))
		return pending_reason(judge, test->reason);
	if (test->status == TIA_TEST_EXCLUDED)
		return NULL;
	if (is_named(settings->always, test->id))
		return judge->named;
	if (test->is_unstable)
		return judge->unstable;
	if (test->flags & TIA_TEST_UNPROVEN_SKIP)
		return judge->unproven;
	return judge->is_marked[test->deps] || tia_settings_match_test(settings->always, test->id)
		       ? judge->always
		       : NULL;
}

/* Returns for each file whether it has a test that is chosen. */
static gboolean *list_choices(const TiaAffected *affected, TiaPlan *plan)
{
	const TiaGivens *given = &affected->differences->given;
	g_autoptr(GHashTable) pending = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree gboolean *is_marked = find_always_marked(given);
	Judge judge = {given,
		       tia_cause_new(plan->causes, NULL, NULL, 0, "failed last time"),
		       tia_cause_new(plan->causes, NULL, NULL, 0, "depends on the order of tests"),
		       tia_cause_new(plan->causes, NULL, NULL, 0, TIA_UNPROVEN_SKIP),
		       tia_cause_new(plan->causes, NULL, NULL, 0, "tia.always names it"),
		       tia_cause_new(plan->causes, NULL, NULL, 0, "asked for by id"),
		       pending,
		       is_marked};
	gboolean *has_chosen = g_new0(gboolean, given->map->files->len + 1);
	g_array_set_size(plan->choices, 0);
	for (guint i = 0; i < given->map->tests->len; i++) {
		const TiaTest *test = tia_map_test(given->map, i);
		if (affected->differences->files[test->file].is_gone || affected->is_deleted[i])
			continue;
		TiaChoice choice = {
			.id = test->id,
			.path = tia_map_file(given->map, test->file)->path,
			.cause = affected->tests[i] ? affected->tests[i]
						    : standing_reason(&judge, test),
			.micros = test->micros,
			.has_failed = test->status == TIA_TEST_FAILED,
			.is_excluded = test->status == TIA_TEST_EXCLUDED,
			.has_private_id = (test->flags & TIA_TEST_UNSHOWN_ID) != 0,
		};
		has_chosen[test->file] |= choice.cause != NULL;
		g_array_append_val(plan->choices, choice);
	}
	return has_chosen;
}

static void select_earlier_steps(TiaPlan *plan, const char *prefix)
{
	const TiaCause *needed = NULL;
	for (guint i = plan->choices->len; i--;) {
		TiaChoice *choice = tia_plan_choice(plan, i);
		if (!g_str_has_prefix(choice->id, prefix))
			continue;
		if (!choice->cause)
			choice->cause = needed;
		else if (!needed)
			needed = tia_cause_new(
				plan->causes, choice->cause, NULL, 0,
				"%s needs the state that earlier tests of its class leave",
				choice->id);
	}
}

/* Tests that hand state to each other through their class cannot run alone. */
static void select_steps(const TiaMap *map, const gboolean *has_chosen, TiaPlan *plan)
{
	for (guint i = 0; i < map->units->len; i++) {
		const TiaMapUnit *unit = tia_map_unit(map, i);
		if (!(unit->shape.flags & TIA_UNIT_STEPPED) || !has_chosen[unit->file])
			continue;
		g_autofree char *prefix = g_strconcat(tia_map_file(map, unit->file)->path,
						      "::", unit->shape.name, "::", NULL);
		select_earlier_steps(plan, prefix);
	}
}

static void select_listed(const GPtrArray *tests, const TiaCause *cause, TiaPlan *plan)
{
	g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < tests->len; i++)
		g_hash_table_add(ids, tests->pdata[i]);
	for (guint i = 0; i < plan->choices->len; i++) {
		TiaChoice *choice = tia_plan_choice(plan, i);
		if (!choice->cause && g_hash_table_contains(ids, choice->id))
			choice->cause = cause;
	}
}

/*
 * A run that pytest failed without failing a test is made again, until it passes. Returns why all
 * files are then collected, or NULL: the culprit may be what one does when it is imported.
 */
static const TiaCause *select_red_runs(const TiaGivens *given, TiaPlan *plan)
{
	const TiaCause *first = NULL;
	for (guint i = 0; i < given->map->reds->len; i++) {
		const TiaRedRun *red = tia_map_red(given->map, i);
		if (!tia_red_applies(red, given->inputs->observe(given->inputs, TIA_FACT_OPTIONS,
								 TIA_VERDICT_OPTIONS)))
			continue;
		const TiaCause *cause = tia_cause_new(
			plan->causes, NULL, NULL, 0, "%s",
			red->kind == TIA_RED_FILES ? "a file could not be collected last time"
						   : TIA_RED_CAUSE);
		if (red->kind == TIA_RED_SUITE) {
			tia_plan_select_all(plan, cause);
			continue;
		}
		select_listed(red->tests, cause, plan);
		first = first ? first : cause;
	}
	return first;
}

void tia_choose_tests(const TiaAffected *affected, TiaPlan *plan)
{
	const TiaGivens *given = &affected->differences->given;
	g_autofree gboolean *has_chosen = list_choices(affected, plan);
	if (affected->everyone)
		tia_plan_select_all(plan, affected->everyone);
	/* The passes stay in the map, for a later survey to judge. */
	if (affected->unsurveyed)
		tia_plan_select_all(plan, affected->unsurveyed);
	select_steps(given->map, has_chosen, plan);
	tia_list_collects(affected, has_chosen, select_red_runs(given, plan), plan);
	g_ptr_array_set_size(plan->compiles, 0);
	g_ptr_array_extend(plan->compiles, (GPtrArray *)affected->compiles, NULL, NULL);
	plan->needs_discovery = affected->needs_discovery;
}
