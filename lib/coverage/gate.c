#include "coverage/gate.h"

#include "base/error.h"
#include "base/strings.h"
#include "coverage/edit.h"
#include "coverage/load.h"
#include "coverage/locations.h"
#include "coverage/notes.h"
#include "coverage/source.h"

/* Allows for rounding in a decimal threshold. It is far less than one line can change. */
#define THRESHOLD_SLACK 1e-11

/* Whether the measured files are all as they are in a tree. */
static gboolean describes(const TiaCoverage *coverage, const TiaTree *tree)
{
	TIA_EACH_NODE (node, coverage->files) {
		const TiaFileCoverage *file = g_tree_node_value(node);
		const TiaTreeEntry *entry = tia_tree_find(tree, file->path);
		if (!entry || !g_str_equal(entry->blob, file->blob))
			return FALSE;
	}
	return TRUE;
}

static TiaCoverage *load_from_work_tree(TiaProject *project, const TiaPatch *patch,
					const char *const *reports, const char *format,
					GError **error)
{
	if (patch->newer->is_work_tree)
		return tia_reports_load(project, reports, format, patch->to, patch->newer, error);
	g_autofree char *head = tia_repo_commit(project->repo, "HEAD", error);
	g_autoptr(TiaTree) tree = head ? tia_tree_of_work_tree(project->repo, error) : NULL;
	return tree ? tia_reports_load(project, reports, format, head, tree, error) : NULL;
}

/* A report that was found on disk says nothing of a file that has been edited since. */
static void disown_later_edits(TiaCoverage *coverage, const TiaRepo *repo, const TiaPatch *patch)
{
	TIA_EACH_NODE (node, patch->edits) {
		const char *path = g_tree_node_key(node);
		g_autofree char *absolute = g_build_filename(repo->root, path, NULL);
		TiaFileCoverage *file = tia_coverage_find(coverage, path);
		if (tia_reports_time(TIA_STRV(absolute)) <= coverage->time)
			continue;
		g_tree_insert(coverage->edits, g_strdup(path), g_strdup(""));
		if (file)
			*file->blob = '\0';
	}
}

gboolean tia_gate_coverage(TiaProject *project, const TiaPatch *patch, const char *const *reports,
			   const char *format, TiaCoverage **coverage, GError **error)
{
	if (reports) {
		*coverage =
			tia_reports_load(project, reports, format, patch->to, patch->newer, error);
		return *coverage != NULL;
	}
	g_autoptr(TiaCoverage) stored = tia_coverage_nearest(project, patch->to);
	g_auto(GStrv) paths = tia_reports_find(project);
	const char *const *found = (const char *const *)paths;
	g_autoptr(TiaCoverage) fresh = NULL;
	/* Reports that are older than the note may be about files that have changed since. */
	if (*found && (!stored || stored->time < tia_reports_time(found)) &&
	    !(fresh = load_from_work_tree(project, patch, found, format, error)))
		return FALSE;
	if (fresh)
		disown_later_edits(fresh, project->repo, patch);
	gboolean keeps_stored = !fresh || (stored && !describes(fresh, patch->newer) &&
					   describes(stored, patch->newer));
	*coverage = keeps_stored ? g_steal_pointer(&stored) : g_steal_pointer(&fresh);
	return TRUE;
}

static void add_stretches(TiaGate *gate, const char *path, const TiaFileCoverage *file,
			  const TiaEdit *edit)
{
	g_autofree gboolean *changed = tia_edit_changes(edit, file);
	TiaFileShare share = {.path = path};
	TiaStretch *open = NULL;
	for (guint i = 0; i < file->lines->len; i++) {
		if (!changed[i]) {
			open = NULL;
			continue;
		}
		guint line = tia_line_number(tia_file_line(file, i));
		gboolean ran = tia_line_ran(tia_file_line(file, i));
		GArray *stretches = ran ? gate->covered : gate->uncovered;
		if (!open || (open->lines.covered > 0) != ran) {
			g_array_append_vals(stretches, &(TiaStretch){.path = path, .first = line},
					    1);
			open = &g_array_index(stretches, TiaStretch, stretches->len - 1);
		}
		open->last = line;
		tia_ratio_add(&open->lines, (TiaRatio){ran, 1});
		tia_ratio_add(&share.lines, (TiaRatio){ran, 1});
	}
	if (share.lines.total)
		g_array_append_val(gate->files, share);
	tia_ratio_add(&gate->lines, share.lines);
}

