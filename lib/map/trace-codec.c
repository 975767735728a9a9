#include "map/trace-codec.h"

#include "map/traces.h"

#include <stdlib.h>

enum {
	IS_DEFAULT = 1 << 0,
	IS_JUDGED = 1 << 1,
};

/* How a trace starts. */
enum {
	ARCS_OF_NEW_BLOCK,
	ARCS_OF_NEW_BLOCK_IN_FILE, /* the content that the map has of the file holds that block */
	ARCS_OF_SAME_BLOCK,
	IMPORT,
	GROUP,
	STALE_GROUP,
	N_CODES,
};

/* A group counts once for each way to it, so that a walk which remembers nothing still ends. */
#define MAX_WEIGHT (1U << 24)

typedef struct {
	const TiaMap *map;
	TiaPacker out;
	GHashTable *numbers; /* TiaTrace -> its number, from 1 */
	GHashTable *groups;  /* GBytes of a group's record -> the same */
	guint count;
} Writer;

static guint number_of(const Writer *writer, const TiaTrace *trace)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(writer->numbers, trace));
}

static gboolean is_in_file(const TiaMap *map, const TiaTrace *trace)
{
	guint file = tia_map_find_file(map, trace->text);
	return file != TIA_NO_FILE && trace->version != TIA_DIGEST_UNKNOWN &&
	       trace->version == tia_map_file(map, file)->digest;
}

static void pack_leaf(Writer *writer, const TiaTrace *trace, const TiaTrace *previous)
{
	TiaPacker *out = &writer->out;
	gboolean has_same_path = previous && previous->text == trace->text;
	if (trace->kind == TIA_TRACE_IMPORT) {
		tia_pack_record(out, 2);
		tia_pack_number(out, IMPORT);
		tia_pack_text(out, has_same_path ? "" : trace->text);
	} else if (has_same_path && previous->block == trace->block) {
		tia_pack_record(out, 1 + 2 * trace->count);
		tia_pack_number(out, ARCS_OF_SAME_BLOCK);
	} else {
		tia_pack_record(out, 3 + 2 * trace->count);
		tia_pack_number(out, is_in_file(writer->map, trace) ? ARCS_OF_NEW_BLOCK_IN_FILE
								    : ARCS_OF_NEW_BLOCK);
		tia_pack_text(out, has_same_path ? "" : trace->text);
		tia_pack_digests(out, &trace->block, 1);
	}
	for (guint i = 0; i < trace->count; i++) {
		tia_pack_number(out, trace->arcs[i].from - (i ? trace->arcs[i - 1].from : 0));
		tia_pack_number(out, trace->arcs[i].to);
	}
}

static int compare_leaves(gconstpointer a, gconstpointer b)
{
	return tia_trace_compare(*(const TiaTrace *const *)a, *(const TiaTrace *const *)b);
}

/* In order, so that those of one block share its key, and a note differs little from the last. */
static void pack_leaves(Writer *writer, const GPtrArray *roots)
{
	g_autoptr(TiaTraceWalk) walk = tia_trace_walk_new(NULL);
	for (guint i = 0; i < roots->len; i++)
		tia_trace_walk(walk, *(TiaTrace **)roots->pdata[i]);
	g_autoptr(GPtrArray) leaves = g_ptr_array_new();
	GHashTableIter each;
	g_hash_table_iter_init(&each, walk->seen);
	for (TiaTrace *trace; g_hash_table_iter_next(&each, (gpointer *)&trace, NULL);)
		if (trace->kind != TIA_TRACE_GROUP)
			g_ptr_array_add(leaves, trace);
	g_ptr_array_sort(leaves, compare_leaves);
	for (guint i = 0; i < leaves->len; i++) {
		const TiaTrace *previous = i ? leaves->pdata[i - 1] : NULL;
		if (!previous || !tia_trace_equal(previous, leaves->pdata[i])) {
			pack_leaf(writer, leaves->pdata[i], previous);
			writer->count++;
		}
		g_hash_table_insert(writer->numbers, leaves->pdata[i],
				    GUINT_TO_POINTER(writer->count));
	}
}

static int compare_numbers(const void *a, const void *b)
{
	return (*(const guint *)a > *(const guint *)b) - (*(const guint *)a < *(const guint *)b);
}

