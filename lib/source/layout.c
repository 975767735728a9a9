#include "source/layout.h"

#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* These two come first among the blocks. */
enum {
	EXACT_BLOCK,
	MODULE_BLOCK
};

typedef struct {
	gsize start; /* of its code in the text that scan() makes */
	guint length;
	guint indent;
	guint block;  /* the innermost one that has it */
	guint starts; /* the block of the function that starts here, or 0 */
} Line;

struct TiaLayout {
	GArray *blocks;	  /* TiaBlock */
	GArray *parents;  /* guint: for each, the one around it */
	GArray *lines;	  /* Line, from the line 0 that Python gives an empty module */
	GHashTable *keys; /* key -> TiaBlock */
};

static Line *line_at(const TiaLayout *layout, guint number)
{
	return &g_array_index(layout->lines, Line, number);
}

static TiaBlock *block_at(const TiaLayout *layout, guint index)
{
	return &g_array_index(layout->blocks, TiaBlock, index);
}

/* The string that a scan is in. */
typedef struct {
	char quote; /* 0 outside any */
	gboolean is_triple;
	gboolean has_code; /* it is an f-string or a t-string */
} Literal;

static gboolean is_triple(const char *at, const char *end)
{
	return end - at > 2 && at[1] == *at && at[2] == *at;
}

static gboolean ends_in_prefix_of_code(const GString *code)
{
	for (gsize i = code->len; i > 0 && code->len - i < 2 && g_ascii_isalpha(code->str[i - 1]);
	     i--)
		if (strchr("fFtT", code->str[i - 1]))
			return TRUE;
	return FALSE;
}

/* Appends the code of one line, without spaces, comments and the text of plain strings. */
static void scan_line(const char *at, const char *end, Literal *literal, GString *code)
{
	gboolean goes_on = FALSE;
	for (; at < end && (literal->quote || *at != '#'); at++) {
		if (!literal->quote && (*at == '"' || *at == '\'')) {
			*literal = (Literal){*at, is_triple(at, end), ends_in_prefix_of_code(code)};
			at += literal->is_triple ? 2 : 0;
			g_string_append_c(code, '"');
		} else if (literal->quote && *at == '\\') {
			goes_on = ++at >= end || *at == '\r';
		} else if (literal->quote && *at == literal->quote &&
			   (!literal->is_triple || is_triple(at, end))) {
			at += literal->is_triple ? 2 : 0;
			literal->quote = 0;
		} else if ((!literal->quote || literal->has_code) && !g_ascii_isspace(*at)) {
			g_string_append_c(code, *at);
		}
	}
	if (!literal->is_triple && !goes_on)
		literal->quote = 0;
}

/* Returns FALSE for a lone carriage return, after which Python counts lines otherwise. */
static gboolean scan(TiaLayout *layout, const char *at, const char *end, GString *code)
{
	if (end - at >= 3 && memcmp(at, BYTE_ORDER_MARK, 3) == 0)
		at += 3;
	for (Literal literal = {0}; at < end; at++) {
		const char *stop = memchr(at, '\n', end - at);
		stop = stop ? stop : end;
		if (stop > at && memchr(at, '\r', stop - at - 1))
			return FALSE;
		Line line = {.start = code->len, .block = MODULE_BLOCK};
		while (at + line.indent < stop && g_ascii_isspace(at[line.indent]))
			line.indent++;
		scan_line(at, stop, &literal, code);
		line.length = code->len - line.start;
		g_array_append_val(layout->lines, line);
		if ((at = stop) == end)
			break;
	}
	return TRUE;
}

static guint add_block(TiaLayout *layout, guint unit, guint parent)
{
	TiaBlock block = {.unit = unit};
	if (layout->blocks->len != EXACT_BLOCK)
		block.lines = g_array_new(FALSE, FALSE, sizeof(guint));
	g_array_append_val(layout->parents, parent);
	return g_array_append_val(layout->blocks, block)->len - 1;
}

static gboolean may_defer_code(const TiaLayout *layout, const TiaUnit *unit, const GString *code)
{
	const Line *last = line_at(layout, unit->last_line);
	gsize start = line_at(layout, unit->first_line)->start;
	gssize length = (gssize)(last->start + last->length - start);
	return g_strstr_len(code->str + start, length, "lambda") ||
	       g_strstr_len(code->str + start, length, "for");
}

/* Whether a block's lines also run with the block around it, as those of `def f(): return 1` do. */
static gboolean shares_lines(const TiaLayout *layout, const TiaUnit *unit)
{
	return !tia_shape_has_body(&unit->shape) ||
	       line_at(layout, unit->body_line)->indent <=
		       line_at(layout, unit->first_line)->indent;
}

