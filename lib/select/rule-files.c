/* Finds the files that differ from what the evidence saw, and gives each to the rules for it. */

#include "select/analysis.h"

#include "base/path.h"
#include "select/lore.h"

#include <string.h>

static void add_change(TiaImpact *impact, const char *path, TiaChangeKind kind)
{
	TiaChange change = {tia_plan_keep(impact->plan, path), kind};
	g_array_append_val(impact->plan->changes, change);
}

static void compare_file(TiaImpact *impact, guint index, const TiaTreeEntry *entry)
{
	const TiaFile *file = tia_map_file(impact->map, index);
	gboolean is_evidence = (file->flags & (TIA_FILE_LOADED | TIA_FILE_TESTS)) != 0;
	TiaDigest now = entry ? entry->digest
			: is_evidence
				? impact->inputs->observe(impact->inputs, TIA_FACT_READ, file->path)
				: TIA_DIGEST_ABSENT;
	if (now == file->digest && now != TIA_DIGEST_UNKNOWN)
		return;
	impact->files[index].is_changed = TRUE;
	add_change(impact, file->path, now ? TIA_CHANGE_MODIFIED : TIA_CHANGE_REMOVED);
}

static void find_changes(TiaImpact *impact)
{
	for (TiaFilePair pair = {0}; tia_next_file_pair(impact, &pair);)
		if (pair.file == TIA_NO_FILE)
			add_change(impact, pair.entry->path, TIA_CHANGE_ADDED);
		else
			compare_file(impact, pair.file, pair.entry);
}

static const TiaCause *cause_of(TiaImpact *impact, const TiaChange *change, const char *remark)
{
	static const char *const verbs[] = {[TIA_CHANGE_ADDED] = "added",
					    [TIA_CHANGE_MODIFIED] = "changed",
					    [TIA_CHANGE_REMOVED] = "removed"};
	return tia_plan_cause(impact->plan, NULL, change->path, 0, "%s%s", verbs[change->kind],
			      remark);
}

static void select_everything(TiaImpact *impact, const TiaChange *change, const char *remark)
{
	tia_mark_add(&impact->everyone, tia_hit(cause_of(impact, change, remark)));
}

static gboolean uses_extension(const TiaMap *map)
{
	for (guint i = 0; i < map->facts->len; i++)
		if (tia_map_fact(map, i)->kind == TIA_FACT_READ &&
		    tia_lore_is_extension(tia_map_fact(map, i)->key))
			return TRUE;
	return FALSE;
}

static gboolean has_loaded(const TiaMap *map, const char *stem, const char *suffix)
{
	g_autofree char *path = g_strconcat(stem, suffix, NULL);
	guint file = tia_map_find_file(map, path);
	return file != TIA_NO_FILE && tia_map_file(map, file)->flags & TIA_FILE_LOADED;
}

static gboolean has_loaded_below(const TiaMap *map, const char *dir)
{
	for (guint i = 0; i < map->files->len; i++)
		if (tia_map_file(map, i)->flags & TIA_FILE_LOADED &&
		    tia_path_below(dir, tia_map_file(map, i)->path))
			return TRUE;
	return FALSE;
}

static gboolean is_imported_name(TiaImpact *impact, const char *name)
{
	const GPtrArray *roots = tia_program_roots(impact->program);
	for (guint i = 0; i < roots->len; i++) {
		g_autofree char *rival = tia_path_join(roots->pdata[i], name);
		if (has_loaded(impact->map, rival, ".py") ||
		    has_loaded(impact->map, rival, "/__init__.py"))
			return TRUE;
	}
	return g_str_equal(name, "sitecustomize") ||
	       g_ptr_array_find_with_equal_func(impact->map->imported, name, g_str_equal, NULL);
}

/* An import that found something else may now find this new file. */
static void judge_shadowing(TiaImpact *impact, const TiaChange *change)
{
	static const char remark[] = ", and may take the place of an imported module";
	const char *path = change->path;
	gboolean is_package = g_str_equal(tia_path_name(path), "__init__.py");
	g_autofree char *stem =
		is_package ? tia_path_dir(path)
			   : g_strndup(path, tia_path_name(path) - path +
						     strcspn(tia_path_name(path), "."));
	/* The importers of a module that has moved are selected for its removal. */
	g_autofree char *module = g_strconcat(stem, ".py", NULL);
	if (is_package && has_loaded(impact->map, stem, ".py") &&
	    !tia_tree_find(impact->inputs->tree, module))
		return;
	if (has_loaded(impact->map, stem, ".py") || has_loaded_below(impact->map, stem)) {
		select_everything(impact, change, remark);
		return;
	}
	g_autofree char *dir = tia_path_dir(stem);
	const char *name = tia_path_name(stem);
	if (g_str_equal(name, "conftest") || !is_imported_name(impact, name))
		return;
	if (g_ptr_array_find_with_equal_func((GPtrArray *)tia_program_roots(impact->program), dir,
					     g_str_equal, NULL))
		select_everything(impact, change, remark);
	else
		tia_mark_relation(impact, TIA_FACT_SEARCHES, dir,
				  tia_hit(cause_of(impact, change, remark)));
}