static GBytes *record_of_group(const TiaTrace *group, guint *numbers)
{
	qsort(numbers, group->count, sizeof *numbers, compare_numbers);
	guint count = 0;
	for (guint i = 0; i < group->count; i++)
		if (!count || numbers[count - 1] != numbers[i])
			numbers[count++] = numbers[i];
	TiaPacker record;
	tia_packer_init(&record);
	tia_pack_record(&record, 2 + count);
	tia_pack_number(&record, group->is_stale ? STALE_GROUP : GROUP);
	tia_pack_text(&record, group->text);
	for (guint i = 0; i < count; i++)
		tia_pack_number(&record, numbers[i] - (i ? numbers[i - 1] : 0));
	return tia_packer_finish(&record);
}

static void append(TiaPacker *packer, GBytes *bytes)
{
	g_byte_array_append(packer->bytes, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static guint pack_trace(Writer *writer, const TiaTrace *trace)
{
	guint number = number_of(writer, trace);
	if (number)
		return number;
	g_autofree guint *numbers = g_new(guint, trace->count + 1);
	for (guint i = 0; i < trace->count; i++)
		numbers[i] = pack_trace(writer, trace->parts[i]);
	g_autoptr(GBytes) record = record_of_group(trace, numbers);
	number = GPOINTER_TO_UINT(g_hash_table_lookup(writer->groups, record));
	if (!number) {
		append(&writer->out, record);
		number = ++writer->count;
		g_hash_table_insert(writer->groups, g_bytes_ref(record), GUINT_TO_POINTER(number));
	}
	g_hash_table_insert(writer->numbers, (gpointer)trace, GUINT_TO_POINTER(number));
	return number;
}

static void pack_roots(const Writer *writer, TiaPacker *packer)
{
	const TiaMap *map = writer->map;
	tia_pack_record(packer, 3 + 2 * (gsize)map->files->len + map->tests->len);
	tia_pack_number(packer, number_of(writer, map->measured.startup));
	tia_pack_number(packer, number_of(writer, map->measured.collection));
	tia_pack_number(packer, number_of(writer, map->measured.departed));
	for (guint i = 0; i < map->files->len; i++) {
		tia_pack_number(packer, number_of(writer, tia_map_file(map, i)->import_trace));
		tia_pack_number(packer, number_of(writer, tia_map_file(map, i)->collection_trace));
	}
	for (guint i = 0; i < map->tests->len; i++)
		tia_pack_number(packer, number_of(writer, tia_map_test(map, i)->trace));
}

void tia_traces_pack(TiaPacker *packer, const TiaMap *map)
{
	const TiaMeasured *measured = &map->measured;
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) groups = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
							     (GDestroyNotify)g_bytes_unref, NULL);
	Writer writer = {.map = map, .numbers = numbers, .groups = groups};
	tia_packer_init(&writer.out);
	g_autoptr(GPtrArray) roots = tia_map_roots(map);
	pack_leaves(&writer, roots);
	for (guint i = 0; i < roots->len; i++)
		pack_trace(&writer, *(TiaTrace **)roots->pdata[i]);
	g_autoptr(GBytes) traces = tia_packer_finish(&writer.out);

	tia_pack_record(packer, measured->tool ? 4 : 1);
	tia_pack_number(packer, (measured->is_default ? IS_DEFAULT : 0) |
					(measured->is_judged ? IS_JUDGED : 0));
	if (!measured->tool)
		return;
	tia_pack_text(packer, measured->tool);
	tia_pack_text(packer, measured->scope);
	tia_pack_number(packer, writer.count);
	append(packer, traces);
	pack_roots(&writer, packer);
}

/* What bounds a recursion through a trace. */
typedef struct {
	guint depth;
	guint weight;
} Size;

typedef struct {
	TiaUnpacker *in;
	TiaMap *map;
	gboolean is_local;
	GPtrArray *traces;    /* by number, borrowed from the map */
	GArray *sizes;	      /* Size, likewise */
	const TiaTrace *leaf; /* the last one */
} Reader;

static const char *unpack_path(const Reader *reader)
{
	const char *path = tia_unpack_text(reader->in);
	if (!*path && reader->leaf)
		return reader->leaf->text;
	reader->in->failed |= !*path || (!reader->is_local &&
					 tia_map_find_file(reader->map, path) == TIA_NO_FILE);
	return path;
}

