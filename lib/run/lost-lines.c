#include "run/lost-lines.h"

#include "inputs/layouts.h"
#include "map/traces.h"

#include <stdlib.h>

#define MAY_FILL "its coverage may depend on which test fills a cache"
/* With more users than this, some find a cache empty and some full, whoever comes or goes. */
#define MAX_COMPANY 25

/* The tests that run a function which fills a cache for all. */
typedef struct {
	TiaDigest block;
	guint sums[2];	    /* of the hashes of their ids, before a run and after it */
	GPtrArray *ids;	    /* before it */
	gconstpointer last; /* the test that was counted last */
} Company;

static void company_free(gpointer data)
{
	g_ptr_array_unref(((Company *)data)->ids);
	g_free(data);
}

/* Key of a block -> Company, with no test yet. */
static GHashTable *find_fillers(TiaSnapshot *snapshot, const TiaMap *map)
{
	GHashTable *fillers =
		g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, company_free);
	for (guint i = 0; i < map->units->len; i++) {
		const TiaMapUnit *unit = tia_map_unit(map, i);
		const TiaFile *file = tia_map_file(map, unit->file);
		const TiaLayout *layout = unit->fills && unit->shape.flags & TIA_UNIT_FILLS_SHARED
						  ? tia_snapshot_layout(snapshot, file->path)
						  : NULL;
		const TiaBlock *block =
			layout ? tia_layout_of_unit(layout, i - file->first_unit) : NULL;
		if (!block)
			continue;
		Company *company = g_new(Company, 1);
		*company = (Company){.block = block->key, .ids = g_ptr_array_new()};
		g_hash_table_replace(fillers, &company->block, company);
	}
	return fillers;
}

static void count_test(GHashTable *fillers, const TiaTest *test, const TiaTrace *trace,
		       gboolean is_after)
{
	for (guint i = 0; trace && trace->kind == TIA_TRACE_GROUP && i < trace->count; i++)
		count_test(fillers, test, trace->parts[i], is_after);
	Company *company =
		trace && trace->block ? g_hash_table_lookup(fillers, &trace->block) : NULL;
	if (!company || company->last == test)
		return;
	company->last = test;
	company->sums[is_after] += g_str_hash(test->id);
	if (!is_after)
		g_ptr_array_add(company->ids, (char *)test->id);
}

static void count_tests(GHashTable *fillers, const TiaMap *map, gboolean is_after)
{
	for (guint i = 0; g_hash_table_size(fillers) && i < map->tests->len; i++)
		count_test(fillers, tia_map_test(map, i), tia_map_test(map, i)->trace, is_after);
}

static void want_company(const Company *company, TiaWants *wants)
{
	for (guint i = 0; company && company->ids->len <= MAX_COMPANY && i < company->ids->len; i++)
		g_hash_table_add(wants->tests, company->ids->pdata[i]);
}

void tia_lost_lines_foresee(TiaSnapshot *snapshot, TiaImpact *impact, const TiaMap *map,
			    gboolean is_narrowed)
{
	g_auto(TiaWants) wants = tia_wants_new(MAY_FILL);
	const TiaTrace *departed = map->measured.departed;
	if (is_narrowed) {
		tia_impact_find_heirs(impact, NULL, wants.tests);
	} else if (departed) {
		g_autoptr(GHashTable) fillers = find_fillers(snapshot, map);
		count_tests(fillers, map, FALSE);
		for (guint i = 0; i < departed->count; i++)
			want_company(g_hash_table_lookup(fillers, &departed->parts[i]->block),
				     &wants);
	}
	tia_impact_want(impact, &wants);
}

static void want_changed_companies(TiaSnapshot *snapshot, const TiaMap *before, const TiaMap *after,
				   TiaWants *wants)
{
	g_autoptr(GHashTable) fillers = find_fillers(snapshot, after);
	count_tests(fillers, before, FALSE);
	count_tests(fillers, after, TRUE);
	GHashTableIter each;
	g_hash_table_iter_init(&each, fillers);
	for (Company *company; g_hash_table_iter_next(&each, NULL, (gpointer *)&company);)
		if (company->sums[0] != company->sums[1])
			want_company(company, wants);
}

/* Key of a block -> GPtrArray of the traces in it. */
static GHashTable *by_block(const GPtrArray *traces)
{
	GHashTable *blocks = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL,
						   (GDestroyNotify)g_ptr_array_unref);
	for (guint i = 0; i < traces->len; i++) {
		TiaTrace *trace = traces->pdata[i];
		GPtrArray *alike = g_hash_table_lookup(blocks, &trace->block);
		if (!alike)
			g_hash_table_insert(blocks, &trace->block, alike = g_ptr_array_new());
		g_ptr_array_add(alike, trace);
	}
	return blocks;
}

