/* Cobertura, Clover and JaCoCo. Expat loads no external entity or DTD unless it is asked to. */

#include "coverage/reader.h"

#include "base/path.h"

#include <expat.h>
#include <string.h>

#define CHUNK_BYTES (1 << 16)
#define MAX_DEPTH 100

/* What a <line> says. */
typedef struct {
	TiaBranch branch; /* its `line` is always set; its `count` may be 0 */
	gboolean ran;
} Row;

typedef struct Document Document;
typedef void (*ElementReader)(Document *document, const char *name);

struct Document {
	TiaReport *report;
	XML_Parser parser;
	GError *error;
	ElementReader read_element; /* NULL before the root */
	const char **attributes;    /* of the element that is being read */
	guint depth;
	TiaFileCoverage *file; /* that the open element describes, or NULL */
	guint file_depth;
	GString *package;    /* the directory of JaCoCo's files */
	GString *source;     /* the text of an open <source>, or NULL */
	guint method_depth;  /* of an open <method>, or 0 */
	GArray *method_rows; /* Row: they count only in a class that lists no lines itself */
	gboolean has_own_rows;
	TiaBranch condition; /* the sum of those that Clover has listed for one line */
};

static void stop(Document *document, const char *complaint, const char *subject)
{
	document->report->at = XML_GetCurrentLineNumber(document->parser);
	if (!document->error)
		tia_report_fail(document->report, &document->error, "%s '%s'", complaint, subject);
	XML_StopParser(document->parser, XML_FALSE);
}

static const char *attribute(const Document *document, const char *name)
{
	for (const char **pair = document->attributes; *pair; pair += 2)
		if (g_str_equal(*pair, name))
			return pair[1];
	return NULL;
}

static const char *required(Document *document, const char *name)
{
	const char *value = attribute(document, name);
	if (!value)
		stop(document, "this element lacks the attribute", name);
	return value ? value : "";
}

static double number(Document *document, const char *name)
{
	const char *text = required(document, name);
	char *end;
	double value = g_ascii_strtod(text, &end);
	if (end == text || *end)
		stop(document, "no number in the attribute", name);
	return value;
}

static guint bounded(Document *document, const char *name, guint limit)
{
	double value = number(document, name);
	if (value >= 0 && value <= limit)
		return (guint)value;
	stop(document, "a number out of range in the attribute", name);
	return 0;
}

static void count_branches(Document *document, Row *row, const char *taken, const char *missed)
{
	row->branch.taken = bounded(document, taken, TIA_MAX_BRANCHES / 2);
	row->branch.count = row->branch.taken + bounded(document, missed, TIA_MAX_BRANCHES / 2);
}

static void add_row(Document *document, const Row *row)
{
	if (!row->branch.line)
		return;
	tia_file_add_line(document->file, row->branch.line, row->ran);
	if (row->branch.count)
		tia_file_add_branch(document->file, row->branch);
}

static void open_file(Document *document, const char *path)
{
	document->file = tia_coverage_add_file(document->report->coverage, path);
	document->file_depth = document->depth;
	document->has_own_rows = FALSE;
	document->condition.line = 0;
}

static void close_file(Document *document)
{
	for (guint i = 0; !document->has_own_rows && i < document->method_rows->len; i++)
		add_row(document, &g_array_index(document->method_rows, Row, i));
	g_array_set_size(document->method_rows, 0);
	document->file = NULL;
}

/* condition-coverage="50% (1/2)" */
static void read_conditions(Document *document, Row *row)
{
	const char *text = attribute(document, "condition-coverage");
	char *at = text ? strchr(text, '(') : NULL;
	if (!at)
		return;
	guint64 taken = g_ascii_strtoull(at + 1, &at, 10);
	guint64 count = *at == '/' ? g_ascii_strtoull(at + 1, &at, 10) : 0;
	if (*at != ')' || taken > count || count > TIA_MAX_BRANCHES)
		stop(document, "bad condition-coverage", text);
	row->branch.taken = taken;
	row->branch.count = count;
}

static void read_cobertura(Document *document, const char *name)
{
	if (g_str_equal(name, "source") && !document->source) {
		document->source = g_string_new(NULL);
	} else if (g_str_equal(name, "class")) {
		open_file(document, required(document, "filename"));
	} else if (g_str_equal(name, "method")) {
		document->method_depth = document->depth;
	} else if (g_str_equal(name, "line") && document->file) {
		Row row = {.branch.line = bounded(document, "number", TIA_MAX_LINE),
			   .ran = number(document, "hits") > 0};
		read_conditions(document, &row);
		document->has_own_rows |= !document->method_depth;
		if (document->method_depth)
			g_array_append_val(document->method_rows, row);
		else
			add_row(document, &row);
	}
}

