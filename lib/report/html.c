#include "report/html.h"

#include "base/strings.h"
#include "report/coverage.h"
#include "report/text.h"
#include "store/history.h"

#define ROWS_SHOWN 15

static const char style[] =
	":root{color-scheme:light dark;--ink:#1c2128;--soft:#59636e;--rule:#d8dee4;--paper:#fff;"
	"--card:#f6f8fa;--blue:#0969da;--teal:#1a7f64;--red:#cf222e;--amber:#9a6700}"
	"@media(prefers-color-scheme:dark){:root{--ink:#e6edf3;--soft:#9198a1;--rule:#30363d;"
	"--paper:#0d1117;--card:#161b22;--blue:#58a6ff;--teal:#3fb99a;--red:#ff7b72;--amber:#"
	"d29922}}"
	"body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
	"max-width:920px;margin:0 auto;padding:24px 20px 48px}"
	"h1{font-size:26px;margin:0}h3{font-size:15px;margin:24px 0 4px}"
	"h2{font-size:19px;margin:36px 0 10px;padding-top:16px;border-top:1px solid var(--rule)}"
	"h1,code,summary,p{overflow-wrap:anywhere}code{font:13px ui-monospace,monospace}"
	"p{margin:6px 0}.soft,.key,th{color:var(--soft)}.key{font-size:13px}.key b{margin-left:8px}"
	".tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(150px,1fr));gap:12px;"
	"margin-top:20px}.tiles div{background:var(--card);border-radius:8px;padding:12px 16px;"
	"color:var(--soft)}.tiles b{display:block;font-size:24px;color:var(--ink)}"
	".wide{overflow-x:auto}svg{width:100%;min-width:620px}"
	"table{border-collapse:collapse;width:100%;min-width:520px;margin-top:8px}"
	"th{font-weight:500;font-size:13px}td,th{text-align:left;vertical-align:top;"
	"padding:5px 8px;border-bottom:1px solid var(--rule)}"
	".n{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}"
	"summary{cursor:pointer;padding:3px 0}ul{margin:4px 0 8px}"
	"text{font-size:12px;fill:var(--soft)}text.name{fill:var(--ink)}.grid{stroke:var(--rule)}"
	"g path{fill:none;stroke:currentColor;stroke-width:2}circle{fill:currentColor}"
	".file{fill-opacity:.55;stroke:currentColor}.lines{color:var(--blue)}"
	".branches{color:var(--teal)}.hot{color:var(--red)}.gap{color:var(--amber)}";

void tia_html(GString *out, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_autofree char *markup = g_markup_vprintf_escaped(format, values);
	va_end(values);
	g_autofree char *valid = g_utf8_make_valid(markup, -1);
	g_string_append(out, valid);
}

static void add_tile(GString *out, const char *name, char *value)
{
	tia_html(out, "<div>%s<b>%s</b></div>", name, value);
	g_free(value);
}

static void add_tiles(GString *out, const TiaPage *page)
{
	const TiaReview *review = page->review;
	TiaTotals totals = tia_plan_totals(review->plan);
	guint untested = 0;
	for (guint i = 0; i < page->hotspots->spots->len; i++)
		untested += tia_hotspots_at(page->hotspots, i)->risk != TIA_RISK_NONE;
	tia_html(out, "<div class='tiles'>");
	add_tile(out, review->plan->is_inferred ? "Test files to run" : "Tests to run",
		 review->plan->run_all
			 ? g_strdup("all")
			 : g_strdup_printf("%u of %u", totals.selected, totals.known));
	add_tile(out, "Patch coverage",
		 tia_ratio_format(review->gate ? review->gate->lines : (TiaRatio){0}));
	add_tile(out, "Line coverage",
		 tia_ratio_format(review->coverage ? tia_coverage_totals(review->coverage).lines
						   : (TiaRatio){0}));
	add_tile(out, "Untested hotspots", g_strdup_printf("%u", untested));
	if (page->history->len)
		add_tile(out, "Time saved, less planning and recording",
			 tia_format_seconds(page->saved_seconds));
	tia_html(out, "</div>");
}

