#include "coverage/reader.h"

#include "base/error.h"
#include "base/strings.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define HEAD_BYTES 4096

const char *const tia_report_formats[] = {"lcov", "cobertura", "clover",     "jacoco",
					  "go",	  "json",      "coveragepy", NULL};

typedef gboolean (*Reader)(TiaReport *report, GError **error);

gboolean tia_report_fail(const TiaReport *report, GError **error, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_autofree char *message = g_strdup_vprintf(format, values);
	va_end(values);
	if (!report->at)
		return tia_fail(error, "%s: %s", report->name, message);
	return tia_fail(error, "%s:%" G_GUINT64_FORMAT ": %s", report->name, report->at, message);
}

gboolean tia_report_check_line(const TiaReport *report, gint64 number, GError **error)
{
	return (number >= 0 && number <= TIA_MAX_LINE) ||
	       tia_report_fail(report, error, "a line number is not between 1 and %u",
			       TIA_MAX_LINE);
}

guint tia_report_add_context(TiaReport *report, const char *context)
{
	/* coverage.py writes "STATIC|DYNAMIC", and pytest-cov appends the phase of the test. */
	g_autofree char *name = g_strdup(context);
	for (const char *const *phase = TIA_STRV("|setup", "|run", "|teardown"); *phase; phase++)
		if (g_str_has_suffix(context, *phase))
			name[strlen(name) - strlen(*phase)] = '\0';
	const char *bar = name + strcspn(name, "|:[");
	return tia_coverage_add_test(report->coverage, *bar == '|' ? bar + 1 : name);
}

/* The XML formats are told apart by their elements. */
static const char *recognize(const char *head)
{
	head += strspn(head, " \t\r\n");
	if (g_str_has_prefix(head, "SQLite format 3"))
		return "coveragepy";
	if (g_str_has_prefix(head, "mode:"))
		return "go";
	if (*head == '{')
		return "json";
	return g_regex_match_simple("\\A(#.*\\s+)*(TN|SF):", head, G_REGEX_RAW, 0) ? "lcov" : NULL;
}

static Reader reader_of(const char *format)
{
	static const struct {
		const char *format;
		Reader read;
	} readers[] = {
		{"lcov", tia_read_lcov},
		{"go", tia_read_go},
		{"json", tia_read_json},
		{"coveragepy", tia_read_sqlite},
	};
	for (gsize i = 0; i < G_N_ELEMENTS(readers); i++)
		if (g_strcmp0(format, readers[i].format) == 0)
			return readers[i].read;
	return tia_read_xml;
}

static gboolean read_content(TiaReport *report, GError **error)
{
	char head[HEAD_BYTES + 1] = "";
	gsize length = fread(head, 1, HEAD_BYTES, report->in);
	gsize start = g_str_has_prefix(head, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	gsize blank = start + strspn(head + start, " \t\r\n");
	if (blank == length && length < HEAD_BYTES)
		return tia_report_fail(report, error, "the report is empty");
	if (!report->format)
		report->format = recognize(head + start);
	if (!report->format && !memchr(head + blank, '<', MIN(length - blank, 4))) {
		g_autofree char *formats = g_strjoinv(", ", (char **)tia_report_formats);
		report->at = 1;
		return tia_report_fail(report, error,
				       "not a coverage report\nhint: the known formats are %s",
				       formats);
	}
	if (fseek(report->in, (long)start, SEEK_SET) < 0)
		return tia_report_fail(report, error, "%s", g_strerror(errno));
	gboolean ok = reader_of(report->format)(report, error);
	report->at = 0;
	return ok && (!ferror(report->in) || tia_report_fail(report, error, "cannot read it all"));
}

static gboolean settle(TiaReport *report, GError **error)
{
	gboolean has_lines = report->lists_run_only && g_tree_nnodes(report->coverage->files);
	TIA_EACH_NODE (node, report->coverage->files) {
		TiaFileCoverage *file = g_tree_node_value(node);
		tia_file_settle(file);
		has_lines |= file->lines->len > 0;
	}
	return has_lines ||
	       tia_report_fail(report, error, "the report is empty: it lists no line of any file");
}

TiaReport *tia_report_read(const char *path, const char *name, const char *format, GError **error)
{
	g_autoptr(TiaReport) report = g_new(TiaReport, 1);
	*report = (TiaReport){.name = name,
			      .path = path,
			      .format = format,
			      .coverage = tia_coverage_new(),
			      .sources = g_ptr_array_new_with_free_func(g_free)};
	struct stat info;
	if (stat(path, &info) < 0 || (S_ISREG(info.st_mode) && !(report->in = fopen(path, "rb")))) {
		tia_fail(error, "cannot open '%s': %s", name, g_strerror(errno));
		return NULL;
	}
	if (!report->in) {
		tia_fail(error, "cannot read '%s': it is not a regular file", name);
		return NULL;
	}
	report->time = info.st_mtim.tv_sec * G_USEC_PER_SEC + info.st_mtim.tv_nsec / 1000;
	gboolean ok = read_content(report, error);
	(void)fclose(g_steal_pointer(&report->in));
	return ok && settle(report, error) ? g_steal_pointer(&report) : NULL;
}

void tia_report_free(TiaReport *report)
{
	tia_coverage_free(report->coverage);
	g_ptr_array_unref(report->sources);
	g_free(report);
}