static void clear_stretch(gpointer stretch)
{
	g_clear_pointer(&((TiaStretch *)stretch)->tests, g_ptr_array_unref);
}

static TiaGate *gate_begin(const TiaPatch *patch, const TiaCoverage *coverage)
{
	TiaGate *gate = g_new(TiaGate, 1);
	*gate = (TiaGate){.patch = patch,
			  .source = tia_coverage_label(coverage),
			  .files = g_array_new(FALSE, FALSE, sizeof(TiaFileShare)),
			  .covered = g_array_new(FALSE, FALSE, sizeof(TiaStretch)),
			  .uncovered = g_array_new(FALSE, FALSE, sizeof(TiaStretch)),
			  .absent = g_ptr_array_new(),
			  .outdated = g_ptr_array_new(),
			  .is_withheld = tia_coverage_withholds_content(coverage),
			  .threshold = -1};
	g_array_set_clear_func(gate->uncovered, clear_stretch);
	return gate;
}

TiaGate *tia_gate_new(TiaProject *project, const TiaPatch *patch, const TiaCoverage *coverage,
		      TiaGuards *guards, GError **error)
{
	g_autoptr(TiaGate) gate = gate_begin(patch, coverage);
	g_autoptr(TiaTree) committed = tia_tree_of_commit(project->repo, coverage->commit, NULL);
	TIA_EACH_NODE (node, patch->edits) {
		char *path = g_tree_node_key(node);
		const char *blob = g_tree_node_value(node);
		const TiaFileCoverage *file = tia_coverage_find(coverage, path);
		if (!*blob || (!file && !tia_source_is_code(path)) ||
		    tia_source_is_for_tests(project->repo, path))
			continue;
		g_autoptr(GString) older = NULL;
		g_autoptr(GString) newer = NULL;
		if (!tia_patch_read(project->repo, patch, path, &older, &newer, error))
			return NULL;
		g_autoptr(TiaEdit) edit = tia_edit_new(path, older, newer);
		if (!tia_edit_needs_coverage(edit))
			continue;
		if (g_strcmp0(tia_source_measured_blob(coverage, committed, path), blob) != 0)
			g_ptr_array_add(gate->outdated, path);
		else if (file)
			add_stretches(gate, path, file, edit);
		else
			g_ptr_array_add(gate->absent, path);
	}
	for (guint i = 0; i < gate->uncovered->len; i++) {
		TiaStretch *stretch = &g_array_index(gate->uncovered, TiaStretch, i);
		stretch->tests = tia_guards_near_line(guards, stretch->path, stretch->first);
	}
	return g_steal_pointer(&gate);
}

void tia_gate_free(TiaGate *gate)
{
	g_array_unref(gate->files);
	g_array_unref(gate->covered);
	g_array_unref(gate->uncovered);
	g_ptr_array_unref(gate->absent);
	g_ptr_array_unref(gate->outdated);
	g_free(gate->source);
	g_free(gate);
}

gboolean tia_gate_threshold(const TiaRepo *repo, const char *text, double *threshold,
			    GError **error)
{
	const char *value =
		text ? text : tia_config_get(repo->config, "tia.coverage.failunder", NULL);
	*threshold = -1;
	if (!value)
		return TRUE;
	*threshold = g_ascii_strtod(value, NULL);
	if (g_regex_match_simple("^[0-9]+(\\.[0-9]+)?%?\\z", value, G_REGEX_RAW, 0) &&
	    *threshold <= 100)
		return TRUE;
	g_set_error(
		error, TIA_ERROR, text ? TIA_ERROR_USAGE : TIA_ERROR_FAILED,
		"bad value '%s' for %s\nhint: give a percentage from 0 to 100, as in 80 or 87.5",
		value, text ? "--fail-under" : "tia.coverage.failUnder");
	return FALSE;
}

gboolean tia_gate_passes(const TiaGate *gate)
{
	return !gate->lines.total ||
	       tia_ratio_percent(gate->lines) + THRESHOLD_SLACK >= gate->threshold;
}

gboolean tia_gate_check_current(const TiaGate *gate, GError **error)
{
	return gate->threshold < 0 || !gate->outdated->len ||
	       tia_fail(error,
			"no report was measured on this version of '%s'\n"
			"hint: run the tests with coverage again%s",
			(char *)gate->outdated->pdata[0],
			gate->is_withheld
				? "\nhint: the note withholds uncommitted content; " TIA_KEY_HINT
				: "");
}
