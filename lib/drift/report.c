#include "drift/report.h"

#include "base/strings.h"
#include "drift/recording.h"
#include "report/text.h"

#include <string.h>

#define EXCERPT_LENGTH 140
#define EXCERPT_LEAD 50

static guint number_in(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

/* A part of a long text that has the character at `focus` in it. */
static char *excerpt(const char *text, glong focus)
{
	glong length = g_utf8_strlen(text, -1);
	glong start = focus > EXCERPT_LENGTH - EXCERPT_LEAD ? focus - EXCERPT_LEAD : 0;
	glong end = MIN(length, start + EXCERPT_LENGTH);
	g_autofree char *middle = g_utf8_substring(text, start, end);
	return g_strconcat(start ? "..." : "", middle, end < length ? "..." : "", NULL);
}

static void print_part(FILE *out, const json_t *part)
{
	const char *name = tia_drift_text(part, "part");
	const char *before = tia_drift_text(part, "before");
	const char *after = tia_drift_text(part, "after");
	gsize common = 0;
	while (before[common] && before[common] == after[common])
		common++;
	glong focus = g_utf8_strlen(before, (gssize)common);
	g_autofree char *old = *before ? excerpt(before, focus) : g_strdup("none");
	g_autofree char *new = *after ? excerpt(after, focus) : g_strdup("none");
	g_autofree char *label = g_str_equal(name, "result") ? NULL : g_strconcat(name, ": ", NULL);
	tia_print_styled(out, TIA_BAD, "    before: %s%s", label ? label : "", old);
	tia_print_styled(out, TIA_GOOD, "    after:  %s%s", label ? label : "", new);
}

static void print_difference(FILE *out, const json_t *entry)
{
	guint different = number_in(entry, "different");
	guint compared = number_in(entry, "compared");
	fputc('\n', out);
	tia_print_styled(out, TIA_HEADLINE, "%s: %s: %u of %u input%s differ%s",
			 tia_drift_text(entry, "path"), tia_drift_text(entry, "function"),
			 different, compared, tia_plural(compared), different == 1 ? "s" : "");
	g_autofree char *input = excerpt(tia_drift_text(entry, "input"), 0);
	tia_print_line(out, "    input:  (%s)", input);
	const json_t *parts = json_object_get(entry, "outcome");
	for (gsize i = 0; i < json_array_size(parts); i++)
		print_part(out, json_array_get(parts, i));
}

static char *about_removed(const json_t *entry)
{
	return g_strdup(json_is_true(json_object_get(entry, "is_difference"))
				? " (public, and called by the suite)"
				: "");
}

static char *about_signature(const json_t *entry)
{
	const char *before = tia_drift_text(entry, "before");
	const char *after = tia_drift_text(entry, "after");
	return *before && *after ? g_strconcat(before, " -> ", after, NULL) : g_strdup("");
}

static char *about_uncovered(const json_t *entry)
{
	guint count = number_in(entry, "inputs_of_callers");
	const char *reason = tia_drift_text(entry, "reason");
	return count ? g_strdup_printf(" (%s; its callers ran it for %u input%s)", reason, count,
				       tia_plural(count))
		     : g_strdup_printf(" (%s)", reason);
}

static char *about_quarantined(const json_t *entry)
{
	guint count = number_in(entry, "inputs");
	return g_strdup_printf(" (%u input%s)", count, tia_plural(count));
}

static void print_list(FILE *out, const char *heading, const json_t *entries,
		       char *(*about)(const json_t *entry))
{
	if (json_array_size(entries))
		fprintf(out, "\n%s:\n", heading);
	for (gsize i = 0; i < json_array_size(entries); i++) {
		const json_t *entry = json_array_get(entries, i);
		g_autofree char *details = about(entry);
		tia_print_line(out, "    %s: %s%s", tia_drift_text(entry, "path"),
			       tia_drift_text(entry, "function"), details);
	}
}

static void print_summary(FILE *out, const json_t *report)
{
	const json_t *inputs = json_object_get(report, "inputs");
	guint different = number_in(inputs, "different");
	guint compared = different + number_in(inputs, "same");
	gsize functions = json_array_size(json_object_get(report, "differences"));
	if (different)
		fprintf(out, "drift in %zu function%s: %u of %u compared input%s differ%s",
			functions, tia_plural(functions), different, compared, tia_plural(compared),
			different == 1 ? "s" : "");
	else if (json_is_true(json_object_get(report, "drift")))
		fprintf(out, "drift: code that the suite uses is gone; %u input%s compared",
			compared, tia_plural(compared));
	else if (compared || number_in(inputs, "quarantined") || number_in(inputs, "not_compared"))
		fprintf(out, "no drift in %u compared input%s", compared, tia_plural(compared));
	else
		fputs("no drift: no recorded input reaches a change", out);
	fprintf(out, " (%u recorded", number_in(inputs, "recorded"));
	if (number_in(inputs, "quarantined"))
		fprintf(out, ", %u quarantined", number_in(inputs, "quarantined"));
	if (number_in(inputs, "not_compared"))
		fprintf(out, ", %u could not be compared", number_in(inputs, "not_compared"));
	fputs(")\n", out);
}

void tia_drift_report_text(FILE *out, const json_t *report)
{
	print_summary(out, report);
	json_t *broken = json_object_get(report, "broken_imports");
	const char *module;
	json_t *problem;
	if (json_object_size(broken))
		fputs("\nno longer importable:\n", out);
	json_object_foreach (broken, module, problem)
		tia_print_line(out, "    %s %s", module, json_string_value(problem));
	const json_t *differences = json_object_get(report, "differences");
	for (gsize i = 0; i < json_array_size(differences); i++)
		print_difference(out, json_array_get(differences, i));
	print_list(out, "removed", json_object_get(report, "removed"), about_removed);
	print_list(out, "changed signatures", json_object_get(report, "signatures"),
		   about_signature);
	print_list(out, "changed, and not covered", json_object_get(report, "not_covered"),
		   about_uncovered);
	print_list(out, "quarantined, for disagreeing with themselves",
		   json_object_get(report, "quarantined"), about_quarantined);
}
