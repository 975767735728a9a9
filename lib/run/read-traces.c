#include "run/read-traces.h"

#include "inputs/layouts.h"
#include "map/traces.h"

#include <stdlib.h>

/* Far more lines than a source has, and few enough to double. */
#define MAX_LINE (1 << 28)

/* A trace as a process has written it. */
typedef struct {
	GPtrArray *parts; /* TiaTrace */
	gboolean is_stale;
	json_t *record;
	TiaTrace *trace; /* with its children's lines; NULL until it is needed */
} Written;

typedef struct {
	TiaReading *reading;
	GHashTable *leaves; /* each TiaTrace that is no group, once */
	/* These are of one process. */
	GPtrArray *files;    /* for each record of arcs, a GPtrArray of TiaTrace; NULL if unknown */
	GArray *written;     /* Written */
	GHashTable *parents; /* the name of a child's log -> how many of those name it */
	const char *data_file;
} Reader;

typedef struct {
	const TiaBlock *block;
	TiaBlockArc arc;
} Placed;

static TiaTrace *intern(const Reader *reader, TiaTrace *leaf)
{
	TiaTrace *known = g_hash_table_lookup(reader->leaves, leaf);
	if (known)
		tia_trace_unref(leaf);
	else
		g_hash_table_add(reader->leaves, leaf);
	return known ? known : leaf;
}

static TiaTrace *group_of(const Reader *reader, const char *context, const GPtrArray *parts,
			  gboolean is_stale)
{
	g_autoptr(TiaTrace) group =
		tia_trace_new_group(context, (TiaTrace **)parts->pdata, parts->len, is_stale);
	return tia_map_keep_trace(reader->reading->map, group);
}

static int compare_placed(gconstpointer a, gconstpointer b)
{
	const Placed *first = a, *second = b;
	return first->block != second->block ? (first->block > second->block ? 1 : -1)
					     : tia_block_arc_compare(&first->arc, &second->arc);
}

static GArray *place_arcs(const TiaLayout *layout, const char *text)
{
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Placed));
	for (char *end; *text; text = end) {
		long from = strtol(text, &end, 10), to = strtol(end, &end, 10);
		if (end == text || MIN(from, to) < -MAX_LINE || MAX(from, to) > MAX_LINE)
			return NULL;
		Placed placed;
		placed.block = tia_layout_place(layout, (TiaArc){(int)from, (int)to}, &placed.arc);
		g_array_append_val(all, placed);
	}
	g_array_sort(all, compare_placed);
	return g_steal_pointer(&all);
}

/* One trace for each block in which anything ran, or NULL if the lines cannot be kept. */
static GPtrArray *read_arcs(const Reader *reader, const char *path, const json_t *text)
{
	TiaSnapshot *snapshot = reader->reading->snapshot;
	if (!json_is_string(text) || !*path)
		return NULL;
	g_autoptr(GPtrArray) leaves = g_ptr_array_new();
	if (!*json_string_value(text)) {
		g_ptr_array_add(leaves, intern(reader, tia_trace_new_arcs(path, 0, NULL, 0)));
		return g_steal_pointer(&leaves);
	}
	const TiaLayout *layout = tia_snapshot_layout(snapshot, path);
	g_autoptr(GArray) all = layout ? place_arcs(layout, json_string_value(text)) : NULL;
	g_autoptr(GArray) arcs = g_array_new(FALSE, FALSE, sizeof(TiaBlockArc));
	for (guint i = 0; all && i < all->len; i++) {
		const Placed *placed = &g_array_index(all, Placed, i);
		g_array_append_val(arcs, placed->arc);
		if (i + 1 < all->len && placed[1].block == placed->block)
			continue;
		TiaTrace *leaf = tia_trace_new_arcs(path, placed->block->key,
						    (TiaBlockArc *)(void *)arcs->data, arcs->len);
		leaf->version = tia_files_digest(snapshot->files, path);
		g_ptr_array_add(leaves, intern(reader, leaf));
		g_array_set_size(arcs, 0);
	}
	return all ? g_steal_pointer(&leaves) : NULL;
}

static void add_in_context(const Reader *reader, Written *written, const char *context,
			   GPtrArray *leaves)
{
	if (*context)
		g_ptr_array_add(written->parts, group_of(reader, context, leaves, FALSE));
	else
		g_ptr_array_extend(written->parts, leaves, NULL, NULL);
}

