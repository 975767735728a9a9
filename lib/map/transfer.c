#include "map/transfer.h"

#include "base/path.h"
#include "map/red.h"
#include "map/traces.h"

#include <string.h>

TiaTransfer *tia_transfer_new(const TiaMap *from, TiaMap *to)
{
	TiaTransfer *transfer = g_new0(TiaTransfer, 1);
	transfer->from = from;
	transfer->to = to;
	transfer->units = g_new(guint, from->units->len);
	for (guint i = 0; i < from->units->len; i++)
		transfer->units[i] = TIA_NO_UNIT;
	transfer->facts = g_memdup2(from->facts->data, from->facts->len * sizeof(TiaFact));
	transfer->added_facts = g_new0(TiaDep, from->facts->len);
	transfer->sets = g_new0(TiaSetId, tia_map_count_sets(from));
	return transfer;
}

void tia_transfer_free(TiaTransfer *transfer)
{
	g_free(transfer->units);
	g_free(transfer->facts);
	g_free(transfer->added_facts);
	g_free(transfer->sets);
	g_free(transfer);
}

TiaFile *tia_transfer_file(TiaTransfer *transfer, const TiaFile *file)
{
	TiaMap *to = transfer->to;
	guint index = tia_map_add_file(to, file->path, file->digest, file->flags);
	for (guint i = file->first_unit; i < file->first_unit + file->n_units; i++) {
		transfer->units[i] = to->units->len;
		tia_map_add_unit(to, &tia_map_unit(transfer->from, i)->shape);
	}
	tia_map_file(to, index)->module = tia_map_keep(to, file->module);
	return tia_map_file(to, index);
}

TiaSetId tia_transfer_set(TiaTransfer *transfer, TiaSetId set)
{
	if (!set || transfer->sets[set])
		return set ? transfer->sets[set] - 1 : TIA_EMPTY_SET;
	guint count;
	const TiaDep *deps = tia_map_set(transfer->from, set, &count);
	g_autoptr(GArray) copied = g_array_sized_new(FALSE, FALSE, sizeof(TiaDep), count);
	for (guint i = 0; i < count; i++) {
		guint index = tia_dep_index(deps[i]);
		TiaDep dep = tia_dep(TIA_DEP_SET, TIA_EMPTY_SET);
		if (tia_dep_kind(deps[i]) == TIA_DEP_SET) {
			dep = tia_dep(TIA_DEP_SET, tia_transfer_set(transfer, index));
		} else if (tia_dep_kind(deps[i]) == TIA_DEP_FACT) {
			const TiaFact *fact = &transfer->facts[index];
			TiaDep *added = &transfer->added_facts[index];
			if (fact->key && !*added)
				*added = tia_map_copy_fact(transfer->to, fact);
			if (fact->key)
				dep = *added;
		} else if (transfer->units[index] != TIA_NO_UNIT) {
			dep = tia_dep(TIA_DEP_UNIT, transfer->units[index]);
		}
		g_array_append_val(copied, dep);
	}
	transfer->sets[set] = 1 + tia_map_add_set(transfer->to, copied);
	return transfer->sets[set] - 1;
}

static void add_to(TiaTransfer *transfer, TiaSetId *target, TiaSetId set)
{
	*target = tia_map_join(transfer->to, *target, tia_transfer_set(transfer, set));
}

/* The later of two counts, unless only the earlier still holds. */
static void add_trace(const TiaTransfer *transfer, TiaTrace **target, TiaTrace *trace)
{
	if (trace && !transfer->drops_traces && !(trace->is_stale && tia_trace_is_known(*target)))
		*target = tia_map_keep_trace(transfer->to, trace);
}

static void transfer_traces(const TiaTransfer *transfer)
{
	const TiaMeasured *from = &transfer->from->measured;
	TiaMeasured *to = &transfer->to->measured;
	to->is_default |= from->is_default;
	if (!from->tool || transfer->drops_traces)
		return;
	to->tool = tia_map_keep(transfer->to, from->tool);
	to->scope = tia_map_keep(transfer->to, from->scope);
	to->is_judged |= from->is_judged;
	add_trace(transfer, &to->startup, from->startup);
	add_trace(transfer, &to->collection, from->collection);
	add_trace(transfer, &to->departed, from->departed);
	for (guint i = 0; i < transfer->from->files->len; i++) {
		const TiaFile *file = tia_map_file(transfer->from, i);
		guint index = file->import_trace || file->collection_trace
				      ? tia_map_find_file(transfer->to, file->path)
				      : TIA_NO_FILE;
		if (index == TIA_NO_FILE)
			continue;
		TiaFile *counterpart = tia_map_file(transfer->to, index);
		add_trace(transfer, &counterpart->import_trace, file->import_trace);
		add_trace(transfer, &counterpart->collection_trace, file->collection_trace);
	}
}