static void add_list(GString *out, const char *title, const GPtrArray *items)
{
	if (!items->len)
		return;
	if (title)
		tia_html(out, "<h3>%s</h3>", title);
	tia_html(out, "<ul>");
	for (guint i = 0; i < items->len; i++)
		tia_html(out, "<li><code>%s</code></li>", (char *)items->pdata[i]);
	tia_html(out, "</ul>");
}

static void add_findings(GString *out, const char *title, const char *column,
			 const GArray *findings)
{
	if (!findings->len)
		return;
	tia_html(out, "<h3>%s</h3><div class='wide'><table><tr><th>Lines</th><th>%s</th></tr>",
		 title, column);
	for (guint i = 0; i < findings->len; i++) {
		const TiaFinding *finding = &g_array_index(findings, TiaFinding, i);
		g_autofree char *lines = tia_format_lines(finding->first, finding->last);
		tia_html(out, "<tr><td><code>%s:%s</code></td><td>%s", finding->path, lines,
			 finding->tests->len ? "" : "no test is near");
		for (guint j = 0; j < finding->tests->len; j++)
			tia_html(out, "<code>%s</code><br>", (char *)finding->tests->pdata[j]);
		tia_html(out, "</td></tr>");
	}
	tia_html(out, "</table></div>");
}

static void add_plan(GString *out, const TiaPlan *plan)
{
	g_autoptr(GArray) reasons = tia_reasons_of(plan);
	TiaTotals totals = tia_plan_totals(plan);
	g_autofree char *why_all = plan->run_all ? tia_cause_summary(plan->run_all) : NULL;
	g_autofree char *selected = tia_format_seconds(totals.selected_seconds);
	g_autofree char *known = tia_format_seconds(totals.known_seconds);
	if (why_all)
		tia_html(out, "<p>All tests have to run: %s.</p>", why_all);
	else if (!reasons->len)
		tia_html(out, "<p>No test has to run.</p>");
	else if (totals.known_seconds > 0)
		tia_html(out,
			 "<p>These tests take about %s of the suite’s %s, without planning and "
			 "recording.</p>",
			 selected, known);
	for (guint i = 0; i < reasons->len; i++) {
		const TiaReason *reason = &g_array_index(reasons, TiaReason, i);
		tia_html(out, "<details><summary><b>%u</b> for %s</summary>", reason->tests->len,
			 reason->reason);
		add_list(out, NULL, reason->tests);
		tia_html(out, "</details>");
	}
	for (guint i = 0; i < plan->caveats->len; i++)
		tia_html(out, "<p class='soft'>Caveat: %s.</p>", (char *)plan->caveats->pdata[i]);
}

static void add_impact(GString *out, const TiaReview *review)
{
	guint changed = g_tree_nnodes(review->patch->edits);
	const char *source = review->plan->source;
	tia_html(out,
		 "<section id='impact'><h2>Impact of the change</h2>"
		 "<p class='soft'>%u changed file%s. Basis: %s%s%s.</p>",
		 changed, tia_plural(changed), review->basis, source ? ", " : "",
		 source ? source : "");
	add_plan(out, review->plan);
	add_findings(out, "Untested changes", "Tests to extend", review->untested);
	add_findings(out, "Covered changes whose tests have not changed", "Test files",
		     review->untouched);
	add_list(out, "Changes with no data", review->unknown);
	add_list(out, "Test files that probably need an update", review->to_update);
	tia_html(out, "</section>");
}

static void add_trend(GString *out, const GArray *trend)
{
	tia_html(out, "<section id='trend'><h2>Coverage trend</h2>");
	if (trend->len)
		tia_html_trend_chart(out, trend);
	else
		tia_html(out,
			 "<p>No data. Each <code>git tia coverage add</code> adds a point.</p>");
	tia_html(out, "</section>");
}

static void add_spot(GString *out, const TiaSpot *spot)
{
	g_autofree char *percent = tia_ratio_format(spot->lines);
	gboolean is_hot = spot->risk != TIA_RISK_NONE;
	const char *gap = spot->is_gap ? "gap" : "";
	tia_html(out,
		 "<tr><td><code>%s</code></td><td class='%s'>%s%s</td><td class='n'>%s</td>"
		 "<td class='n'>%u</td><td class='n'>%u</td><td class='n'>%.1f</td></tr>",
		 spot->path, is_hot ? "hot" : gap, is_hot ? tia_risk_name(spot->risk) : gap,
		 spot->is_unreached ? ", no test reaches it" : "", percent, spot->commits,
		 spot->dependents, spot->score);
}