static void read_trace(const Reader *reader, const json_t *record)
{
	Written written = {g_ptr_array_new(), FALSE, json_incref((json_t *)record), NULL};
	const char *context;
	json_t *numbers, *each;
	gsize i;
	json_object_foreach (json_array_get(record, 1), context, numbers) {
		g_autoptr(GPtrArray) leaves = g_ptr_array_new();
		for (i = 0; i < json_array_size(numbers); i++) {
			guint number = tia_record_number(numbers, i);
			if (number < reader->files->len && reader->files->pdata[number])
				g_ptr_array_extend(leaves, reader->files->pdata[number], NULL,
						   NULL);
			else
				written.is_stale = TRUE;
		}
		add_in_context(reader, &written, context, leaves);
	}
	json_array_foreach(json_array_get(record, 2), i,
			   each) if (tia_map_find_file(reader->reading->map, tia_json_text(each)) !=
				     TIA_NO_FILE)
		g_ptr_array_add(written.parts,
				intern(reader, tia_trace_new_import(tia_json_text(each))));
	json_array_foreach(json_array_get(record, 3), i, each)
	{
		const char *name = tia_json_text(each);
		guint count = GPOINTER_TO_UINT(g_hash_table_lookup(reader->parents, name));
		g_hash_table_insert(reader->parents, (char *)name, GUINT_TO_POINTER(count + 1));
	}
	g_array_append_val(reader->written, written);
}

/* Returns whether it has saved any lines that the report will have. */
static gboolean add_lines_of_log(const Reader *reader, Written *written, const TiaLog *log)
{
	g_autofree char *node = g_strconcat(tia_record_text(written->record, 4), "|", NULL);
	gboolean has_saved = FALSE;
	for (gsize i = 0; i < json_array_size(log->notes); i++) {
		const json_t *record = json_array_get(log->notes, i);
		if (!g_str_equal(tia_record_text(record, 0), "arcs") ||
		    !g_str_equal(tia_record_text(record, 1), reader->data_file))
			continue;
		g_autoptr(GString) context = g_string_new(tia_record_text(record, 2));
		if (node[1])
			g_string_replace(context, node, TIA_TRACE_TEST "|", 0);
		g_autoptr(GPtrArray) leaves =
			read_arcs(reader, tia_record_text(record, 3), json_array_get(record, 4));
		if (leaves)
			add_in_context(reader, written, context->str, leaves);
		written->is_stale |= !leaves;
		has_saved = TRUE;
	}
	return has_saved;
}

/* Nothing tells for which test a line ran in a child that has served several. */
static void add_child(const Reader *reader, Written *written, const char *name)
{
	gboolean is_shared = GPOINTER_TO_UINT(g_hash_table_lookup(reader->parents, name)) > 1;
	g_autoptr(GPtrArray) family = g_ptr_array_new();
	g_ptr_array_add(family, g_hash_table_lookup(reader->reading->logs, name));
	for (guint i = 0; i < family->len && family->pdata[i]; i++) {
		const TiaLog *log = family->pdata[i];
		if (add_lines_of_log(reader, written, log) && is_shared)
			written->is_stale = TRUE;
		GHashTableIter each;
		g_hash_table_iter_init(&each, log->sightings);
		for (gpointer sighting; g_hash_table_iter_next(&each, NULL, &sighting);) {
			TiaLog *child = tia_log_of_child(reader->reading->logs, sighting);
			if (child && !g_ptr_array_find(family, child, NULL))
				g_ptr_array_add(family, child);
		}
	}
}

static TiaTrace *trace_of(const Reader *reader, const json_t *number)
{
	json_int_t index = json_is_integer(number) ? json_integer_value(number) : -1;
	if (index < 0 || index >= reader->written->len)
		return NULL;
	Written *written = &g_array_index(reader->written, Written, index);
	const json_t *children = json_array_get(written->record, 3);
	for (gsize i = 0; !written->trace && i < json_array_size(children); i++)
		add_child(reader, written, tia_record_text(children, i));
	if (!written->trace)
		written->trace = group_of(reader, "", written->parts, written->is_stale);
	return written->trace;
}