static void cut(TiaLayout *layout, const TiaOutline *outline, const GString *code)
{
	for (guint i = 0; i < outline->n_units; i++) {
		const TiaUnit *unit = &outline->units[i];
		gboolean is_function = tia_shape_has_body(&unit->shape);
		if (!unit->first_line || unit->first_line > unit->body_line ||
		    unit->body_line > unit->last_line || unit->last_line >= layout->lines->len ||
		    !(is_function || (unit->shape.kind == TIA_UNIT_STATEMENT &&
				      may_defer_code(layout, unit, code))))
			continue;
		guint block = add_block(layout, i, line_at(layout, unit->first_line)->block);
		for (guint line = unit->body_line; line <= unit->last_line; line++)
			line_at(layout, line)->block = block;
		if (is_function) {
			line_at(layout, unit->first_line)->starts = block;
			g_array_append_val(block_at(layout, block)->lines, unit->first_line);
		}
	}
}

static void add_line(const TiaBlock *block, guint line)
{
	GArray *lines = block->lines;
	if (!lines->len || g_array_index(lines, guint, lines->len - 1) < line)
		g_array_append_val(lines, line);
}

static void deal_lines(const TiaLayout *layout, const TiaOutline *outline)
{
	add_line(block_at(layout, MODULE_BLOCK), 0);
	add_line(block_at(layout, MODULE_BLOCK), 1);
	for (guint line = 1; line < layout->lines->len; line++) {
		guint index = line_at(layout, line)->block;
		while (line_at(layout, line)->length) {
			const TiaBlock *block = block_at(layout, index);
			add_line(block, line);
			if (index == MODULE_BLOCK ||
			    !shares_lines(layout, &outline->units[block->unit]))
				break;
			index = g_array_index(layout->parents, guint, index);
		}
	}
}

static void describe_block(const TiaLayout *layout, const TiaBlock *block, const TiaUnit *unit,
			   const GString *code, GString *text)
{
	if (unit) {
		TiaPrint part = tia_shape_has_body(&unit->shape) ? TIA_PRINT_BODY : TIA_PRINT_HEAD;
		/* On line 1, its way in and out cannot be told from the module's. */
		g_string_append_printf(text, " %" G_GUINT64_FORMAT " %d", unit->shape.prints[part],
				       unit->first_line == 1 && shares_lines(layout, unit));
	}
	for (guint i = 0; i < block->lines->len; i++) {
		guint number = g_array_index(block->lines, guint, i);
		g_string_append_c(text, '\n');
		if (number < layout->lines->len && (!unit || number >= unit->body_line))
			g_string_append_len(text, code->str + line_at(layout, number)->start,
					    line_at(layout, number)->length);
	}
}

static void name_blocks(const TiaLayout *layout, const char *path, const TiaOutline *outline,
			const GString *code)
{
	g_autoptr(GString) text = g_string_new(NULL);
	for (guint i = MODULE_BLOCK; i < layout->blocks->len; i++) {
		TiaBlock *block = block_at(layout, i);
		const TiaUnit *unit = i == MODULE_BLOCK ? NULL : &outline->units[block->unit];
		g_autofree char *label = unit ? tia_outline_label(outline, block->unit) : NULL;
		g_string_printf(text, "%s:%s", path, label ? label : "");
		describe_block(layout, block, unit, code, text);
		block->key = tia_digest_bytes(text->str, text->len);
	}
}

/* Blocks that look alike go by their rank and their number, so that none takes another's place. */
static void part_twins(const TiaLayout *layout, const TiaOutline *outline)
{
	g_autoptr(GHashTable) twins = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
							    (GDestroyNotify)g_ptr_array_unref);
	for (guint i = MODULE_BLOCK + 1; i < layout->blocks->len; i++) {
		TiaBlock *block = block_at(layout, i);
		GPtrArray *alike = g_hash_table_lookup(twins, &block->key);
		if (!alike)
			g_hash_table_insert(twins, g_memdup2(&block->key, sizeof block->key),
					    alike = g_ptr_array_new());
		g_ptr_array_add(alike, block);
	}
	GHashTableIter each;
	g_hash_table_iter_init(&each, twins);
	for (GPtrArray *alike; g_hash_table_iter_next(&each, NULL, (gpointer *)&alike);)
		for (guint i = 0; alike->len > 1 && i < alike->len; i++) {
			TiaBlock *block = alike->pdata[i];
			TiaDigest place =
				outline->units[block->unit].shape.prints[TIA_PRINT_DECORATORS];
			block->key = tia_digest_mix(tia_digest_mix(block->key, place),
						    tia_digest_mix(i, alike->len));
		}
}

