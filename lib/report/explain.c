#include "report/explain.h"

#include "base/strings.h"
#include "report/text.h"

#include <string.h>

#define CHAINS_SHOWN 10
#define TESTS_SHOWN 5

static void print_chain(FILE *out, const TiaCause *last)
{
	g_autoptr(GPtrArray) links = g_ptr_array_new();
	for (const TiaCause *cause = last; cause; cause = cause->from)
		g_ptr_array_add(links, (gpointer)cause);
	for (guint i = links->len; i--;) {
		const TiaCause *link = links->pdata[i];
		const char *arrow = link->from ? "-> " : "";
		if (link->line)
			tia_print_line(out, "  %s%s:%u: %s", arrow, link->path, link->line,
				       link->text);
		else
			tia_print_line(out, "  %s%s%s%s", arrow, link->path ? link->path : "",
				       link->path ? ": " : "", link->text);
	}
}

static void print_evidence(FILE *out, const TiaMap *map, const TiaTest *test)
{
	g_autoptr(GArray) deps = tia_map_expand(map, test->deps);
	const TiaDep *all = (const TiaDep *)deps->data;
	tia_print_line(out, "  it passed, and no change reaches what it ran or read:");
	for (guint start = 0, end; start < deps->len; start = end) {
		end = start + 1;
		if (tia_dep_kind(all[start]) == TIA_DEP_FACT) {
			const TiaFact *fact = tia_map_fact(map, tia_dep_index(all[start]));
			if (tia_fact_is_observation(fact))
				tia_print_line(out, "    %s%s",
					       fact->kind == TIA_FACT_VARIABLE ? "$" : "",
					       *fact->key ? fact->key : ".");
			continue;
		}
		guint file = tia_map_unit(map, tia_dep_index(all[start]))->file;
		while (end < deps->len && tia_dep_kind(all[end]) == TIA_DEP_UNIT &&
		       tia_map_unit(map, tia_dep_index(all[end]))->file == file)
			end++;
		tia_print_line(out, "    %s (%u function%s)", tia_map_file(map, file)->path,
			       end - start, tia_plural(end - start));
	}
}

static void explain_test(FILE *out, const TiaPlan *plan, const TiaChoice *choice, const TiaMap *map)
{
	if (choice->is_excluded) {
		tia_print_line(out, "%s is deselected by the project's own settings", choice->id);
		return;
	}
	if (plan->is_inferred)
		tia_print_line(out, "%s is %s, as %s", choice->id,
			       choice->cause ? "selected" : "reached by no change", plan->source);
	else
		tia_print_line(out, "%s is %s", choice->id,
			       choice->cause ? "selected" : "safe to skip");
	if (choice->cause) {
		print_chain(out, choice->cause);
		return;
	}
	for (guint i = 0; map && i < map->tests->len; i++)
		if (g_str_equal(tia_map_test(map, i)->id, choice->id))
			print_evidence(out, map, tia_map_test(map, i));
}

static gboolean names_test(const char *subject, const char *id)
{
	if (!g_str_has_prefix(id, subject))
		return FALSE;
	const char *rest = id + strlen(subject);
	return !*rest || *rest == '[' || g_str_has_prefix(rest, "::");
}

static gboolean explain_tests(FILE *out, const TiaPlan *plan, const TiaMap *map,
			      const char *subject)
{
	g_autoptr(GPtrArray) named = g_ptr_array_new();
	for (guint i = 0; i < plan->choices->len; i++)
		if (names_test(subject, tia_plan_choice(plan, i)->id))
			g_ptr_array_add(named, tia_plan_choice(plan, i));
	for (guint i = 0; i < named->len; i++)
		explain_test(out, plan, named->pdata[i], named->len == 1 ? map : NULL);
	gboolean is_known = named->len > 0;
	for (guint i = 0; i < plan->collects->len; i++) {
		const TiaCollect *collect = tia_plan_collect(plan, i);
		if (is_known && strstr(subject, "::"))
			break;
		if (!names_test(collect->path, subject))
			continue;
		tia_print_line(out, "%s is collected%s", collect->path,
			       collect->may_hold_new_tests ? ", and any new test in it runs" : "");
		print_chain(out, collect->cause);
		is_known = TRUE;
	}
	return is_known;
}