/* Each worker of xdist has imported and collected the same. */
static void add_to(const Reader *reader, TiaTrace **root, TiaTrace *trace)
{
	if (!trace || !*root) {
		*root = trace ? trace : *root;
		return;
	}
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) parts = g_ptr_array_new();
	for (TiaTrace **side = (TiaTrace *[]){*root, trace, NULL}; *side; side++)
		for (guint i = 0; i < (*side)->count; i++)
			if (g_hash_table_add(seen, (*side)->parts[i]))
				g_ptr_array_add(parts, (*side)->parts[i]);
	*root = group_of(reader, "", parts, (*root)->is_stale || trace->is_stale);
}

/* Its own lines come first, and then those of each shared fixture, which stay a group. */
static void read_test(const Reader *reader, const char *id, const json_t *numbers)
{
	TiaReading *reading = reader->reading;
	guint position = GPOINTER_TO_UINT(g_hash_table_lookup(reading->tests, id));
	TiaTest *test = position ? tia_map_test(reading->map, position - 1) : NULL;
	TiaTrace *own = trace_of(reader, json_array_get(numbers, 0));
	if (!test || test->status < TIA_TEST_PASSED || !own)
		return;
	g_autoptr(GPtrArray) shared = g_ptr_array_new();
	for (gsize i = 1; i < json_array_size(numbers); i++) {
		TiaTrace *fixture = trace_of(reader, json_array_get(numbers, i));
		if (!fixture)
			return;
		if (fixture->count || fixture->is_stale)
			g_ptr_array_add(shared, fixture);
	}
	add_to(reader, &test->trace, own);
	if (shared->len)
		add_to(reader, &test->trace, group_of(reader, "", shared, FALSE));
}

static void read_owners(Reader *reader, const json_t *record)
{
	TiaMap *map = reader->reading->map;
	map->measured.tool = tia_map_keep(map, tia_record_text(record, 1));
	map->measured.scope = tia_map_keep(map, tia_record_text(record, 2));
	reader->data_file = tia_map_keep(map, tia_record_text(record, 3));
	const json_t *owners = json_array_get(record, 4);
	add_to(reader, &map->measured.startup,
	       trace_of(reader, json_object_get(owners, "startup")));
	add_to(reader, &map->measured.collection,
	       trace_of(reader, json_object_get(owners, "collection")));
	const char *key;
	json_t *value;
	guint file;
	json_object_foreach (json_object_get(owners, "imports"), key, value)
		if ((file = tia_map_find_file(map, key)) != TIA_NO_FILE)
			add_to(reader, &tia_map_file(map, file)->import_trace,
			       trace_of(reader, value));
	json_object_foreach (json_object_get(owners, "files"), key, value)
		if ((file = tia_map_find_file(map, key)) != TIA_NO_FILE)
			add_to(reader, &tia_map_file(map, file)->collection_trace,
			       trace_of(reader, value));
	json_object_foreach (json_object_get(owners, "tests"), key, value)
		read_test(reader, key, value);
}

static void read_record(const char *type, const json_t *record, gpointer data)
{
	Reader *reader = data;
	if (g_str_equal(type, "arcs"))
		g_ptr_array_add(reader->files, read_arcs(reader, tia_record_text(record, 1),
							 json_array_get(record, 2)));
	else if (g_str_equal(type, "trace"))
		read_trace(reader, record);
	else if (g_str_equal(type, "owners"))
		read_owners(reader, record);
}

static void leaves_free(gpointer leaves)
{
	if (leaves)
		g_ptr_array_unref(leaves);
}

static void written_clear(gpointer data)
{
	Written *written = data;
	g_ptr_array_unref(written->parts);
	json_decref(written->record);
}

void tia_read_traces(TiaReading *reading, const char *dir)
{
	g_autoptr(GHashTable) leaves = g_hash_table_new_full(tia_trace_hash, tia_trace_equal,
							     (GDestroyNotify)tia_trace_unref, NULL);
	g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		if (!g_str_has_prefix(name, "traces-"))
			continue;
		g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(leaves_free);
		g_autoptr(GArray) written = g_array_new(FALSE, FALSE, sizeof(Written));
		g_array_set_clear_func(written, written_clear);
		g_autoptr(GHashTable) parents = g_hash_table_new(g_str_hash, g_str_equal);
		g_autofree char *path = g_build_filename(dir, name, NULL);
		tia_log_file_each(path, read_record,
				  &(Reader){reading, leaves, files, written, parents, ""});
	}
}
