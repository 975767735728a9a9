#include "source/syntax.h"

#include <string.h>
#include <tree_sitter/api.h>

#define MAX_DEPTH 1000
/* Thousands of comment lines in one block parse in quadratic time. */
#define PARSE_TIMEOUT_MICROSECONDS (10 * (gint64)G_USEC_PER_SEC)
#define CHUNK_BYTES 4096

const TSLanguage *tree_sitter_python(void);

#define AS_TEXT(name) #name,
static const char *const type_names[] = {"", "", TIA_NODE_TYPES(AS_TEXT)};
static const char *const field_names[] = {"", TIA_NODE_FIELDS(AS_TEXT)};

enum {
	SKIPPED = G_MAXUINT8
};

/* Our numbers for the grammar's. */
typedef struct {
	guint8 *types;
	guint n_types;
	guint8 *fields;
} Numbering;

static guint8 index_of(const char *name, const char *const *names, guint count)
{
	for (guint i = 0; i < count; i++)
		if (g_str_equal(name, names[i]))
			return i;
	return 0;
}

static gpointer number_grammar(gpointer unused G_GNUC_UNUSED)
{
	static Numbering numbering;
	const TSLanguage *python = tree_sitter_python();
	numbering.n_types = ts_language_symbol_count(python);
	numbering.types = g_new0(guint8, numbering.n_types);
	for (guint id = 0; id < numbering.n_types; id++) {
		const char *name = ts_language_symbol_name(python, id);
		if (ts_language_symbol_type(python, id) == TSSymbolTypeAnonymous)
			numbering.types[id] = N_TOKEN;
		else if (g_str_equal(name, "comment") || g_str_equal(name, "line_continuation"))
			numbering.types[id] = SKIPPED;
		else
			numbering.types[id] = index_of(name, type_names, G_N_ELEMENTS(type_names));
	}
	numbering.fields = g_new0(guint8, ts_language_field_count(python) + 1);
	for (guint id = 1; id <= ts_language_field_count(python); id++)
		numbering.fields[id] = index_of(ts_language_field_name_for_id(python, id),
						field_names, G_N_ELEMENTS(field_names));
	return &numbering;
}

/* Lists the nodes in source order, and the depth of each. */
static gboolean flatten(TSTreeCursor *cursor, const char *source, GArray *nodes, GArray *depths)
{
	static GOnce once = G_ONCE_INIT;
	const Numbering *numbering = g_once(&once, number_grammar, NULL);
	for (guint depth = 0; depth < MAX_DEPTH;) {
		TSNode at = ts_tree_cursor_current_node(cursor);
		TSSymbol symbol = ts_node_symbol(at);
		TiaNode node = {
			.text = source + ts_node_start_byte(at),
			.type_name = ts_node_type(at),
			.length = ts_node_end_byte(at) - ts_node_start_byte(at),
			.first_line = ts_node_start_point(at).row + 1,
			.last_line = ts_node_end_point(at).row + 1,
			.type = symbol < numbering->n_types ? numbering->types[symbol] : N_OTHER,
			.field = numbering->fields[ts_tree_cursor_current_field_id(cursor)],
			.has_error = ts_node_has_error(at),
		};
		if (node.type != SKIPPED) {
			g_array_append_val(nodes, node);
			g_array_append_val(depths, depth);
			if (ts_tree_cursor_goto_first_child(cursor)) {
				depth++;
				continue;
			}
		}
		for (; !ts_tree_cursor_goto_next_sibling(cursor); depth--)
			if (!ts_tree_cursor_goto_parent(cursor))
				return TRUE;
	}
	return FALSE;
}

static void link_nodes(TiaNode *nodes, const guint *depths, guint count)
{
	TiaNode *last_at_depth[MAX_DEPTH] = {nodes};
	for (guint i = 1; i < count; i++) {
		TiaNode *parent = nodes[i].parent = last_at_depth[depths[i] - 1];
		if (parent->child)
			last_at_depth[depths[i]]->next = &nodes[i];
		else
			parent->child = &nodes[i];
		last_at_depth[depths[i]] = &nodes[i];
	}
}

/* The grammar reads the lines "x = a," and "b = 1" as one statement, which binds both names. */
static gboolean joins_two_lines(const TiaNode *node)
{
	if (node->type != N_pattern_list || node->parent->type == N_for_in_clause)
		return FALSE;
	TIA_EACH_CHILD (part, node)
		if (part->next && part->next->first_line > part->last_line &&
		    part->text[part->length + strspn(part->text + part->length, " \t")] != '\\')
			return TRUE;
	return FALSE;
}

static void mark_misparses(TiaNode *nodes, guint count)
{
	for (guint i = 1; i < count; i++)
		if (joins_two_lines(&nodes[i]))
			for (TiaNode *node = &nodes[i]; node; node = (TiaNode *)node->parent)
				node->has_error = TRUE;
}

typedef struct {
	const char *text;
	gsize length;
	gint64 deadline;
	gboolean is_late;
} Feed;

