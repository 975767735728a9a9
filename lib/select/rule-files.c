/* Gives each file that differs to the rules for it. */

#include "select/marking.h"

#include "base/path.h"
#include "select/names.h"

#include <string.h>

static const TiaCause *cause_of(TiaMarking *marking, const TiaChange *change, const char *remark)
{
	static const char *const verbs[] = {[TIA_CHANGE_ADDED] = "added",
					    [TIA_CHANGE_MODIFIED] = "changed",
					    [TIA_CHANGE_REMOVED] = "removed"};
	return tia_cause_new(marking->causes, NULL, change->path, 0, "%s%s", verbs[change->kind],
			     remark);
}

static void select_everything(TiaMarking *marking, const TiaChange *change, const char *remark)
{
	tia_mark_add(&marking->everyone, tia_hit(cause_of(marking, change, remark)));
}

static gboolean uses_extension(const TiaMap *map)
{
	for (guint i = 0; i < map->facts->len; i++)
		if (tia_map_fact(map, i)->kind == TIA_FACT_READ &&
		    tia_path_is_extension(tia_map_fact(map, i)->key))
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

static gboolean is_imported_name(TiaMarking *marking, const char *name)
{
	const GPtrArray *roots = tia_program_roots(marking->program);
	for (guint i = 0; i < roots->len; i++) {
		g_autofree char *rival = tia_path_join(roots->pdata[i], name);
		if (has_loaded(marking->map, rival, ".py") ||
		    has_loaded(marking->map, rival, "/__init__.py"))
			return TRUE;
	}
	return g_str_equal(name, "sitecustomize") ||
	       g_ptr_array_find_with_equal_func(marking->map->imported, name, g_str_equal, NULL);
}

/* An import that found something else may now find this new file. */
static void judge_shadowing(TiaMarking *marking, const TiaChange *change)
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
	if (is_package && has_loaded(marking->map, stem, ".py") &&
	    !tia_tree_find(marking->inputs->tree, module))
		return;
	if (has_loaded(marking->map, stem, ".py") || has_loaded_below(marking->map, stem)) {
		select_everything(marking, change, remark);
		return;
	}
	g_autofree char *dir = tia_path_dir(stem);
	const char *name = tia_path_name(stem);
	if (g_str_equal(name, "conftest") || !is_imported_name(marking, name))
		return;
	if (g_ptr_array_find_with_equal_func((GPtrArray *)tia_program_roots(marking->program), dir,
					     g_str_equal, NULL))
		select_everything(marking, change, remark);
	else
		tia_mark_relation(marking, TIA_FACT_SEARCHES, dir,
				  tia_hit(cause_of(marking, change, remark)));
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

static void judge_added(TiaMarking *marking, const TiaChange *change)
{
	const char *path = change->path;
	gboolean is_python = g_str_has_suffix(path, ".py");
	marking->needs_discovery = TRUE;
	if (is_python || tia_path_is_extension(path))
		judge_shadowing(marking, change);
	gboolean is_conftest = g_str_equal(tia_path_name(path), "conftest.py");
	g_autofree char *dir = tia_path_dir(path);
	gboolean is_test =
		is_searched(marking->map, path, FALSE) && is_searched(marking->map, path, TRUE);
	if (is_test && !is_conftest)
		g_ptr_array_add(marking->new_tests, (char *)change->path);
	if (!is_python || !(is_test || (is_conftest && (is_searched(marking->map, path, FALSE) ||
							has_loaded_below(marking->map, dir)))))
		return;
	TiaModule *module = tia_module_at(marking, path);
	module->flags = TIA_FILE_RESIDENT | (is_conftest ? TIA_FILE_PLUGIN : 0);
	tia_doubt_module(marking, module, cause_of(marking, change, ""));
	tia_rule_units(marking, module, FALSE);
}

static void judge_known(TiaMarking *marking, const TiaChange *change)
{
	guint index = tia_map_find_file(marking->map, change->path);
	const TiaFile *file = tia_map_file(marking->map, index);
	gboolean is_removed = change->kind == TIA_CHANGE_REMOVED;
	if (!(file->flags & TIA_FILE_LOADED)) {
		if (!(file->flags & TIA_FILE_TESTS) || is_removed)
			return;
		marking->files[index].tests = tia_hit(cause_of(marking, change, ""));
		tia_reopen(marking, index, marking->files[index].tests.cause, TRUE);
		return;
	}
	if (!is_removed)
		g_ptr_array_add(marking->compiles, (char *)change->path);
	if (is_removed || file->flags & TIA_FILE_RAISED) {
		TiaMark mark = tia_hit(cause_of(marking, change, ""));
		tia_mark_relation(marking, TIA_FACT_IMPORTS, file->path, mark);
		tia_mark_relation(marking, TIA_FACT_RUNS, file->path, mark);
	}
	if (is_removed)
		tia_doubt_module(marking, tia_module_at(marking, file->path),
				 cause_of(marking, change, ""));
	if (is_removed && g_str_equal(tia_path_name(file->path), "__init__.py"))
		marking->needs_discovery = TRUE;
	tia_rule_units(marking, tia_module_at(marking, file->path),
		       marking->settings->all_changes || file->digest == TIA_DIGEST_UNKNOWN);
}

static void judge(TiaMarking *marking, const TiaChange *change)
{
	if (tia_path_matches_any(marking->settings->full_on, change->path))
		select_everything(marking, change, ", and tia.fullOn names it");
	if (tia_path_matches_any(marking->settings->ignore, change->path))
		return;
	if (tia_path_is_compiled_source(change->path) && uses_extension(marking->map))
		select_everything(marking, change,
				  ", and may be compiled into an imported extension");
	if (change->kind == TIA_CHANGE_ADDED)
		judge_added(marking, change);
	else
		judge_known(marking, change);
}

/* What an earlier change left to do. */
static void resume_chores(TiaMarking *marking)
{
	marking->needs_discovery |= marking->map->awaits_discovery;
	for (guint i = 0; i < marking->map->files->len; i++) {
		const TiaFile *file = tia_map_file(marking->map, i);
		if (file->flags & TIA_FILE_UNCOMPILED && !marking->differences->files[i].is_changed)
			g_ptr_array_add(marking->compiles,
					(char *)tia_causes_keep(marking->causes, file->path));
		if (file->flags & TIA_FILE_UNCOLLECTED)
			tia_reopen(marking, i,
				   tia_cause_new(marking->causes, NULL, file->path, 0,
						 "not collected since a change"),
				   TRUE);
	}
}

void tia_rule_files(TiaMarking *marking)
{
	for (guint i = 0; i < marking->differences->changes->len; i++)
		judge(marking, tia_change_at(marking->differences, i));
	resume_chores(marking);
}
