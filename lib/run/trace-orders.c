#include "run/trace-orders.h"

#include "base/json.h"
#include "inputs/layouts.h"
#include "map/traces.h"

/* There are numbers by the hundred thousand, which as Jansson's values would take too long. */
typedef struct {
	const TiaMap *map;
	TiaSnapshot *snapshot;
	GHashTable *numbers; /* TiaTrace -> 1 + its index in one of the two arrays */
	GPtrArray *groups, *arcs;
} Orders;

static void append_comma(GString *out)
{
	if (out->str[out->len - 1] != '[')
		g_string_append_c(out, ',');
}

static void append_number(GString *out, int number)
{
	char digits[16], *start = digits + sizeof digits;
	for (guint rest = ABS(number); rest || start == digits + sizeof digits; rest /= 10)
		*--start = (char)('0' + rest % 10);
	if (number < 0)
		*--start = '-';
	append_comma(out);
	g_string_append_len(out, start, digits + sizeof digits - start);
}

/* Starts an array with a text as its first value. */
static void open_with(GString *out, const char *text)
{
	g_autoptr(json_t) string = tia_json_string(text);
	g_autofree char *quoted = json_dumps(string, JSON_ENCODE_ANY);
	append_comma(out);
	g_string_append(g_string_append_c(out, '['), quoted);
}

static int number_of(const Orders *orders, const TiaTrace *trace)
{
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(orders->numbers, trace));
	if (!number) {
		GPtrArray *all = trace->kind == TIA_TRACE_GROUP ? orders->groups : orders->arcs;
		g_ptr_array_add(all, (gpointer)trace);
		g_hash_table_insert(orders->numbers, (gpointer)trace,
				    GUINT_TO_POINTER(number = all->len));
	}
	return (int)number - 1;
}

static void append_group(const Orders *orders, const TiaTrace *group, GString *out)
{
	open_with(out, group->text);
	g_string_append(out, ",[");
	for (guint i = 0; i < group->count; i++)
		if (group->parts[i]->kind == TIA_TRACE_ARCS && group->parts[i]->count)
			append_number(out, number_of(orders, group->parts[i]));
	g_string_append(out, "],[");
	for (guint i = 0; i < group->count; i++)
		if (group->parts[i]->kind == TIA_TRACE_GROUP)
			append_number(out, number_of(orders, group->parts[i]));
	g_string_append(out, "],[");
	for (guint i = 0; i < group->count; i++) {
		const TiaTrace *part = group->parts[i];
		part = part->kind == TIA_TRACE_IMPORT
			       ? tia_map_import_trace(orders->map, part->text)
			       : NULL;
		if (tia_trace_is_known(part))
			append_number(out, number_of(orders, part));
	}
	g_string_append(out, "]]");
}

static void append_arcs(const Orders *orders, const TiaTrace *trace, GString *out)
{
	const TiaBlock *block = tia_snapshot_block(orders->snapshot, trace);
	open_with(out, trace->text);
	g_string_append(out, ",[");
	for (guint i = 0; block && i < trace->count; i++) {
		TiaArc arc;
		if (tia_block_arc(block, trace->arcs[i], &arc)) {
			append_number(out, arc.from);
			append_number(out, arc.to);
		}
	}
	g_string_append(out, "]]");
}

static void append_roots(const Orders *orders, const TiaLeftOut *left_out, GString *out)
{
	const TiaMap *map = orders->map;
	g_string_append(out, "\"uncollected\":[");
	if (g_hash_table_size(left_out->pruned) && tia_trace_is_known(map->measured.collection))
		append_number(out, number_of(orders, map->measured.collection));
	for (guint i = 0; i < map->files->len; i++) {
		const TiaFile *file = tia_map_file(map, i);
		if (tia_trace_is_known(file->collection_trace) &&
		    g_hash_table_contains(left_out->pruned, file->path))
			append_number(out, number_of(orders, file->collection_trace));
	}
	g_string_append(out, "],\"tests\":[");
	for (guint i = 0; i < left_out->tests->len; i++) {
		const TiaTest *test = left_out->tests->pdata[i];
		if (!tia_trace_is_known(test->trace))
			continue;
		open_with(out, test->id);
		append_number(out, number_of(orders, test->trace));
		append_number(out, g_hash_table_contains(left_out->pruned,
							 tia_map_file(map, test->file)->path));
		g_string_append_c(out, ']');
	}
	g_string_append_c(out, ']');
}

static void load_outlines(const Orders *orders)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) paths = g_ptr_array_new();
	for (guint i = 0; i < orders->arcs->len; i++) {
		char *path = ((const TiaTrace *)orders->arcs->pdata[i])->text;
		if (g_hash_table_add(seen, path) && tia_layout_has_outline(path))
			g_ptr_array_add(paths, path);
	}
	tia_snapshot_load_outlines(orders->snapshot, paths);
}

GString *tia_trace_orders(const TiaLeftOut *left_out, TiaSnapshot *snapshot)
{
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) groups = g_ptr_array_new();
	g_autoptr(GPtrArray) arcs = g_ptr_array_new();
	const Orders orders = {left_out->map, snapshot, numbers, groups, arcs};
	GString *out = g_string_new("{");
	append_roots(&orders, left_out, out);
	g_string_append(out, ",\"groups\":[");
	for (guint i = 0; i < groups->len; i++)
		append_group(&orders, groups->pdata[i], out);
	load_outlines(&orders);
	g_string_append(out, "],\"arcs\":[");
	for (guint i = 0; i < arcs->len; i++)
		append_arcs(&orders, arcs->pdata[i], out);
	return g_string_append(out, "]}");
}