static TiaTrace *unpack_arcs(const Reader *reader, guint code)
{
	TiaUnpacker *in = reader->in;
	TiaTrace like = {.text = "", .version = TIA_DIGEST_UNKNOWN};
	if (code != ARCS_OF_SAME_BLOCK) {
		like.text = (char *)unpack_path(reader);
		tia_unpack_digests(in, &like.block, 1);
	} else if (reader->leaf) {
		like = *reader->leaf;
	} else {
		in->failed = TRUE;
	}
	guint file = code == ARCS_OF_NEW_BLOCK_IN_FILE ? tia_map_find_file(reader->map, like.text)
						       : TIA_NO_FILE;
	guint count = in->remaining / 2;
	g_autofree TiaBlockArc *arcs = g_new(TiaBlockArc, count);
	for (guint i = 0; i < count; i++) {
		guint32 before = i ? arcs[i - 1].from : 0;
		arcs[i].from = before + tia_unpack_below(in, G_MAXUINT32 - before);
		arcs[i].to = tia_unpack_below(in, G_MAXUINT32);
	}
	TiaTrace *trace = tia_trace_new_arcs(like.text, like.block, arcs, count);
	trace->version =
		file == TIA_NO_FILE ? like.version : tia_map_file(reader->map, file)->digest;
	return trace;
}

static TiaTrace *unpack_group(const Reader *reader, gboolean is_stale, Size *size)
{
	TiaUnpacker *in = reader->in;
	const char *context = tia_unpack_text(in);
	g_autoptr(GPtrArray) parts = g_ptr_array_sized_new(in->remaining);
	for (guint number = 0; in->remaining && !in->failed;) {
		guint step = tia_unpack_below(in, reader->traces->len - number);
		const Size *part = &g_array_index(reader->sizes, Size, number += step);
		*size = (Size){MAX(size->depth, part->depth + 1), size->weight + part->weight};
		in->failed |=
			!step || size->depth > TIA_TRACE_MAX_NESTING || size->weight > MAX_WEIGHT;
		if (!in->failed)
			g_ptr_array_add(parts, reader->traces->pdata[number]);
	}
	return tia_trace_new_group(context, (TiaTrace **)parts->pdata, parts->len, is_stale);
}

static void unpack_trace(Reader *reader)
{
	guint code = tia_unpack_below(reader->in, N_CODES);
	Size size = {0, 1};
	g_autoptr(TiaTrace) trace = code >= GROUP ? unpack_group(reader, code == STALE_GROUP, &size)
				    : code == IMPORT ? tia_trace_new_import(unpack_path(reader))
						     : unpack_arcs(reader, code);
	reader->leaf = code >= GROUP ? reader->leaf : trace;
	g_ptr_array_add(reader->traces, tia_map_keep_trace(reader->map, trace));
	g_array_append_val(reader->sizes, size);
}

static TiaTrace *unpack_root(const Reader *reader)
{
	TiaTrace *root = reader->traces->pdata[tia_unpack_below(reader->in, reader->traces->len)];
	reader->in->failed |= root && root->kind != TIA_TRACE_GROUP;
	return root;
}

void tia_traces_unpack(TiaUnpacker *in, TiaMap *map, gboolean is_local)
{
	TiaMeasured *measured = &map->measured;
	tia_unpack_record(in);
	guint64 flags = tia_unpack_number(in);
	measured->is_default = (flags & IS_DEFAULT) != 0;
	measured->is_judged = (flags & IS_JUDGED) != 0;
	if (!in->remaining)
		return;
	measured->tool = tia_unpack_text(in);
	measured->scope = tia_unpack_text(in);
	guint count = tia_unpack_below(in, in->length);
	g_autoptr(GPtrArray) traces = g_ptr_array_new();
	g_autoptr(GArray) sizes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Size)), 1);
	g_ptr_array_add(traces, NULL);
	Reader reader = {in, map, is_local, traces, sizes, NULL};
	for (guint i = 0; i < count && tia_unpack_record(in); i++)
		unpack_trace(&reader);
	tia_unpack_record(in);
	measured->startup = unpack_root(&reader);
	measured->collection = unpack_root(&reader);
	measured->departed = unpack_root(&reader);
	for (guint i = 0; i < map->files->len; i++) {
		tia_map_file(map, i)->import_trace = unpack_root(&reader);
		tia_map_file(map, i)->collection_trace = unpack_root(&reader);
	}
	for (guint i = 0; i < map->tests->len; i++)
		tia_map_test(map, i)->trace = unpack_root(&reader);
}