/* No call for a time limit is in both old and new runtimes, so the text ends when time is up. */
static const char *read_chunk(void *data, uint32_t offset, TSPoint point G_GNUC_UNUSED,
			      uint32_t *length)
{
	Feed *feed = data;
	feed->is_late |= g_get_monotonic_time() > feed->deadline;
	*length = feed->is_late || offset >= feed->length ? 0
							  : MIN(feed->length - offset, CHUNK_BYTES);
	return *length ? feed->text + offset : "";
}

static TSTree *parse_in_time(const char *source, gsize length)
{
	Feed feed = {source, length, g_get_monotonic_time() + PARSE_TIMEOUT_MICROSECONDS, FALSE};
	TSParser *parser = ts_parser_new();
	ts_parser_set_language(parser, tree_sitter_python());
	TSTree *tree = ts_parser_parse(
		parser, NULL,
		(TSInput){.payload = &feed, .read = read_chunk, .encoding = TSInputEncodingUTF8});
	ts_parser_delete(parser);
	if (feed.is_late)
		g_clear_pointer(&tree, ts_tree_delete);
	return tree;
}

TiaNode *tia_syntax_parse(const char *source, gsize length)
{
	TSTree *tree = parse_in_time(source, length);
	if (!tree)
		return NULL;

	GArray *nodes = g_array_sized_new(FALSE, FALSE, sizeof(TiaNode), length / 6 + 1);
	g_autoptr(GArray) depths = g_array_new(FALSE, FALSE, sizeof(guint));
	TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
	gboolean whole = flatten(&cursor, source, nodes, depths);
	ts_tree_cursor_delete(&cursor);
	ts_tree_delete(tree);
	if (whole) {
		link_nodes((TiaNode *)nodes->data, (const guint *)depths->data, nodes->len);
		mark_misparses((TiaNode *)nodes->data, nodes->len);
	}
	return (TiaNode *)g_array_free(nodes, !whole);
}

const TiaNode *tia_node_field(const TiaNode *node, TiaNodeField field)
{
	if (node)
		TIA_EACH_CHILD (child, node)
			if (child->field == field)
				return child;
	return NULL;
}

const TiaNode *tia_node_operand(const TiaNode *node, guint index)
{
	if (node)
		TIA_EACH_CHILD (child, node)
			if (child->type != N_TOKEN && index-- == 0)
				return child;
	return NULL;
}

guint tia_node_count_operands(const TiaNode *node)
{
	guint count = 0;
	TIA_EACH_CHILD (child, node)
		count += child->type != N_TOKEN;
	return count;
}

const TiaNode *tia_node_unparenthesized(const TiaNode *node)
{
	while (tia_node_is(node, N_parenthesized_expression))
		node = tia_node_operand(node, 0);
	return node;
}

const TiaNode *tia_node_last_name(const TiaNode *node)
{
	while (tia_node_is(node, N_call))
		node = tia_node_field(node, F_function);
	if (tia_node_is(node, N_attribute))
		return tia_node_field(node, F_attribute);
	return tia_node_is(node, N_identifier) ? node : NULL;
}

gboolean tia_node_is(const TiaNode *node, TiaNodeType type)
{
	return node && node->type == type;
}

gboolean tia_node_says(const TiaNode *node, const char *text)
{
	return node && strncmp(node->text, text, node->length) == 0 && !text[node->length];
}

gboolean tia_node_says_any(const TiaNode *node, const char *const *texts)
{
	for (; *texts; texts++)
		if (tia_node_says(node, *texts))
			return TRUE;
	return FALSE;
}

void tia_node_append_name(const TiaNode *node, GString *out)
{
	gsize start = out->len;
	for (guint i = 0; node && i < node->length; i++)
		if (!g_ascii_isspace(node->text[i]) && node->text[i] != '\\')
			g_string_append_c(out, node->text[i]);
	if (g_str_is_ascii(out->str + start))
		return;
	g_autofree char *normal = g_utf8_normalize(out->str + start, -1, G_NORMALIZE_NFKC);
	if (normal)
		g_string_append(g_string_truncate(out, start), normal);
}

char *tia_node_name(const TiaNode *node)
{
	GString *name = g_string_new(NULL);
	tia_node_append_name(node, name);
	return g_string_free(name, FALSE);
}

static gboolean is_plain_string(const TiaNode *node)
{
	if (tia_node_is(node, N_concatenated_string)) {
		TIA_EACH_CHILD (part, node)
			if (!is_plain_string(part))
				return FALSE;
		return TRUE;
	}
	return tia_node_is(node, N_string) && strchr("'\"", node->text[strspn(node->text, "rRuU")]);
}

const TiaNode *tia_node_docstring(const TiaNode *block)
{
	const TiaNode *first = tia_node_operand(block, 0);
	return tia_node_is(first, N_expression_statement) && first->child && !first->child->next &&
			       is_plain_string(tia_node_unparenthesized(first->child))
		       ? first
		       : NULL;
}

gboolean tia_node_is_local_annotation(const TiaNode *annotation)
{
	if (annotation->field != F_type || !tia_node_is(annotation->parent, N_assignment))
		return FALSE;
	const TiaNode *scope = annotation->parent;
	while (scope && scope->type != N_function_definition && scope->type != N_class_definition)
		scope = scope->parent;
	return tia_node_is(scope, N_function_definition);
}
