#include "report/listing.h"

#include "base/error.h"
#include "base/path.h"
#include "git/key.h"
#include "report/text.h"
#include "static/asv.h"

#include <string.h>

static GHashTable *path_set(void)
{
	return g_hash_table_new(g_str_hash, g_str_equal);
}

/*
 * A list can only name tests. So a file that has to be imported, and has no selected test, is
 * listed by its quickest one.
 */
static GHashTable *find_witnesses(const TiaPlan *plan)
{
	GHashTable *witnesses = path_set();
	for (guint i = 0; i < plan->collects->len; i++)
		g_hash_table_insert(witnesses, (char *)tia_plan_collect(plan, i)->path, NULL);
	for (guint i = 0; g_hash_table_size(witnesses) && i < plan->choices->len; i++) {
		TiaChoice *choice = tia_plan_choice(plan, i);
		const TiaChoice *best;
		if (!choice->is_excluded &&
		    g_hash_table_lookup_extended(witnesses, choice->path, NULL,
						 (gpointer *)&best) &&
		    (!best || choice->cause || (!best->cause && choice->micros < best->micros)))
			g_hash_table_insert(witnesses, (char *)choice->path, choice);
	}
	return witnesses;
}

GPtrArray *tia_report_list(const TiaPlan *plan, gboolean with_rest)
{
	GPtrArray *list = g_ptr_array_new();
	g_autoptr(GHashTable) witnesses = find_witnesses(plan);
	g_autoptr(GHashTable) whole = path_set();
	for (guint i = 0; i < plan->collects->len; i++) {
		const TiaCollect *collect = tia_plan_collect(plan, i);
		if ((collect->may_hold_new_tests ||
		     !g_hash_table_lookup(witnesses, collect->path)) &&
		    g_hash_table_add(whole, (char *)collect->path))
			g_ptr_array_add(list, (char *)collect->path);
	}
	for (int is_wanted = TRUE; is_wanted >= !with_rest; is_wanted--)
		for (guint i = 0; i < plan->choices->len; i++) {
			const TiaChoice *choice = tia_plan_choice(plan, i);
			gboolean is_witness =
				g_hash_table_lookup(witnesses, choice->path) == choice &&
				!g_hash_table_contains(whole, choice->path);
			if (!choice->is_excluded && (choice->cause || is_witness) == is_wanted)
				g_ptr_array_add(list, (char *)choice->id);
		}
	return list;
}

static char *argument_for(const char *id, const char *prefix)
{
	GString *argument = g_string_new(NULL);
	for (const char *slash; (slash = strchr(prefix, '/')); prefix = slash + 1)
		if (!argument->len && strncmp(id, prefix, slash - prefix + 1) == 0)
			id += slash - prefix + 1;
		else
			g_string_append(argument, "../");
	/* A name from a note must not pass for an option, or for a file of them. */
	if (!argument->len && *id && strchr("-@:", *id))
		g_string_append(argument, "./");
	return g_string_free(g_string_append(argument, id), FALSE);
}

/* pytest knows no token, so the test's function or file stands for an id that has one. */
static char *without_token(const char *id)
{
	const char *token = tia_token_find(id);
	if (!token || token == id)
		return g_strdup(id);
	return token[-1] == '[' ? g_strndup(id, token - 1 - id) : tia_path_of_test(id);
}

GPtrArray *tia_report_ids(const TiaPlan *plan, gboolean with_rest)
{
	g_autoptr(GPtrArray) list = tia_report_list(plan, with_rest);
	GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < list->len; i++) {
		g_autofree char *id = without_token(list->pdata[i]);
		g_autofree char *argument = argument_for(id, "");
		if (!ids->len || !g_str_equal(ids->pdata[ids->len - 1], argument) ||
		    g_str_equal(id, list->pdata[i]))
			g_ptr_array_add(ids, g_steal_pointer(&argument));
	}
	return ids;
}

/* Whether it reaches pytest as it is, through print, a shell or xargs. */
static gboolean is_one_word(const char *text)
{
	g_autofree char *escaped = tia_escape_controls(text);
	return g_str_equal(escaped, text) && !strpbrk(text, " '\"\\");
}

/* The id, or else its function or its file: the least of these that is one word. */
static char *nameable_part(const char *id)
{
	const char *names = strstr(id, "::");
	if (!names || is_one_word(names))
		return g_strdup(id);
	g_autofree char *function = g_strndup(names, strcspn(names, "["));
	return g_strndup(id, names - id + (is_one_word(function) ? strlen(function) : 0));
}

/* A path may hold spaces, as long as no word of it is an option or leads out of the repository. */
static gboolean has_harmless_words(const char *id)
{
	g_auto(GStrv) words = g_strsplit_set(id, " \t\n", -1);
	for (char **word = words; *word; word++)
		if (!tia_test_id_is_inside(*word) || (word > words && strspn(*word, "-@")))
			return FALSE;
	return TRUE;
}