static void block_clear(gpointer block)
{
	g_clear_pointer(&((TiaBlock *)block)->lines, g_array_unref);
}

TiaLayout *tia_layout_new(const char *path, GBytes *content, const TiaOutline *outline)
{
	TiaLayout *layout = g_new(TiaLayout, 1);
	*layout = (TiaLayout){g_array_new(FALSE, FALSE, sizeof(TiaBlock)),
			      g_array_new(FALSE, FALSE, sizeof(guint)),
			      g_array_new(FALSE, FALSE, sizeof(Line)),
			      g_hash_table_new(g_int64_hash, g_int64_equal)};
	g_array_set_clear_func(layout->blocks, block_clear);
	g_array_append_vals(layout->lines, &(Line){.block = MODULE_BLOCK}, 1);
	gsize size;
	const char *text = g_bytes_get_data(content, &size);
	text = size ? text : "";
	add_block(layout, TIA_NO_UNIT, EXACT_BLOCK);
	block_at(layout, EXACT_BLOCK)->key =
		tia_digest_mix(tia_digest_string(path), tia_digest_bytes(text, size));
	g_autoptr(GString) code = g_string_new(NULL);
	if (outline && !(outline->n_units && outline->units->shape.kind == TIA_UNIT_OPAQUE) &&
	    scan(layout, text, text + size, code)) {
		add_block(layout, TIA_NO_UNIT, EXACT_BLOCK);
		cut(layout, outline, code);
		deal_lines(layout, outline);
		name_blocks(layout, path, outline, code);
		part_twins(layout, outline);
	}
	for (guint i = 0; i < layout->blocks->len; i++)
		g_hash_table_insert(layout->keys, &block_at(layout, i)->key, block_at(layout, i));
	return layout;
}

void tia_layout_free(TiaLayout *layout)
{
	g_array_unref(layout->blocks);
	g_array_unref(layout->parents);
	g_array_unref(layout->lines);
	g_hash_table_unref(layout->keys);
	g_free(layout);
}

const TiaBlock *tia_layout_find(const TiaLayout *layout, TiaDigest key)
{
	return g_hash_table_lookup(layout->keys, &key);
}

const TiaBlock *tia_layout_of_unit(const TiaLayout *layout, guint unit)
{
	for (guint i = MODULE_BLOCK; i < layout->blocks->len; i++)
		if (block_at(layout, i)->unit == unit)
			return block_at(layout, i);
	return NULL;
}

static int compare_lines(const void *a, const void *b)
{
	return (*(const guint *)a > *(const guint *)b) - (*(const guint *)a < *(const guint *)b);
}

static gboolean place_end(const TiaBlock *block, int end, guint32 *placed)
{
	guint index = abs(end);
	if (block->lines) {
		const guint *first = (const guint *)(void *)block->lines->data;
		const guint *found = block->lines->len ? bsearch(&index, first, block->lines->len,
								 sizeof *first, compare_lines)
						       : NULL;
		if (!found)
			return FALSE;
		index = found - first;
	}
	*placed = 2 * index + (end < 0);
	return TRUE;
}

static guint likeliest_block(const TiaLayout *layout, TiaArc arc)
{
	if (layout->blocks->len == MODULE_BLOCK)
		return EXACT_BLOCK;
	int low = MIN(arc.from, arc.to);
	guint number = abs(low) < (int)layout->lines->len ? abs(low) : 0;
	const Line *line = line_at(layout, number);
	gboolean is_of_module = abs(arc.from) == 1 && abs(arc.to) == 1;
	return low < 0 && line->starts && !is_of_module ? line->starts : line->block;
}

const TiaBlock *tia_layout_place(const TiaLayout *layout, TiaArc arc, TiaBlockArc *placed)
{
	for (guint i = likeliest_block(layout, arc);; i = g_array_index(layout->parents, guint, i))
		if (place_end(block_at(layout, i), arc.from, &placed->from) &&
		    place_end(block_at(layout, i), arc.to, &placed->to))
			return block_at(layout, i);
}

static gboolean find_end(const TiaBlock *block, guint32 placed, int *end)
{
	guint index = placed / 2;
	if (block->lines && index >= block->lines->len)
		return FALSE;
	int line = (int)(block->lines ? g_array_index(block->lines, guint, index) : index);
	*end = placed % 2 ? -line : line;
	return TRUE;
}

gboolean tia_block_arc(const TiaBlock *block, TiaBlockArc placed, TiaArc *arc)
{
	return find_end(block, placed.from, &arc->from) && find_end(block, placed.to, &arc->to);
}
