#include "coverage/traced.h"

#include "base/path.h"
#include "coverage/notes.h"
#include "coverage/source.h"
#include "coverage/statements.h"
#include "inputs/layouts.h"
#include "map/traces.h"
#include "select/impact.h"
#include "store/evidence.h"

#include <stdlib.h>

static TiaMap *carried_map(TiaSnapshot *snapshot, const char *commit)
{
	g_autoptr(TiaEvidence) evidence = tia_evidence_best(snapshot, commit, NULL);
	if (!evidence || !evidence->map || !evidence->map->measured.tool)
		return NULL;
	g_autoptr(TiaImpact) impact =
		tia_impact_new(evidence->map, &snapshot->inputs, snapshot->project->settings);
	TiaMap *map = tia_impact_advance(impact);
	tia_traces_drop_moved(map, snapshot);
	return map;
}

static gboolean has_all_traces(const TiaMap *map)
{
	for (guint i = 0; i < map->tests->len; i++) {
		const TiaTest *test = tia_map_test(map, i);
		if (test->status != TIA_TEST_EXCLUDED &&
		    (!tia_trace_is_known(test->trace) ||
		     (test->status == TIA_TEST_PENDING && !test->excuse)))
			return FALSE;
	}
	for (guint i = 0; i < map->files->len; i++)
		if (tia_map_file(map, i)->flags & TIA_FILE_TESTS &&
		    !tia_trace_is_known(tia_map_file(map, i)->collection_trace))
			return FALSE;
	return tia_trace_is_known(map->measured.startup) && !map->measured.departed;
}

static void add_arcs(TiaCoverage *coverage, TiaSnapshot *snapshot, const TiaTrace *trace)
{
	const TiaTreeEntry *entry = tia_tree_find(snapshot->tree, trace->text);
	if (!entry)
		return;
	TiaFileCoverage *file = tia_coverage_add_file(coverage, entry->path);
	file->blob = file->blob ? file->blob : g_strdup(entry->blob);
	const TiaBlock *block = trace->count ? tia_snapshot_block(snapshot, trace) : NULL;
	for (guint i = 0; block && i < trace->count; i++) {
		TiaArc arc;
		if (!tia_block_arc(block, trace->arcs[i], &arc))
			continue;
		if (arc.from > 0 && (guint)arc.from <= TIA_MAX_LINE)
			tia_file_add_line(file, arc.from, TRUE);
		if (arc.to > 0 && (guint)arc.to <= TIA_MAX_LINE)
			tia_file_add_line(file, arc.to, TRUE);
	}
}

/* The description starts with the version of coverage.py. */
static guint version_of(const char *tool)
{
	char *rest;
	guint major = strtoul(tool, &rest, 10);
	return major * 100 + (*rest == '.' ? strtoul(rest + 1, NULL, 10) : 0);
}

static gboolean list_statements(TiaCoverage *coverage, TiaSnapshot *snapshot, const char *tool)
{
	const TiaProject *project = snapshot->project;
	g_autoptr(TiaExclusions) exclusions = tia_exclusions_load(snapshot, version_of(tool), NULL);
	if (!exclusions)
		return FALSE;
	g_autoptr(GPtrArray) omitted = g_ptr_array_new();
	TIA_EACH_NODE (node, coverage->files) {
		TiaFileCoverage *file = g_tree_node_value(node);
		const char *below = tia_path_below(project->directory, file->path);
		if (tia_exclusions_omit(exclusions, below ? below : file->path) ||
		    !tia_source_is_code(file->path)) {
			g_ptr_array_add(omitted, file->path);
			continue;
		}
		g_autoptr(GString) source =
			tia_source_read(project->repo, snapshot->tree,
					tia_tree_find(snapshot->tree, file->path), NULL);
		tia_file_settle(file);
		if (!source || !tia_file_list_statements(file, source, exclusions))
			return FALSE;
	}
	for (guint i = 0; i < omitted->len; i++)
		g_tree_remove(coverage->files, omitted->pdata[i]);
	return TRUE;
}

static TiaCoverage *coverage_of_snapshot(TiaSnapshot *snapshot, const char *commit)
{
	g_autoptr(TiaMap) map = carried_map(snapshot, commit);
	if (!map || !has_all_traces(map))
		return NULL;
	g_autoptr(TiaTraceWalk) walk = tia_trace_walk_new(map);
	tia_trace_walk_whole(walk, map);
	g_autoptr(TiaTree) committed = tia_tree_of_commit(snapshot->project->repo, commit, NULL);
	if (walk->n_unknown || !committed)
		return NULL;
	g_autoptr(TiaCoverage) coverage = tia_coverage_new();
	coverage->commit = g_strdup(commit);
	coverage->is_stored = TRUE;
	coverage->time = g_get_real_time();
	g_tree_unref(coverage->edits);
	coverage->edits = tia_source_edits(committed, snapshot->tree);
	for (guint i = 0; i < walk->arcs->len; i++)
		add_arcs(coverage, snapshot, walk->arcs->pdata[i]);
	return list_statements(coverage, snapshot, map->measured.tool) ? g_steal_pointer(&coverage)
								       : NULL;
}

TiaCoverage *tia_coverage_traced(TiaProject *project, const char *commit, const TiaTree *tree)
{
	/* As of a report, it is not asked in which environment it was measured. */
	gboolean keeps_environment = project->settings->keep_environment;
	project->settings->keep_environment = TRUE;
	g_autoptr(TiaSnapshot) snapshot = tia_source_snapshot(project, commit, tree, NULL);
	TiaCoverage *coverage = snapshot ? coverage_of_snapshot(snapshot, commit) : NULL;
	project->settings->keep_environment = keeps_environment;
	return coverage;
}

static gboolean is_behind(const TiaCoverage *coverage, const TiaRepo *repo, const TiaPatch *patch)
{
	g_autoptr(TiaTree) committed = tia_tree_of_commit(repo, coverage->commit, NULL);
	TIA_EACH_NODE (node, patch->edits) {
		const char *path = g_tree_node_key(node);
		if (g_str_has_suffix(path, ".py") &&
		    g_strcmp0(tia_source_measured_blob(coverage, committed, path),
			      g_tree_node_value(node)) != 0)
			return TRUE;
	}
	return FALSE;
}

void tia_coverage_prefer_traced(TiaProject *project, const TiaPatch *patch, TiaCoverage **coverage)
{
	TiaCoverage *traced = !*coverage || is_behind(*coverage, project->repo, patch)
				      ? tia_coverage_traced(project, patch->to, patch->newer)
				      : NULL;
	if (traced) {
		g_clear_pointer(coverage, tia_coverage_free);
		*coverage = traced;
	}
}

TiaCoverage *tia_coverage_best(TiaProject *project, const char *commit)
{
	g_autoptr(TiaCoverage) note = tia_coverage_nearest(project, commit);
	if (note && g_str_equal(note->commit, commit))
		return g_steal_pointer(&note);
	g_autofree char *head = tia_repo_lookup(project->repo, "HEAD");
	g_autoptr(TiaTree) edited =
		g_strcmp0(head, commit) == 0 ? tia_tree_of_work_tree(project->repo, NULL) : NULL;
	TiaCoverage *traced = edited ? tia_coverage_traced(project, commit, edited) : NULL;
	g_autoptr(TiaTree) tree = traced ? NULL : tia_tree_of_commit(project->repo, commit, NULL);
	if (tree && !(edited && tia_tree_equal(edited, tree)))
		traced = tia_coverage_traced(project, commit, tree);
	return traced ? traced : g_steal_pointer(&note);
}