GPtrArray *tia_report_arguments(const TiaPlan *plan, const char *prefix, gboolean is_ordered,
				gboolean with_rest)
{
	g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) partial = path_set();
	for (guint i = 0; !with_rest && i < plan->choices->len; i++)
		if (!tia_plan_choice(plan, i)->cause)
			g_hash_table_add(partial, (char *)tia_plan_choice(plan, i)->path);
	g_autoptr(GHashTable) whole = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) list = tia_report_list(plan, with_rest);
	for (guint i = 0; i < list->len; i++) {
		g_autofree char *path = tia_path_of_test(list->pdata[i]);
		gboolean takes_file = !is_ordered && !g_hash_table_contains(partial, path);
		g_autofree char *known = without_token(list->pdata[i]);
		g_autofree char *id = nameable_part(takes_file ? path : known);
		if (g_hash_table_contains(whole, path) || g_hash_table_contains(whole, id))
			continue;
		if (!has_harmless_words(id))
			return NULL;
		g_ptr_array_add(arguments, argument_for(id, prefix));
		g_hash_table_add(whole, g_steal_pointer(&id));
	}
	return g_steal_pointer(&arguments);
}

static json_t *reason_of(const TiaCause *cause)
{
	g_autofree char *reason = cause ? tia_cause_summary(cause) : NULL;
	return tia_json_string(reason);
}

static json_t *tests_of(const TiaPlan *plan, gboolean with_rest)
{
	json_t *tests = json_array();
	for (int is_wanted = TRUE; is_wanted >= !with_rest; is_wanted--)
		for (guint i = 0; i < plan->choices->len; i++) {
			const TiaChoice *choice = tia_plan_choice(plan, i);
			if (!choice->is_excluded && (choice->cause != NULL) == is_wanted)
				json_array_append_new(
					tests, json_pack("{so so sb so sf}", "id",
							 tia_json_string(choice->id), "path",
							 tia_json_string(choice->path), "selected",
							 is_wanted, "reason",
							 reason_of(choice->cause), "seconds",
							 (double)choice->micros / G_USEC_PER_SEC));
		}
	return tests;
}

json_t *tia_report_json(const TiaPlan *plan, gboolean with_rest)
{
	static const char *const kinds[] = {[TIA_CHANGE_ADDED] = "added",
					    [TIA_CHANGE_MODIFIED] = "modified",
					    [TIA_CHANGE_REMOVED] = "removed"};
	json_t *collects = json_array();
	for (guint i = 0; i < plan->collects->len; i++) {
		const TiaCollect *collect = tia_plan_collect(plan, i);
		json_array_append_new(
			collects, json_pack("{so sb so}", "path", tia_json_string(collect->path),
					    "may_hold_new_tests", collect->may_hold_new_tests,
					    "reason", reason_of(collect->cause)));
	}
	json_t *changes = json_array();
	for (guint i = 0; i < plan->changes->len; i++) {
		const TiaChange *change = &g_array_index(plan->changes, TiaChange, i);
		json_array_append_new(changes,
				      json_pack("{so ss}", "path", tia_json_string(change->path),
						"kind", kinds[change->kind]));
	}
	json_t *caveats = json_array();
	for (guint i = 0; i < plan->caveats->len; i++)
		json_array_append_new(caveats, tia_json_string(plan->caveats->pdata[i]));
	TiaTotals totals = tia_plan_totals(plan);
	return json_pack("{ss? ss sb so so si si so so so so}", "basis",
			 plan->is_inferred   ? "inferred"
			 : plan->is_by_lines ? "line-coverage"
			 : plan->source	     ? "measured"
					     : NULL,
			 "status",
			 plan->run_all				  ? "all"
			 : totals.selected || plan->collects->len ? "some"
								  : "none",
			 "run_all", plan->run_all != NULL, "reason", reason_of(plan->run_all),
			 "source", tia_json_string(plan->source), "selected", (int)totals.selected,
			 "known", (int)totals.known, "tests", tests_of(plan, with_rest), "collect",
			 collects, "changes", changes, "caveats", caveats);
}

static GPtrArray *only(char *item)
{
	GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(items, item);
	return items;
}

GPtrArray *tia_report_items(const TiaPlan *plan, const TiaListOptions *options)
{
	static const char everything[] = ":all";
	g_autofree char *reason = plan->run_all ? tia_cause_summary(plan->run_all) : NULL;
	if (reason)
		tia_notice("no subset is vouched for: %s", reason);
	else if (plan->is_inferred)
		tia_notice("this selection is %s", plan->source);
	if (options->as_arguments && options->for_benchmarks)
		return only(tia_asv_pattern(plan));
	if (reason && (options->as_arguments || !plan->choices->len))
		return only(g_strdup(everything));
	if (!options->as_arguments)
		return tia_report_ids(plan, options->with_rest);
	GPtrArray *arguments = tia_report_arguments(plan, options->prefix, options->is_ordered,
						    options->with_rest);
	for (guint i = 0; !options->is_raw && arguments && i < arguments->len; i++) {
		g_autofree char *printed = tia_escape_controls(arguments->pdata[i]);
		if (!g_str_equal(printed, arguments->pdata[i]))
			g_clear_pointer(&arguments, g_ptr_array_unref);
	}
	if (!arguments)
		tia_notice("the name of a selected test is not safe as an argument");
	return arguments ? arguments : only(g_strdup(everything));
}
