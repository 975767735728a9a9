#include "coverage/statements.h"

#include "base/strings.h"
#include "source/syntax.h"

#include <string.h>

typedef struct {
	guint start;	     /* the first line of the logical line that it is part of, or 0 */
	gboolean is_matched; /* by an exclusion */
	gboolean is_code;    /* a statement that counts starts here */
	gboolean ran;
	guint visitor; /* 1 + the last test that was seen on it */
} Line;

typedef struct {
	Line *lines; /* from 1 */
	guint count;
} Listing;

static void match_lines(Listing *listing, const GString *source, const GRegex *regex)
{
	g_autoptr(GMatchInfo) match = NULL;
	guint line = 1;
	int at = 0;
	g_regex_match_full(regex, source->str, (gssize)source->len, 0, 0, &match, NULL);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
		int start;
		int end;
		g_match_info_fetch_pos(match, 0, &start, &end);
		for (; at < end; at++) {
			listing->lines[line].is_matched |= at >= start;
			line += source->str[at] == '\n';
		}
	}
}

/* Notes one logical line. Returns whether it is excluded. */
static gboolean add_span(Listing *listing, guint first, guint last, gboolean is_code)
{
	Line *lines = listing->lines;
	guint start = lines[first].start ? lines[first].start : first;
	gboolean is_excluded = FALSE;
	for (guint line = start; line <= last; line++) {
		lines[line].start = start;
		is_excluded |= lines[line].is_matched;
	}
	lines[start].is_code = !is_excluded && (is_code || lines[start].is_code);
	return is_excluded;
}

static gboolean has_type(const TiaNode *node, const char *const *names)
{
	return g_strv_contains(names, node->type_name);
}

static gboolean compiles_to_nothing(const TiaNode *node)
{
	if (node->type == N_global_statement || node->type == N_nonlocal_statement)
		return TRUE;
	const TiaNode *owner = node->parent->parent;
	if (!owner || owner->type == N_function_definition || owner->type == N_class_definition)
		if (node == tia_node_docstring(node->parent))
			return TRUE;
	const TiaNode *annotation = tia_node_field(node->child, F_type);
	return annotation && !tia_node_field(node->child, F_right) &&
	       tia_node_is(tia_node_field(node->child, F_left), N_identifier) &&
	       tia_node_is_local_annotation(annotation);
}

static const TiaNode *block_of(const TiaNode *node)
{
	TIA_EACH_CHILD (child, node)
		if (child->type == N_block)
			return child;
	return NULL;
}

/* The line of the colon before a block. */
static guint header_end(const TiaNode *node)
{
	guint last = node->first_line;
	for (const TiaNode *child = node->child; child && child->type != N_block;
	     child = child->next)
		last = child->last_line;
	return last;
}

static void add_statement(Listing *listing, const TiaNode *node);

static void add_block(Listing *listing, const TiaNode *block)
{
	TIA_EACH_CHILD (child, block) {
		if (child->type != N_TOKEN)
			add_statement(listing, child);
		/* The compiler drops what follows. */
		if (has_type(child, TIA_STRV("return_statement", "raise_statement",
					     "break_statement", "continue_statement")))
			break;
	}
}

/* Excluding a decorator or the signature excludes the whole definition. */
static void add_decorated(Listing *listing, const TiaNode *node)
{
	const TiaNode *definition = tia_node_field(node, F_definition);
	for (guint line = node->first_line; line <= header_end(definition); line++)
		if (listing->lines[line].is_matched)
			return;
	TIA_EACH_CHILD (child, node)
		add_statement(listing, child);
}

static void add_statement(Listing *listing, const TiaNode *node)
{
	const TiaNode *block = block_of(node);
	if (node->type == N_decorated_definition) {
		add_decorated(listing, node);
	} else if (!block) {
		add_span(listing, node->first_line, node->last_line, !compiles_to_nothing(node));
	} else {
		gboolean is_code = !has_type(node, TIA_STRV("else_clause", "finally_clause"));
		gboolean is_dead = tia_node_says_any(tia_node_field(node, F_condition),
						     TIA_STRV("False", "0", "None"));
		if (!add_span(listing, node->first_line, header_end(node), is_code) && !is_dead)
			add_block(listing, block);
		for (const TiaNode *clause = block->next; clause; clause = clause->next)
			add_statement(listing, clause);
	}
}

static Line *statement_at(const Listing *listing, guint line)
{
	Line *start = line <= listing->count ? &listing->lines[listing->lines[line].start] : NULL;
	return start && start->is_code ? start : NULL;
}

static void rewrite(TiaFileCoverage *file, const Listing *listing)
{
	g_autoptr(GArray) visits = g_array_copy(file->visits);
	const TiaFileCoverage as_run = {.visits = visits};
	tia_file_forget_visits(file);
	for (TiaVisit visit = {0}; tia_visits_next(&as_run, &visit);) {
		Line *statement = statement_at(listing, visit.line);
		if (!statement || statement->visitor == visit.test + 1)
			continue;
		statement->visitor = visit.test + 1;
		tia_file_add_visit(file, visit.test, statement->start);
	}
	for (guint i = 0; i < file->lines->len; i++) {
		Line *statement = statement_at(listing, tia_line_number(tia_file_line(file, i)));
		if (statement)
			statement->ran = TRUE;
	}
	g_array_set_size(file->lines, file->settled_lines = 0);
	for (guint line = 1; line <= listing->count; line++)
		if (listing->lines[line].is_code)
			tia_file_add_line(file, line, listing->lines[line].ran);
}

gboolean tia_file_list_statements(TiaFileCoverage *file, const GString *source,
				  const TiaExclusions *exclusions)
{
	g_autofree TiaNode *module =
		source->len < TIA_MAX_LINE ? tia_syntax_parse(source->str, source->len) : NULL;
	if (!module || module->has_error)
		return FALSE;
	Listing listing = {.count = 1};
	for (gsize i = 0; i < source->len; i++)
		listing.count += source->str[i] == '\n';
	g_autofree Line *lines = g_new0(Line, listing.count + 1);
	listing.lines = lines;
	for (guint i = 0; i < exclusions->lines->len; i++)
		match_lines(&listing, source, exclusions->lines->pdata[i]);
	add_block(&listing, module);
	rewrite(file, &listing);
	return TRUE;
}