static void add_churn(GString *out, const TiaHotspots *hotspots)
{
	tia_html(out, "<section id='churn'><h2>Churn against coverage</h2>");
	if (hotspots->source)
		tia_html_churn_chart(out, hotspots);
	else
		tia_html(out, "<p>No data on coverage. Add a report with <code>git tia coverage "
			      "add</code>.</p>");
	g_autoptr(GString) rows = g_string_new(NULL);
	for (guint i = 0; i < hotspots->spots->len; i++) {
		const TiaSpot *spot = tia_hotspots_at(hotspots, i);
		if (spot->score > 0 && (i < ROWS_SHOWN || spot->risk != TIA_RISK_NONE))
			add_spot(rows, spot);
	}
	if (rows->len)
		g_string_append_printf(
			out,
			"<h3>Where tests would help most</h3><div "
			"class='wide'><table><tr><th>File</th>"
			"<th>Finding</th><th class='n'>Lines</th><th class='n'>Commits</th>"
			"<th class='n'>Dependents</th><th "
			"class='n'>Score</th></tr>%s</table></div>",
			rows->str);
	tia_html(out, "</section>");
}

static void add_audit(GString *out, const TiaPastRun *run)
{
	g_autofree char *day = tia_format_day(run->time);
	g_autofree char *selected = tia_format_seconds(run->spent_seconds);
	g_autofree char *known = tia_format_seconds(run->known_seconds);
	tia_html(out,
		 "<tr><td>%s</td><td><code>%.7s</code></td><td class='n'>%u of %u</td>"
		 "<td class='n'>%s of %s</td><td class='n %s'>%u</td></tr>",
		 day, run->head, run->selected, run->known, selected, known,
		 run->escaped ? "hot" : "", run->escaped);
}

static void add_audits(GString *out, const GArray *history)
{
	guint audits = 0;
	guint escaped = 0;
	g_autoptr(GString) rows = g_string_new(NULL);
	for (guint i = history->len; i-- > 0;) {
		const TiaPastRun *run = &g_array_index(history, TiaPastRun, i);
		if (run->is_audit && (audits++ < ROWS_SHOWN || run->escaped))
			add_audit(rows, run);
		escaped += run->escaped;
	}
	tia_html(out, "<section id='audits'><h2>Audit history</h2>");
	if (audits)
		g_string_append_printf(
			out,
			"<p>In %u audit%s on this machine, selection would have missed %u "
			"failure%s.</p>"
			"<div class='wide'><table><tr><th>Date</th><th>Commit</th><th "
			"class='n'>Selected</th>"
			"<th class='n'>Time</th><th class='n'>Missed "
			"failures</th></tr>%s</table></div>",
			audits, tia_plural(audits), escaped, tia_plural(escaped), rows->str);
	else
		tia_html(out,
			 "<p>No data. <code>git tia audit</code> runs every test, and notes what "
			 "selection would have missed.</p>");
	tia_html(out, "</section>");
}

GString *tia_html_page(const TiaPage *page)
{
	GString *out =
		g_string_new("<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>"
			     "<meta name='viewport' content='width=device-width,initial-scale=1'>"
			     "<meta http-equiv='Content-Security-Policy' "
			     "content=\"default-src 'none'; style-src 'unsafe-inline'\">");
	/* The name of the directory is not in the commit, and the page is for others. */
	const char *commit = page->review->patch->to;
	tia_html(out, "<title>Tests of %.7s</title>", commit);
	g_string_append_printf(out, "<style>%s</style></head>\n<body>", style);
	const TiaGate *gate = page->review->gate;
	tia_html(out, "<h1>Tests of %.7s</h1><p class='soft'><code>%s</code>%s%s</p>", commit,
		 page->review->patch->label, gate ? " · " : "", gate ? gate->source : "");
	add_tiles(out, page);
	add_impact(out, page->review);
	add_trend(out, page->trend);
	add_churn(out, page->hotspots);
	add_audits(out, page->history);
	return g_string_append(out, "</body></html>\n");
}
