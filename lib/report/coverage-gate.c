/* Patch coverage for a terminal, for a pull request and for GitHub's log. */

#include "report/coverage.h"

#include "base/strings.h"
#include "report/text.h"

#include <string.h>

#define ABSENT "not in the report"
#define OUTDATED "changed since it was measured"

typedef char *(*Quote)(const char *text);

static char *headline(const TiaGate *gate)
{
	if (!gate->lines.total)
		return g_strdup(gate->outdated->len ? "no data" : "nothing to judge");
	g_autofree char *percent = tia_ratio_format(gate->lines);
	GString *text = g_string_new(percent);
	g_string_append_printf(
		text, " (%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " changed line%s)",
		gate->lines.covered, gate->lines.total, tia_plural(gate->lines.total));
	if (gate->threshold >= 0)
		g_string_append_printf(text, ", %s the required %.10g%%",
				       tia_gate_passes(gate) ? "meets" : "below", gate->threshold);
	return g_string_free(text, FALSE);
}

static char *advice(const TiaStretch *stretch, Quote quote)
{
	GString *text = g_string_new(stretch->tests->len ? "extend " : "add a test");
	for (guint i = 0; i < stretch->tests->len; i++) {
		g_autofree char *name = quote(stretch->tests->pdata[i]);
		g_string_append_printf(text, "%s%s", i ? ", " : "", name);
	}
	return g_string_free(text, FALSE);
}

static char *place(const TiaStretch *stretch)
{
	g_autofree char *lines = tia_format_lines(stretch->first, stretch->last);
	return g_strconcat(stretch->path, ":", lines, NULL);
}

static char *as_it_is(const char *text)
{
	return g_strdup(text);
}

static void print_paths(FILE *out, const GPtrArray *paths, const char *title, const char *bullet,
			Quote quote)
{
	if (paths->len)
		fputs(title, out);
	for (guint i = 0; i < paths->len; i++) {
		g_autofree char *path = quote(paths->pdata[i]);
		tia_print_line(out, "%s%s", bullet, path);
	}
}

void tia_print_gate(FILE *out, const TiaGate *gate)
{
	g_autofree char *summary = headline(gate);
	tia_print_styled(out, tia_gate_passes(gate) ? TIA_GOOD : TIA_BAD, "patch coverage: %s",
			 summary);
	tia_print_line(out, "  for %s, by %s", gate->patch->label, gate->source);
	if (gate->uncovered->len)
		fputs("not covered:\n", out);
	for (guint i = 0; i < gate->uncovered->len; i++) {
		const TiaStretch *stretch = &g_array_index(gate->uncovered, TiaStretch, i);
		g_autofree char *where = place(stretch);
		g_autofree char *what = advice(stretch, as_it_is);
		tia_print_line(out, "  %s: %s", where, what);
	}
	print_paths(out, gate->absent, ABSENT ":\n", "  ", as_it_is);
	print_paths(out, gate->outdated, OUTDATED ":\n", "  ", as_it_is);
}

void tia_print_gate_markdown(FILE *out, const TiaGate *gate)
{
	g_autofree char *summary = headline(gate);
	g_autofree char *source = tia_format_code(gate->source);
	fprintf(out, "### Patch coverage: %s\n\n", summary);
	tia_print_line(out, "For `%s`, by %s.", gate->patch->label, source);
	if (gate->files->len)
		fputs("\n| File | Changed lines covered |\n|:--|--:|\n", out);
	for (guint i = 0; i < gate->files->len; i++) {
		const TiaFileShare *file = &g_array_index(gate->files, TiaFileShare, i);
		g_autofree char *cell = tia_format_cell(file->path);
		g_autofree char *share = tia_format_share(file->lines);
		tia_print_line(out, "| %s | %s |", cell, share);
	}
	if (gate->uncovered->len)
		fputs("\nLines that no test ran:\n\n", out);
	for (guint i = 0; i < gate->uncovered->len; i++) {
		const TiaStretch *stretch = &g_array_index(gate->uncovered, TiaStretch, i);
		g_autofree char *where = place(stretch);
		g_autofree char *code = tia_format_code(where);
		g_autofree char *what = advice(stretch, tia_format_code);
		tia_print_line(out, "- %s: %s", code, what);
	}
	print_paths(out, gate->absent, "\nNo data, " ABSENT ":\n\n", "- ", tia_format_code);
	print_paths(out, gate->outdated, "\nNo data, " OUTDATED ":\n\n", "- ", tia_format_code);
}

static char *as_command_text(const char *text, const char *special)
{
	GString *escaped = g_string_new(NULL);
	for (; *text; text++)
		if (strchr(special, *text))
			g_string_append_printf(escaped, "%%%02X", *text);
		else
			g_string_append_c(escaped, *text);
	return g_string_free(escaped, FALSE);
}

static char *as_message(const char *text)
{
	return as_command_text(text, "%\r\n");
}

static char *as_property(const char *text)
{
	return as_command_text(text, "%\r\n:,");
}

static void annotate_paths(FILE *out, const GPtrArray *paths, const char *message)
{
	for (guint i = 0; i < paths->len; i++) {
		g_autofree char *path = as_property(paths->pdata[i]);
		tia_print_line(out, "::notice file=%s,title=No coverage data::%s", path, message);
	}
}

void tia_print_gate_github(FILE *out, const TiaGate *gate)
{
	g_autofree char *plain = headline(gate);
	g_autofree char *summary = as_message(plain);
	fprintf(out, "::%s title=Patch coverage::%s\n", tia_gate_passes(gate) ? "notice" : "error",
		summary);
	for (guint i = 0; i < gate->uncovered->len; i++) {
		const TiaStretch *stretch = &g_array_index(gate->uncovered, TiaStretch, i);
		g_autofree char *path = as_property(stretch->path);
		g_autofree char *what = advice(stretch, as_message);
		tia_print_line(out, "::warning file=%s,line=%u,endLine=%u,title=Not covered::%s",
			       path, stretch->first, stretch->last, what);
	}
	annotate_paths(out, gate->absent, ABSENT);
	annotate_paths(out, gate->outdated, OUTDATED);
}
