#include "coverage/statements.h"

#include "base/strings.h"
#include "coverage/logical-lines.h"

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
	const TiaLines *source;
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

static gboolean starts_with(const TiaLogicalLine *line, const char *const *keywords)
{
	gsize length = 0;
	while (length < line->length && (g_ascii_isalnum(line->text[length]) ||
					 line->text[length] == '_' || line->text[length] & 0x80))
		length++;
	g_autofree char *word = g_strndup(line->text, length);
	return g_strv_contains(keywords, word);
}

static gboolean says(const TiaLogicalLine *line, const char *pattern)
{
	g_autofree char *text = g_strndup(line->text, line->length);
	return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_ANCHORED, 0);
}

static gboolean opens_block(const TiaLogicalLine *line)
{
	return line->text[line->length - 1] == ':';
}

static gboolean is_matched(const Listing *listing, const TiaLogicalLine *line)
{
	for (guint number = line->first; number <= line->last; number++)
		if (listing->lines[number].is_matched)
			return TRUE;
	return FALSE;
}

/* Excluding a decorator or the signature excludes the whole definition. */
static gboolean is_excluded(const Listing *listing, guint index)
{
	const TiaLines *source = listing->source;
	while (index && *tia_logical_line(source, index - 1)->text == '@')
		index--;
	for (; index < source->logical->len; index++) {
		if (is_matched(listing, tia_logical_line(source, index)))
			return TRUE;
		if (*tia_logical_line(source, index)->text != '@')
			break;
	}
	return FALSE;
}

/* The statements under one head, or those of the module. */
typedef struct {
	guint indent;	       /* the least that they can have */
	gboolean is_left_out;  /* from here on */
	gboolean is_local;     /* to a function */
	gboolean may_document; /* the next statement can be a docstring */
} Block;

static gboolean compiles_to_nothing(const TiaLogicalLine *line, const Block *block)
{
	if (opens_block(line))
		return starts_with(line, TIA_STRV("else", "finally"));
	if (line->is_string || line->has_equals)
		return line->is_string && block->may_document;
	/* The annotation of a function's variable is never evaluated. */
	return starts_with(line, TIA_STRV("global", "nonlocal")) ||
	       (block->is_local && memchr(line->text, ':', line->length) &&
		!starts_with(line, TIA_STRV("else", "except", "finally", "lambda", "try")) &&
		says(line, "[\\w\\x80-\\xff]+\\s*:"));
}

static Block block_under(const TiaLogicalLine *head, const Block *outer, gboolean is_left_out)
{
	gboolean is_function = starts_with(head, TIA_STRV("def")) ||
			       (starts_with(head, TIA_STRV("async")) && says(head, "async\\s+def"));
	gboolean is_class = starts_with(head, TIA_STRV("class"));
	gboolean is_dead = starts_with(head, TIA_STRV("if", "elif", "while")) &&
			   says(head, "\\w+\\s+(False|0|None)\\s*:\\z");
	return (Block){head->indent + 1, is_left_out || is_dead,
		       is_function || (outer->is_local && !is_class), is_function || is_class};
}

static void add_statements(Listing *listing)
{
	g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(Block));
	g_array_append_vals(blocks, &(Block){.may_document = TRUE}, 1);
	for (guint i = 0; i < listing->source->logical->len; i++) {
		const TiaLogicalLine *line = tia_logical_line(listing->source, i);
		while (line->indent < g_array_index(blocks, Block, blocks->len - 1).indent)
			g_array_set_size(blocks, blocks->len - 1);
		Block *block = &g_array_index(blocks, Block, blocks->len - 1);
		gboolean is_left_out = block->is_left_out || is_excluded(listing, i);
		for (guint number = line->first; number <= line->last; number++)
			listing->lines[number].start = line->first;
		listing->lines[line->first].is_code =
			!is_left_out && !compiles_to_nothing(line, block);
		block->may_document = FALSE;
		/* The compiler drops what follows. */
		block->is_left_out |=
			starts_with(line, TIA_STRV("break", "continue", "raise", "return"));
		if (opens_block(line)) {
			Block inner = block_under(line, block, is_left_out);
			g_array_append_val(blocks, inner);
		}
	}
}

/* What cannot be read never counts as covered. */
static void add_unreadable(Listing *listing, TiaFileCoverage *file)
{
	tia_file_forget_visits(file);
	g_array_set_size(file->lines, file->settled_lines = 0);
	for (guint line = 1; line <= listing->count; line++)
		listing->lines[line].is_code = listing->source->is_code->data[line];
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
	for (guint line = 1; line <= MIN(listing->count, TIA_MAX_LINE); line++)
		if (listing->lines[line].is_code)
			tia_file_add_line(file, line, listing->lines[line].ran);
}

gboolean tia_file_list_statements(TiaFileCoverage *file, const GString *source,
				  const TiaExclusions *exclusions)
{
	g_autoptr(TiaLines) logical = tia_lines_new(source, TRUE);
	g_autofree Line *lines = g_new0(Line, tia_lines_count(logical) + 1);
	Listing listing = {lines, tia_lines_count(logical), logical};
	for (guint i = 0; i < exclusions->lines->len; i++)
		match_lines(&listing, source, exclusions->lines->pdata[i]);
	if (logical->is_sound)
		add_statements(&listing);
	else
		add_unreadable(&listing, file);
	rewrite(file, &listing);
	return logical->is_sound;
}
