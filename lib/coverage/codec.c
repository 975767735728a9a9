/*
 * In the envelope of a map, a stream of msgpack arrays:
 *
 *   ["coverage", version, time, flags, lines run, lines, branches taken, branches, files]
 *   [report...]  [test...]  [path, blob...]
 *   for each file: [path, blob, runs]  [line...]  [line, name, count, taken...]
 *   for each of its runs: [test, line...]
 *
 * Lines are differences from the one before, which mostly take a byte. From version 2 on, names and
 * blobs may be tokens; see coverage/seal.h.
 */

#include "coverage/codec.h"

#include "base/error.h"
#include "base/path.h"
#include "git/key.h"
#include "map/envelope.h"
#include "source/pack.h"

#include <string.h>

#define KIND "coverage"
#define VERSION_NUMBER 2

enum {
	FLAG_HAS_EDITS = 1 << 0,
	FLAG_TRUNCATED = 1 << 1,
};

typedef struct {
	gint64 time;
	guint flags;
	TiaCoverageTotals totals;
	guint n_files;
} Summary;

static void pack_numbers(TiaPacker *packer, const guint64 *numbers, gsize count)
{
	for (gsize i = 0; i < count; i++)
		tia_pack_number(packer, numbers[i]);
}

static void pack_strings(TiaPacker *packer, const GPtrArray *strings, guint first)
{
	tia_pack_record(packer, strings->len - first);
	for (guint i = first; i < strings->len; i++)
		tia_pack_text(packer, strings->pdata[i]);
}

/* Steps over the visits of one test to lines in rising order, and returns how many they are. */
static guint skip_run(const TiaFileCoverage *file, TiaVisit *at)
{
	guint count = 0;
	for (TiaVisit next = *at; tia_visits_next(file, &next); *at = next, count++)
		if (count && (next.test != at->test || next.line < at->line))
			break;
	return count;
}

static void pack_visits(TiaPacker *packer, const TiaFileCoverage *file)
{
	TiaVisit visit = {0};
	TiaVisit end = {0};
	for (guint count; (count = skip_run(file, &end));) {
		tia_pack_record(packer, 1 + count);
		tia_pack_number(packer, end.test);
		for (guint last = 0; count-- && tia_visits_next(file, &visit); last = visit.line)
			tia_pack_number(packer, visit.line - last);
	}
}

static void pack_file(TiaPacker *packer, const TiaFileCoverage *file)
{
	guint n_runs = 0;
	for (TiaVisit at = {0}; skip_run(file, &at);)
		n_runs++;
	tia_pack_record(packer, 3);
	tia_pack_text(packer, file->path);
	tia_pack_text(packer, file->blob);
	tia_pack_number(packer, n_runs);

	tia_pack_record(packer, file->lines->len);
	for (guint i = 0; i < file->lines->len; i++)
		tia_pack_number(packer,
				tia_file_line(file, i) - (i ? tia_file_line(file, i - 1) : 0));
	tia_pack_record(packer, (gsize)4 * file->branches->len);
	const TiaBranch *branch = (const TiaBranch *)file->branches->data;
	for (guint i = 0, last = 0; i < file->branches->len; i++, last = branch++->line)
		pack_numbers(packer,
			     (guint64[]){branch->line - last, branch->name, branch->count,
					 branch->taken},
			     4);
	pack_visits(packer, file);
}

GBytes *tia_coverage_encode(const TiaCoverage *coverage, GError **error)
{
	TiaCoverageTotals totals = tia_coverage_totals(coverage);
	const guint64 summary[] = {
		VERSION_NUMBER,
		coverage->time,
		(tia_coverage_has_edits(coverage) ? FLAG_HAS_EDITS : 0) |
			(coverage->is_truncated ? FLAG_TRUNCATED : 0),
		totals.lines.covered,
		totals.lines.total,
		totals.branches.covered,
		totals.branches.total,
		g_tree_nnodes(coverage->files),
	};
	TiaPacker packer;
	tia_packer_init(&packer);
	tia_pack_record(&packer, 1 + G_N_ELEMENTS(summary));
	tia_pack_text(&packer, KIND);
	pack_numbers(&packer, summary, G_N_ELEMENTS(summary));
	pack_strings(&packer, coverage->reports, 0);
	pack_strings(&packer, coverage->tests, 1);
	tia_pack_record(&packer, (gsize)2 * g_tree_nnodes(coverage->edits));
	TIA_EACH_NODE (node, coverage->edits) {
		tia_pack_text(&packer, g_tree_node_key(node));
		tia_pack_text(&packer, g_tree_node_value(node));
	}
	TIA_EACH_NODE (node, coverage->files)
		pack_file(&packer, g_tree_node_value(node));
	g_autoptr(GBytes) body = tia_packer_finish(&packer);
	if (g_bytes_get_size(body) <= TIA_MAP_MAX_BYTES)
		return tia_envelope_seal(body, NULL);
	tia_fail(error, "the note would be larger than %u MiB", TIA_MAP_MAX_BYTES >> 20);
	return NULL;
}

static void require(TiaUnpacker *unpacker, gboolean condition)
{
	unpacker->failed |= !condition;
}

static gboolean has_more(const TiaUnpacker *unpacker)
{
	return unpacker->remaining && !unpacker->failed;
}

static TiaRatio unpack_ratio(TiaUnpacker *unpacker)
{
	TiaRatio ratio = {.covered = tia_unpack_below(unpacker, G_MAXUINT)};
	ratio.total = tia_unpack_below(unpacker, G_MAXUINT);
	require(unpacker, ratio.covered <= ratio.total);
	return ratio;
}

