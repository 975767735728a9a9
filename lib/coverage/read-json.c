/* The JSON form, which is a subset of what `coverage json` writes. */

#include "coverage/reader.h"

#include "base/json.h"

#include <sys/stat.h>

/* Unlike the other formats, JSON is held in memory as a whole. */
#define MAX_MEBIBYTES 128

static gboolean malformed(const TiaReport *report, const TiaFileCoverage *file, const char *key,
			  GError **error)
{
	return tia_report_fail(
		report, error,
		"bad \"%s\" for '%s'\nhint: git-tia-coverage(1) describes the JSON form", key,
		file->path);
}

static gboolean is_line(const json_t *value)
{
	return json_is_integer(value) && json_integer_value(value) >= 0 &&
	       json_integer_value(value) <= TIA_MAX_LINE;
}

static gboolean add_lines(TiaFileCoverage *file, const json_t *lines, GHashTable *excluded,
			  gboolean ran)
{
	for (gsize i = 0; i < json_array_size(lines); i++) {
		const json_t *line = json_array_get(lines, i);
		if (!is_line(line))
			return FALSE;
		guint number = json_integer_value(line);
		if (number && !g_hash_table_contains(excluded, GUINT_TO_POINTER(number)))
			tia_file_add_line(file, number, ran);
	}
	return json_is_array(lines);
}

/* [[FROM, TO], ...]. They are counted, since no other format has these names for them. */
static gboolean add_branches(TiaFileCoverage *file, const json_t *branches, GHashTable *counts,
			     gboolean ran)
{
	for (gsize i = 0; i < json_array_size(branches); i++) {
		const json_t *from = json_array_get(json_array_get(branches, i), 0);
		if (!is_line(from) || !json_integer_value(from))
			return FALSE;
		guint line = json_integer_value(from);
		gpointer key = GUINT_TO_POINTER(line);
		guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;
		if (count > TIA_MAX_BRANCHES)
			return FALSE;
		g_hash_table_insert(counts, key, GUINT_TO_POINTER(count));
		tia_file_add_branch(file, (TiaBranch){line, 0, count, ran ? count : 0});
	}
	return !branches || json_is_array(branches);
}

/* {"LINE": ["TEST", ...], ...} */
static gboolean add_contexts(TiaReport *report, TiaFileCoverage *file, json_t *contexts)
{
	for (void *at = json_object_iter(contexts); at; at = json_object_iter_next(contexts, at)) {
		const json_t *names = json_object_iter_value(at);
		guint64 line;
		if (!json_is_array(names) ||
		    !g_ascii_string_to_unsigned(json_object_iter_key(at), 10, 0, TIA_MAX_LINE,
						&line, NULL))
			return FALSE;
		for (gsize i = 0; line && i < json_array_size(names); i++) {
			const char *name = json_string_value(json_array_get(names, i));
			if (!name)
				return FALSE;
			tia_file_add_visit(file, tia_report_add_context(report, name), line);
		}
	}
	return !contexts || json_is_object(contexts);
}

static gboolean add_file(TiaReport *report, const char *path, const json_t *entry, GError **error)
{
	TiaFileCoverage *file = tia_coverage_add_file(report->coverage, path);
	g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
	/* Older versions of coverage.py list an excluded line among the executed ones too. */
	g_autoptr(GHashTable) excluded = g_hash_table_new(NULL, NULL);
	const json_t *list = json_object_get(entry, "excluded_lines");
	for (gsize i = 0; i < json_array_size(list); i++)
		g_hash_table_add(excluded,
				 GUINT_TO_POINTER(json_integer_value(json_array_get(list, i))));
	for (int ran = TRUE; ran >= FALSE; ran--) {
		const char *lines = ran ? "executed_lines" : "missing_lines";
		const char *branches = ran ? "executed_branches" : "missing_branches";
		if (!add_lines(file, json_object_get(entry, lines), excluded, ran))
			return malformed(report, file, lines, error);
		if (!add_branches(file, json_object_get(entry, branches), counts, ran))
			return malformed(report, file, branches, error);
	}
	return add_contexts(report, file, json_object_get(entry, "contexts")) ||
	       malformed(report, file, "contexts", error);
}

gboolean tia_read_json(TiaReport *report, GError **error)
{
	struct stat info;
	if (fstat(fileno(report->in), &info) == 0 && info.st_size > (off_t)MAX_MEBIBYTES << 20)
		return tia_report_fail(report, error,
				       "a JSON report may not be larger than %d MiB\n"
				       "hint: LCOV and the XML formats have no limit",
				       MAX_MEBIBYTES);
	json_error_t problem;
	g_autoptr(json_t) root = json_loadf(report->in, 0, &problem);
	if (!root) {
		report->at = MAX(problem.line, 1);
		return tia_report_fail(report, error, "bad JSON: %s", problem.text);
	}
	json_t *files = json_object_get(root, "files");
	if (!json_is_object(files)) {
		report->at = 1;
		return tia_report_fail(report, error,
				       "not a coverage report: it has no \"files\" object\n"
				       "hint: git-tia-coverage(1) describes the JSON form");
	}
	report->is_coverage_py =
		json_object_get(json_object_get(root, "meta"), "show_contexts") != NULL;
	for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at))
		if (!add_file(report, json_object_iter_key(at), json_object_iter_value(at), error))
			return FALSE;
	return TRUE;
}