static void read_clover_line(Document *document)
{
	Row row = {.branch.line = bounded(document, "num", TIA_MAX_LINE)};
	gboolean is_condition = attribute(document, "truecount") != NULL;
	if (is_condition && !attribute(document, "count")) {
		/* Clover itself lists each condition, with how often it went either way. */
		guint taken =
			(number(document, "truecount") > 0) + (number(document, "falsecount") > 0);
		if (document->condition.line == row.branch.line &&
		    document->condition.count < TIA_MAX_BRANCHES - 1)
			row.branch = document->condition;
		row.branch.count += 2;
		row.branch.taken += taken;
		row.ran = taken > 0;
		document->condition = row.branch;
	} else {
		/* Istanbul uses the same attributes for the branches taken and not taken. */
		if (is_condition)
			count_branches(document, &row, "truecount", "falsecount");
		row.ran = number(document, "count") > 0;
	}
	add_row(document, &row);
}

static void read_clover(Document *document, const char *name)
{
	if (g_str_equal(name, "file"))
		open_file(document,
			  required(document, attribute(document, "path") ? "path" : "name"));
	else if (g_str_equal(name, "line") && document->file)
		read_clover_line(document);
}

static void read_jacoco(Document *document, const char *name)
{
	if (g_str_equal(name, "package")) {
		g_string_assign(document->package, required(document, "name"));
	} else if (g_str_equal(name, "sourcefile")) {
		/* Pester repeats part of the package in the name. */
		g_autofree char *path = tia_path_join(document->package->str,
						      tia_path_name(required(document, "name")));
		open_file(document, path);
	} else if (g_str_equal(name, "line") && document->file) {
		Row row = {.branch.line = bounded(document, "nr", TIA_MAX_LINE),
			   .ran = number(document, "ci") > 0};
		if (attribute(document, "cb"))
			count_branches(document, &row, "cb", "mb");
		add_row(document, &row);
	}
}

static void read_root(Document *document, const char *name)
{
	TiaReport *report = document->report;
	gboolean is_clover = attribute(document, "clover") || attribute(document, "generated");
	if (!report->format && g_str_equal(name, "report"))
		report->format = "jacoco";
	else if (!report->format)
		report->format = is_clover ? "clover" : "cobertura";

	if (g_str_equal(report->format, "jacoco"))
		document->read_element = read_jacoco;
	else
		document->read_element =
			g_str_equal(report->format, "clover") ? read_clover : read_cobertura;
	if (!g_str_equal(name, document->read_element == read_jacoco ? "report" : "coverage"))
		stop(document, "not a coverage report: unexpected root element", name);
}

static void on_start(void *data, const char *name, const char **attributes)
{
	Document *document = data;
	document->attributes = attributes;
	if (++document->depth > MAX_DEPTH)
		stop(document, "elements nest too deeply at", name);
	else if (document->read_element)
		document->read_element(document, name);
	else
		read_root(document, name);
}

static void on_end(void *data, const char *name G_GNUC_UNUSED)
{
	Document *document = data;
	if (document->source)
		g_ptr_array_add(
			document->report->sources,
			g_strstrip(g_string_free(g_steal_pointer(&document->source), FALSE)));
	if (document->depth == document->method_depth)
		document->method_depth = 0;
	if (document->file && document->depth == document->file_depth)
		close_file(document);
	document->depth--;
}

static void on_text(void *data, const char *text, int length)
{
	Document *document = data;
	if (document->source)
		g_string_append_len(document->source, text, length);
}

static void on_entity(void *data, const char *name, int is_parameter G_GNUC_UNUSED,
		      const char *value G_GNUC_UNUSED, int length G_GNUC_UNUSED,
		      const char *base G_GNUC_UNUSED, const char *system_id G_GNUC_UNUSED,
		      const char *public_id G_GNUC_UNUSED, const char *notation G_GNUC_UNUSED)
{
	stop(data, "refusing to expand the entity", name);
}

static void parse(Document *document)
{
	TiaReport *report = document->report;
	g_autofree char *chunk = g_malloc(CHUNK_BYTES);
	for (gboolean is_last = FALSE; !is_last;) {
		gsize length = fread(chunk, 1, CHUNK_BYTES, report->in);
		is_last = !length;
		if (XML_Parse(document->parser, chunk, (int)length, is_last) == XML_STATUS_OK)
			continue;
		report->at = XML_GetCurrentLineNumber(document->parser);
		if (!document->error)
			tia_report_fail(report, &document->error, "%s: %s",
					is_last ? "the report is cut short" : "bad XML",
					XML_ErrorString(XML_GetErrorCode(document->parser)));
		return;
	}
}

gboolean tia_read_xml(TiaReport *report, GError **error)
{
	g_autoptr(GString) package = g_string_new(NULL);
	g_autoptr(GArray) method_rows = g_array_new(FALSE, FALSE, sizeof(Row));
	Document document = {.report = report,
			     .parser = XML_ParserCreate(NULL),
			     .package = package,
			     .method_rows = method_rows};
	XML_SetUserData(document.parser, &document);
	XML_SetElementHandler(document.parser, on_start, on_end);
	XML_SetCharacterDataHandler(document.parser, on_text);
	XML_SetEntityDeclHandler(document.parser, on_entity);
	parse(&document);
	XML_ParserFree(document.parser);
	if (document.source)
		g_string_free(document.source, TRUE);
	if (document.error)
		g_propagate_error(error, document.error);
	return !document.error;
}