static gboolean unpack_summary(TiaUnpacker *unpacker, Summary *summary, GError **error)
{
	tia_unpack_record(unpacker);
	require(unpacker, g_str_equal(tia_unpack_text(unpacker), KIND));
	if (tia_unpack_number(unpacker) > VERSION_NUMBER && !unpacker->failed) {
		g_set_error(error, TIA_ERROR, TIA_ERROR_NEWER,
			    "is from a newer version of git tia");
		return FALSE;
	}
	summary->time = (gint64)(tia_unpack_number(unpacker) & G_MAXINT64);
	summary->flags = tia_unpack_below(unpacker, G_MAXUINT);
	summary->totals.lines = unpack_ratio(unpacker);
	summary->totals.branches = unpack_ratio(unpacker);
	summary->n_files = tia_unpack_below(unpacker, G_MAXUINT);
	return TRUE;
}

static const char *unpack_path(TiaUnpacker *unpacker)
{
	const char *path = tia_unpack_text(unpacker);
	require(unpacker, *path && tia_path_is_inside(path));
	return path;
}

/* Unless it is a token, it will be handed to git. */
static char *unpack_blob(TiaUnpacker *unpacker)
{
	const char *blob = tia_unpack_text(unpacker);
	const char *digits = tia_token_find(blob) == blob ? blob + strlen(TIA_TOKEN_MARK) : blob;
	require(unpacker, !digits[strspn(digits, "0123456789abcdef")]);
	return g_strdup(blob);
}

static guint unpack_line(TiaUnpacker *unpacker, guint last)
{
	guint line = last + tia_unpack_below(unpacker, TIA_MAX_LINE + 1 - last);
	require(unpacker, line > 0);
	return line;
}

static void unpack_file(TiaUnpacker *unpacker, TiaCoverage *coverage)
{
	tia_unpack_record(unpacker);
	TiaFileCoverage *file = tia_coverage_add_file(coverage, unpack_path(unpacker));
	g_free(file->blob);
	file->blob = unpack_blob(unpacker);
	guint n_runs = tia_unpack_below(unpacker, G_MAXUINT);

	tia_unpack_record(unpacker);
	for (TiaLine line = 0; has_more(unpacker);) {
		line += tia_unpack_below(unpacker, 2 * (TIA_MAX_LINE + 1) - line);
		require(unpacker, tia_line_number(line) > 0);
		tia_file_add_line(file, tia_line_number(line), tia_line_ran(line));
	}
	tia_unpack_record(unpacker);
	for (TiaBranch branch = {0}; has_more(unpacker);) {
		branch.line = unpack_line(unpacker, branch.line);
		branch.name = tia_unpack_below(unpacker, (guint64)G_MAXUINT32 + 1);
		branch.count = tia_unpack_below(unpacker, TIA_MAX_BRANCHES + 1);
		branch.taken = tia_unpack_below(unpacker, branch.count + 1);
		tia_file_add_branch(file, branch);
	}
	while (n_runs-- && tia_unpack_record(unpacker)) {
		guint test = tia_unpack_below(unpacker, coverage->tests->len);
		for (guint line = 0; has_more(unpacker);)
			tia_file_add_visit(file, test, line = unpack_line(unpacker, line));
	}
	tia_file_settle(file);
}

static void unpack_rest(TiaUnpacker *unpacker, const Summary *summary, TiaCoverage *coverage)
{
	coverage->time = summary->time;
	coverage->is_truncated = (summary->flags & FLAG_TRUNCATED) != 0;
	for (tia_unpack_record(unpacker); has_more(unpacker);)
		g_ptr_array_add(coverage->reports, g_strdup(tia_unpack_text(unpacker)));
	for (tia_unpack_record(unpacker); has_more(unpacker);)
		tia_coverage_add_test(coverage, tia_unpack_text(unpacker));
	for (tia_unpack_record(unpacker); has_more(unpacker);) {
		char *path = g_strdup(unpack_path(unpacker));
		g_tree_insert(coverage->edits, path, unpack_blob(unpacker));
	}
	for (guint i = 0; i < summary->n_files && !unpacker->failed; i++)
		unpack_file(unpacker, coverage);
}

/* Without `coverage` it stops after the summary. */
static gboolean decode(GBytes *bytes, Summary *summary, TiaCoverage *coverage, GError **error)
{
	g_autofree char *tree = NULL;
	g_autoptr(GBytes) body = tia_envelope_open(bytes, &tree, error);
	if (!body)
		return FALSE;
	g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 12);
	TiaUnpacker unpacker;
	tia_unpacker_init(&unpacker, g_bytes_get_data(body, NULL), g_bytes_get_size(body), strings);
	gboolean is_known = unpack_summary(&unpacker, summary, error);
	if (is_known && coverage)
		unpack_rest(&unpacker, summary, coverage);
	gboolean is_whole = tia_unpacker_finish(&unpacker) || (!coverage && !unpacker.failed);
	if (is_known && !is_whole)
		g_set_error(error, TIA_ERROR, TIA_ERROR_DAMAGED, "is damaged: it does not decode");
	return is_known && is_whole;
}

TiaCoverage *tia_coverage_decode(GBytes *bytes, GError **error)
{
	g_autoptr(TiaCoverage) coverage = tia_coverage_new();
	Summary summary;
	return decode(bytes, &summary, coverage, error) ? g_steal_pointer(&coverage) : NULL;
}

gboolean tia_coverage_decode_totals(GBytes *bytes, TiaCoverageTotals *totals, gboolean *has_edits)
{
	Summary summary;
	if (!decode(bytes, &summary, NULL, NULL))
		return FALSE;
	*totals = summary.totals;
	*has_edits = (summary.flags & FLAG_HAS_EDITS) != 0;
	return TRUE;
}