static gboolean is_lost(const TiaTrace *trace, const GPtrArray *others)
{
	for (guint i = 0; i < trace->count; i++) {
		gboolean is_found = FALSE;
		for (guint j = 0; others && j < others->len && !is_found; j++) {
			const TiaTrace *other = others->pdata[j];
			is_found =
				other->count && bsearch(&trace->arcs[i], other->arcs, other->count,
							sizeof *other->arcs, tia_block_arc_compare);
		}
		if (!is_found)
			return TRUE;
	}
	return FALSE;
}

/* The blocks with a line or a branch that was covered, and the modules that were imported. */
static GArray *find_lost(TiaSnapshot *snapshot, const TiaMap *before, const TiaMap *after)
{
	GArray *lost = g_array_new(FALSE, FALSE, sizeof(TiaHeirloom));
	g_autoptr(TiaTraceWalk) now = tia_trace_walk_new(after);
	g_autoptr(TiaTraceWalk) then = tia_trace_walk_new(NULL);
	tia_trace_walk_whole(now, after);
	/* What runs as pytest starts goes by its options, and is never taken from a trace. */
	g_hash_table_add(then->seen, before->measured.startup);
	g_autoptr(GPtrArray) roots = tia_map_roots(before);
	for (guint i = 0; i < roots->len; i++)
		if (!g_hash_table_contains(now->seen, *(TiaTrace **)roots->pdata[i]))
			tia_trace_walk(then, *(TiaTrace **)roots->pdata[i]);
	g_autoptr(GHashTable) covered = by_block(now->arcs);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < then->arcs->len; i++) {
		const TiaTrace *trace = then->arcs->pdata[i];
		const TiaBlock *block = is_lost(trace, g_hash_table_lookup(covered, &trace->block))
						? tia_snapshot_block(snapshot, trace)
						: NULL;
		if (block && block->lines && g_hash_table_add(seen, (gpointer)block))
			g_array_append_vals(
				lost, &(TiaHeirloom){trace->text, block->unit, block->key}, 1);
	}
	for (guint i = 0; i < before->files->len; i++) {
		const TiaFile *file = tia_map_file(before, i);
		if (file->import_trace && !g_hash_table_contains(now->imported, file->path))
			g_array_append_vals(lost, &(TiaHeirloom){file->path, TIA_NO_UNIT, 0}, 1);
	}
	return lost;
}

static gboolean ran_before_tests(const TiaMap *map, const GArray *lost)
{
	g_autoptr(TiaTraceWalk) walk = tia_trace_walk_new(NULL);
	for (guint i = 0; i < map->files->len; i++) {
		tia_trace_walk(walk, tia_map_file(map, i)->import_trace);
		tia_trace_walk(walk, tia_map_file(map, i)->collection_trace);
	}
	g_autoptr(GHashTable) blocks = by_block(walk->arcs);
	for (guint i = 0; i < lost->len; i++) {
		const TiaHeirloom *each = &g_array_index(lost, TiaHeirloom, i);
		if (each->unit == TIA_NO_UNIT || g_hash_table_contains(blocks, &each->key))
			return TRUE;
	}
	return FALSE;
}

gboolean tia_lost_lines_find(TiaSnapshot *snapshot, TiaImpact *impact, const TiaMap *before,
			     const TiaLeftOut *left_out)
{
	g_auto(TiaWants) found = tia_wants_new(MAY_FILL);
	g_auto(TiaWants) wants = tia_wants_new(MAY_FILL);
	want_changed_companies(snapshot, before, left_out->map, &found);
	g_autoptr(GArray) lost = find_lost(snapshot, before, left_out->map);
	/* An import may be an heir too, and nothing records that. */
	if (lost->len && tia_impact_find_heirs(impact, lost, found.tests) &&
	    ran_before_tests(before, lost)) {
		GHashTableIter each;
		g_hash_table_iter_init(&each, left_out->pruned);
		for (gpointer path; g_hash_table_iter_next(&each, &path, NULL);)
			g_hash_table_add(wants.files, path);
	}
	for (guint i = 0; i < left_out->tests->len; i++) {
		const TiaTest *test = left_out->tests->pdata[i];
		if (g_hash_table_contains(found.tests, test->id))
			g_hash_table_add(wants.tests, (char *)test->id);
	}
	return tia_impact_want(impact, &wants);
}
