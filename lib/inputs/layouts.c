#include "inputs/layouts.h"

#include "map/traces.h"

static void layout_free(gpointer layout)
{
	if (layout)
		tia_layout_free(layout);
}

gboolean tia_layout_has_outline(const char *path)
{
	return *path != '/' && g_str_has_suffix(path, ".py");
}

const TiaLayout *tia_snapshot_layout(TiaSnapshot *snapshot, const char *path)
{
	TiaFiles *files = snapshot->files;
	if (!files->layouts)
		files->layouts =
			g_hash_table_new_full(g_str_hash, g_str_equal, g_free, layout_free);
	gpointer layout = NULL;
	if (g_hash_table_lookup_extended(files->layouts, path, NULL, &layout))
		return layout;
	g_autoptr(GBytes) content = tia_files_read(files, path);
	gboolean is_source = tia_layout_has_outline(path);
	if (content)
		layout = tia_layout_new(path, content,
					is_source ? tia_snapshot_outline(snapshot, path) : NULL);
	g_hash_table_insert(files->layouts, g_strdup(path), layout);
	return layout;
}

const TiaBlock *tia_snapshot_block(TiaSnapshot *snapshot, const TiaTrace *arcs)
{
	const TiaLayout *layout = tia_snapshot_layout(snapshot, arcs->text);
	return layout ? tia_layout_find(layout, arcs->block) : NULL;
}

static gboolean is_in_place(TiaTrace *trace, gpointer data)
{
	TiaSnapshot *snapshot = data;
	if (trace->kind == TIA_TRACE_GROUP)
		return TRUE;
	TiaDigest now = tia_files_digest(snapshot->files, trace->text);
	if (!now || !trace->count)
		return now != TIA_DIGEST_ABSENT;
	if ((now == TIA_DIGEST_UNKNOWN || now != trace->version) &&
	    !tia_snapshot_block(snapshot, trace))
		return FALSE;
	trace->version = now;
	return TRUE;
}

void tia_traces_drop_moved(TiaMap *map, TiaSnapshot *snapshot)
{
	tia_map_filter_traces(map, is_in_place, snapshot);
}