/* For each set, whether it holds code of a file, or an observation of it. */
static gboolean *find_users(const TiaMap *map, const char *path)
{
	gboolean *uses = g_new0(gboolean, tia_map_count_sets(map));
	guint file = tia_map_find_file(map, path);
	for (TiaSetId set = 1; set < tia_map_count_sets(map); set++) {
		guint count;
		const TiaDep *deps = tia_map_set(map, set, &count);
		for (guint i = 0; i < count && !uses[set]; i++) {
			guint index = tia_dep_index(deps[i]);
			if (tia_dep_kind(deps[i]) == TIA_DEP_FACT)
				uses[set] = tia_fact_names_a_path(tia_map_fact(map, index)) &&
					    g_str_equal(tia_map_fact(map, index)->key, path);
			else
				uses[set] = tia_dep_kind(deps[i]) == TIA_DEP_SET
						    ? uses[index]
						    : tia_map_unit(map, index)->file == file;
		}
	}
	return uses;
}

static gboolean blames(const TiaCause *cause, const char *path)
{
	g_autofree char *reason = tia_cause_summary(cause);
	return g_str_has_prefix(reason, path) && reason[strlen(path)] == ':';
}

static int compare_sizes(gconstpointer a, gconstpointer b)
{
	return (int)(*(GPtrArray *const *)b)->len - (int)(*(GPtrArray *const *)a)->len;
}

static guint print_selected_for(FILE *out, const TiaPlan *plan, const char *path)
{
	g_autoptr(GHashTable) by_cause =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GPtrArray) groups = g_ptr_array_new();
	for (guint i = 0; i < plan->choices->len; i++) {
		TiaChoice *choice = tia_plan_choice(plan, i);
		if (!tia_choice_runs(choice) || !blames(choice->cause, path))
			continue;
		GPtrArray *group = g_hash_table_lookup(by_cause, choice->cause);
		if (!group) {
			g_hash_table_insert(by_cause, (gpointer)choice->cause,
					    group = g_ptr_array_new());
			g_ptr_array_add(groups, group);
		}
		g_ptr_array_add(group, choice);
	}
	g_ptr_array_sort(groups, compare_sizes);
	for (guint i = 0; i < MIN(groups->len, CHAINS_SHOWN); i++) {
		const GPtrArray *group = groups->pdata[i];
		const TiaChoice *const *choices = (const TiaChoice *const *)group->pdata;
		tia_print_line(out, "%u %s%s selected by", group->len, plan->noun,
			       tia_plural(group->len));
		print_chain(out, choices[0]->cause);
		for (guint j = 0; j < MIN(group->len, TESTS_SHOWN); j++)
			tia_print_line(out, "      %s", choices[j]->id);
		if (group->len > TESTS_SHOWN)
			tia_print_line(out, "      and %u more", group->len - TESTS_SHOWN);
	}
	if (groups->len > CHAINS_SHOWN)
		tia_print_line(out, "and %u more chains; name a test to see its own",
			       groups->len - CHAINS_SHOWN);
	return groups->len;
}

static gboolean explain_file(FILE *out, const TiaPlan *plan, const TiaMap *map, const char *path)
{
	gboolean is_changed = FALSE;
	for (guint i = 0; i < plan->changes->len; i++)
		is_changed |= g_str_equal(g_array_index(plan->changes, TiaChange, i).path, path);
	guint users = 0;
	g_autofree gboolean *uses = map ? find_users(map, path) : NULL;
	for (guint i = 0; map && i < map->tests->len; i++)
		users += uses[tia_map_test(map, i)->deps] || uses[map->session];
	if (!is_changed && !users && (!map || tia_map_find_file(map, path) == TIA_NO_FILE))
		return FALSE;
	if (map)
		tia_print_line(out, "%s %s; %u test%s ran or read it", path,
			       is_changed ? "has changed" : "is as the map has it", users,
			       tia_plural(users));
	if (plan->is_inferred)
		tia_print_line(out, "%s has changed; its effect is %s", path, plan->source);
	if (!print_selected_for(out, plan, path) && is_changed)
		tia_print_line(out, "no test is selected on its account alone");
	return TRUE;
}

gboolean tia_report_explain(FILE *out, const TiaPlan *plan, const TiaMap *map, const char *subject)
{
	if (explain_tests(out, plan, map, subject) || explain_file(out, plan, map, subject))
		return TRUE;
	if (!plan->run_all)
		return FALSE;
	tia_print_line(out, "every test is selected");
	print_chain(out, plan->run_all);
	return TRUE;
}
