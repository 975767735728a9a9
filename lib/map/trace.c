#include "map/trace.h"

#include <string.h>

static TiaTrace *trace_new(TiaTraceKind kind, const char *text, guint count)
{
	TiaTrace *trace = g_rc_box_new(TiaTrace);
	*trace = (TiaTrace){.kind = kind,
			    .text = g_ref_string_new_intern(text),
			    .version = TIA_DIGEST_UNKNOWN,
			    .count = count};
	return trace;
}

TiaTrace *tia_trace_new_arcs(const char *path, TiaDigest block, const TiaBlockArc *arcs,
			     guint count)
{
	TiaTrace *trace = trace_new(TIA_TRACE_ARCS, path, count);
	trace->block = block;
	trace->arcs = g_memdup2(arcs, count * sizeof *arcs);
	return trace;
}

TiaTrace *tia_trace_new_import(const char *path)
{
	return trace_new(TIA_TRACE_IMPORT, path, 0);
}

TiaTrace *tia_trace_new_group(const char *context, TiaTrace *const *parts, guint count,
			      gboolean is_stale)
{
	TiaTrace *trace = trace_new(TIA_TRACE_GROUP, context, count);
	trace->is_stale = is_stale;
	trace->parts = g_new(TiaTrace *, count);
	for (guint i = 0; i < count; i++) {
		trace->parts[i] = tia_trace_ref(parts[i]);
		trace->is_stale |= parts[i]->is_stale;
	}
	return trace;
}

TiaTrace *tia_trace_ref(TiaTrace *trace)
{
	return g_rc_box_acquire(trace);
}

static void trace_clear(gpointer data)
{
	TiaTrace *trace = data;
	for (guint i = 0; trace->parts && i < trace->count; i++)
		tia_trace_unref(trace->parts[i]);
	g_free(trace->parts);
	g_free(trace->arcs);
	g_ref_string_release(trace->text);
}

void tia_trace_unref(TiaTrace *trace)
{
	g_rc_box_release_full(trace, trace_clear);
}

GPtrArray *tia_trace_array_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)tia_trace_unref);
}

guint tia_trace_hash(gconstpointer trace)
{
	const TiaTrace *leaf = trace;
	guint hash = g_direct_hash(leaf->text) ^ (guint)leaf->block;
	for (guint i = 0; i < leaf->count; i++)
		hash = (hash * 31 + leaf->arcs[i].from) * 31 + leaf->arcs[i].to;
	return hash;
}

gboolean tia_trace_equal(gconstpointer a, gconstpointer b)
{
	return tia_trace_compare(a, b) == 0;
}

static int order(guint64 a, guint64 b)
{
	return (a > b) - (a < b);
}

int tia_block_arc_compare(gconstpointer a, gconstpointer b)
{
	const TiaBlockArc *first = a, *second = b;
	return first->from != second->from ? order(first->from, second->from)
					   : order(first->to, second->to);
}

int tia_trace_compare(const TiaTrace *a, const TiaTrace *b)
{
	if (a->text != b->text)
		return strcmp(a->text, b->text);
	int result = a->kind != b->kind ? order(a->kind, b->kind) : order(a->block, b->block);
	for (guint i = 0; !result && i < MIN(a->count, b->count); i++)
		result = tia_block_arc_compare(&a->arcs[i], &b->arcs[i]);
	return result ? result : order(a->count, b->count);
}

gboolean tia_trace_has_block(const TiaTrace *trace, TiaDigest block)
{
	if (!trace || trace->kind != TIA_TRACE_GROUP)
		return trace && trace->count && (!block || trace->block == block);
	for (guint i = 0; i < trace->count; i++)
		if (tia_trace_has_block(trace->parts[i], block))
			return TRUE;
	return FALSE;
}