void tia_transfer_contexts(TiaTransfer *transfer)
{
	const TiaMap *from = transfer->from;
	transfer_traces(transfer);
	for (guint i = 0; i < from->files->len; i++) {
		const TiaFile *file = tia_map_file(from, i);
		guint index = file->collection ? tia_map_find_file(transfer->to, file->path)
					       : TIA_NO_FILE;
		if (index != TIA_NO_FILE)
			add_to(transfer, &tia_map_file(transfer->to, index)->collection,
			       file->collection);
	}
	for (guint i = 0; i < from->units->len; i++) {
		if (transfer->units[i] == TIA_NO_UNIT)
			continue;
		const TiaMapUnit *unit = tia_map_unit(from, i);
		TiaMapUnit *counterpart = tia_map_unit(transfer->to, transfer->units[i]);
		counterpart->shape.flags |= unit->shape.flags & TIA_UNIT_LEARNED;
		add_to(transfer, &counterpart->context, unit->context);
		add_to(transfer, &counterpart->fills, unit->fills);
	}
}

TiaTest *tia_transfer_test(TiaTransfer *transfer, const TiaTest *test)
{
	TiaMap *to = transfer->to;
	guint file = tia_map_find_file(to, tia_map_file(transfer->from, test->file)->path);
	if (file == TIA_NO_FILE)
		return NULL;
	TiaTest *copy = tia_map_add_test(to, test->id, file, test->status);
	copy->reason = g_string_chunk_insert_const(to->strings, test->reason);
	copy->is_unstable = test->is_unstable;
	copy->micros = test->micros;
	copy->flags = test->flags;
	copy->excuse = test->excuse;
	add_trace(transfer, &copy->trace, test->trace);
	copy->deps = tia_transfer_set(transfer, test->deps);
	return copy;
}

static void add_strings(TiaMap *to, GPtrArray *target, const GPtrArray *strings)
{
	for (guint i = 0; i < strings->len; i++)
		if (!g_ptr_array_find_with_equal_func(target, strings->pdata[i], g_str_equal, NULL))
			g_ptr_array_add(target, (char *)tia_map_keep(to, strings->pdata[i]));
	g_ptr_array_sort(target, tia_compare_strings);
}

void tia_transfer_session(TiaTransfer *transfer)
{
	const TiaMap *from = transfer->from;
	TiaMap *to = transfer->to;
	add_to(transfer, &to->session, from->session);
	add_to(transfer, &to->set_ups, from->set_ups);
	add_strings(to, to->test_patterns, from->test_patterns);
	add_strings(to, to->imported, from->imported);
	to->full_run_time = MAX(to->full_run_time, from->full_run_time);
	tia_reds_merge(to, from);
}

TiaMap *tia_map_draft(const TiaMap *map)
{
	TiaMap *draft = tia_map_new();
	g_array_append_vals(draft->files, map->files->data, map->files->len);
	g_array_append_vals(draft->units, map->units->data, map->units->len);
	g_array_append_vals(draft->facts, map->facts->data, map->facts->len);
	g_array_append_vals(draft->tests, map->tests->data, map->tests->len);
	g_ptr_array_extend(draft->test_patterns, map->test_patterns, NULL, NULL);
	g_ptr_array_extend(draft->imported, map->imported, NULL, NULL);
	g_array_unref(draft->set_starts);
	g_array_unref(draft->set_deps);
	draft->set_starts = g_array_ref(map->set_starts);
	draft->set_deps = g_array_ref(map->set_deps);
	tia_reds_merge(draft, map);
	tia_map_copy_slots(draft, map);
	draft->session = map->session;
	draft->set_ups = map->set_ups;
	draft->measured = map->measured;
	draft->awaits_discovery = map->awaits_discovery;
	draft->full_run_time = map->full_run_time;
	draft->is_outdated = map->is_outdated;
	draft->tree = g_strdup(map->tree);
	return draft;
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
	return strcmp((*(const TiaFile *const *)a)->path, (*(const TiaFile *const *)b)->path);
}

TiaMap *tia_map_rebuild(const TiaMap *draft)
{
	TiaMap *map = tia_map_new();
	g_autoptr(TiaTransfer) transfer = tia_transfer_new(draft, map);
	g_autoptr(GPtrArray) files = g_ptr_array_sized_new(draft->files->len);
	for (guint i = 0; i < draft->files->len; i++)
		g_ptr_array_add(files, tia_map_file(draft, i));
	g_ptr_array_sort(files, compare_paths);
	for (guint i = 0; i < files->len; i++)
		if (!i || compare_paths(&files->pdata[i - 1], &files->pdata[i]) != 0)
			tia_transfer_file(transfer, files->pdata[i]);
	tia_transfer_session(transfer);
	tia_transfer_contexts(transfer);
	for (guint i = 0; i < draft->tests->len; i++)
		if (tia_map_test(draft, i)->id)
			tia_transfer_test(transfer, tia_map_test(draft, i));
	tia_reds_prune(map);
	tia_map_copy_slots(map, draft);
	map->awaits_discovery = draft->awaits_discovery;
	map->is_outdated = draft->is_outdated;
	map->tree = g_strdup(draft->tree);
	return map;
}