/* Patterns that end in "/" name the directories that pytest searches; the rest name files. */
static gboolean is_searched(const TiaMap *map, const char *path, gboolean by_name)
{
	gboolean has_pattern = FALSE;
	for (guint i = 0; i < map->test_patterns->len; i++) {
		const char *pattern = map->test_patterns->pdata[i];
		if (g_str_has_suffix(pattern, "/") == by_name)
			continue;
		has_pattern = TRUE;
		if (tia_path_matches(pattern, path))
			return TRUE;
	}
	return !has_pattern;
}

static void judge_added(TiaImpact *impact, const TiaChange *change)
{
	const char *path = change->path;
	gboolean is_python = g_str_has_suffix(path, ".py");
	impact->plan->needs_discovery = TRUE;
	if (is_python || tia_lore_is_extension(path))
		judge_shadowing(impact, change);
	gboolean is_conftest = g_str_equal(tia_path_name(path), "conftest.py");
	g_autofree char *dir = tia_path_dir(path);
	gboolean is_test =
		is_searched(impact->map, path, FALSE) && is_searched(impact->map, path, TRUE);
	if (is_test && !is_conftest)
		g_ptr_array_add(impact->new_tests, (char *)change->path);
	if (!is_python || !(is_test || (is_conftest && (is_searched(impact->map, path, FALSE) ||
							has_loaded_below(impact->map, dir)))))
		return;
	TiaModule *module = tia_module_at(impact, path);
	module->flags = TIA_FILE_RESIDENT | (is_conftest ? TIA_FILE_PLUGIN : 0);
	tia_doubt_module(impact, module, cause_of(impact, change, ""));
	tia_rule_units(impact, module, FALSE);
}

static void judge_known(TiaImpact *impact, const TiaChange *change)
{
	guint index = tia_map_find_file(impact->map, change->path);
	const TiaFile *file = tia_map_file(impact->map, index);
	gboolean is_removed = change->kind == TIA_CHANGE_REMOVED;
	if (!(file->flags & TIA_FILE_LOADED)) {
		if (!(file->flags & TIA_FILE_TESTS) || is_removed)
			return;
		impact->files[index].tests = tia_hit(cause_of(impact, change, ""));
		tia_reopen(impact, index, impact->files[index].tests.cause, TRUE);
		return;
	}
	if (!is_removed)
		g_ptr_array_add(impact->plan->compiles, (char *)change->path);
	if (is_removed || file->flags & TIA_FILE_RAISED) {
		TiaMark mark = tia_hit(cause_of(impact, change, ""));
		tia_mark_relation(impact, TIA_FACT_IMPORTS, file->path, mark);
		tia_mark_relation(impact, TIA_FACT_RUNS, file->path, mark);
	}
	if (is_removed)
		tia_doubt_module(impact, tia_module_at(impact, file->path),
				 cause_of(impact, change, ""));
	if (is_removed && g_str_equal(tia_path_name(file->path), "__init__.py"))
		impact->plan->needs_discovery = TRUE;
	tia_rule_units(impact, tia_module_at(impact, file->path),
		       impact->settings->all_changes || file->digest == TIA_DIGEST_UNKNOWN);
}

static void judge(TiaImpact *impact, const TiaChange *change)
{
	if (tia_path_matches_any(impact->settings->full_on, change->path))
		select_everything(impact, change, ", and tia.fullOn names it");
	if (tia_path_matches_any(impact->settings->ignore, change->path))
		return;
	if (tia_lore_is_compiled_source(change->path) && uses_extension(impact->map))
		select_everything(impact, change,
				  ", and may be compiled into an imported extension");
	if (change->kind == TIA_CHANGE_ADDED)
		judge_added(impact, change);
	else
		judge_known(impact, change);
}

/* What an earlier change left to do. */
static void resume_chores(TiaImpact *impact)
{
	TiaPlan *plan = impact->plan;
	plan->needs_discovery |= impact->map->awaits_discovery;
	for (guint i = 0; i < impact->map->files->len; i++) {
		const TiaFile *file = tia_map_file(impact->map, i);
		if (file->flags & TIA_FILE_UNCOMPILED && !impact->files[i].is_changed)
			g_ptr_array_add(plan->compiles, (char *)tia_plan_keep(plan, file->path));
		if (file->flags & TIA_FILE_UNCOLLECTED)
			tia_reopen(impact, i,
				   tia_plan_cause(plan, NULL, file->path, 0,
						  "not collected since a change"),
				   TRUE);
	}
}

void tia_rule_files(TiaImpact *impact)
{
	find_changes(impact);
	const GArray *changes = impact->plan->changes;
	g_autoptr(GPtrArray) sources = g_ptr_array_new();
	for (guint i = 0; i < impact->map->files->len; i++)
		if (impact->files[i].is_changed &&
		    tia_map_file(impact->map, i)->flags & TIA_FILE_LOADED)
			g_ptr_array_add(sources, (char *)tia_map_file(impact->map, i)->path);
	impact->inputs->expect(impact->inputs, sources);
	for (guint i = 0; i < changes->len; i++)
		judge(impact, &g_array_index(changes, TiaChange, i));
	resume_chores(impact);
}
