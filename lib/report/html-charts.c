#include "report/html.h"

#include "base/path.h"
#include "base/strings.h"
#include "coverage/notes.h"
#include "report/coverage.h"

#include <math.h>
#include <string.h>

enum {
	WIDTH = 880,
	HEIGHT = 320,
	LEFT = 60,
	RIGHT = WIDTH - 40,
	TOP = 20,
	BOTTOM = HEIGHT - 48,
	STEPS = 4,
	TICKS = 6,
	LABELS = 6,
	LABEL_HEIGHT = 14,
	LETTER_WIDTH = 7,
};

/* The percentages at the ends of the vertical axis. */
typedef struct {
	double low;
	double high;
} Scale;

static int height_of(Scale scale, double percent)
{
	return BOTTOM -
	       (int)round((percent - scale.low) / (scale.high - scale.low) * (BOTTOM - TOP));
}

static void begin_chart(GString *out, Scale scale, const char *description, const char *across)
{
	tia_html(out, "<div class='wide'><svg viewBox='0 0 %d %d' role='img' aria-label='%s'>",
		 WIDTH, HEIGHT, description);
	for (int step = 0; step <= STEPS; step++) {
		double percent = scale.low + (scale.high - scale.low) * step / STEPS;
		int y = height_of(scale, percent);
		tia_html(out,
			 "<path class='grid' d='M%d %dH%d'/><text x='%d' y='%d' "
			 "text-anchor='end'>%g%%</text>",
			 LEFT, y, RIGHT, LEFT - 14, y + 4, percent);
	}
	tia_html(out, "<text x='%d' y='%d' text-anchor='middle'>%s</text>", (LEFT + RIGHT) / 2,
		 HEIGHT - 6, across);
}

static void add_tick(GString *out, int x, const char *label)
{
	tia_html(out, "<text x='%d' y='%d' text-anchor='middle'>%s</text>", x, BOTTOM + 22, label);
}

static TiaRatio trend_ratio(const GArray *trend, guint index, gboolean is_lines)
{
	const TiaCoverageTotals *totals = &g_array_index(trend, TiaTrendPoint, index).totals;
	return is_lines ? totals->lines : totals->branches;
}

static int trend_x(const GArray *trend, guint index)
{
	return trend->len > 1 ? LEFT + (int)(index * (RIGHT - LEFT) / (trend->len - 1))
			      : (LEFT + RIGHT) / 2;
}

/* Coverage moves by a point or two, which an axis from 0 to 100 would hide. */
static Scale trend_scale(const GArray *trend)
{
	Scale scale = {100, 0};
	for (guint i = 0; i < 2 * trend->len; i++) {
		TiaRatio ratio = trend_ratio(trend, i / 2, i % 2 == 0);
		if (ratio.total)
			scale = (Scale){MIN(scale.low, tia_ratio_percent(ratio)),
					MAX(scale.high, tia_ratio_percent(ratio))};
	}
	static const double steps[] = {0.5, 1, 2, 5, 10, 20};
	for (gsize i = 0; scale.low <= scale.high && i < G_N_ELEMENTS(steps); i++) {
		double low = MIN(floor(scale.low / steps[i]) * steps[i], 100 - STEPS * steps[i]);
		if (low + STEPS * steps[i] >= scale.high)
			return (Scale){low, low + STEPS * steps[i]};
	}
	return (Scale){0, 100};
}

static void add_series(GString *out, const GArray *trend, Scale scale, gboolean is_lines)
{
	const char *name = is_lines ? "lines" : "branches";
	g_autoptr(GString) path = g_string_new(NULL);
	g_autoptr(GString) dots = g_string_new(NULL);
	for (guint i = 0; i < trend->len; i++) {
		const TiaTrendPoint *point = &g_array_index(trend, TiaTrendPoint, i);
		TiaRatio ratio = trend_ratio(trend, i, is_lines);
		if (!ratio.total)
			continue;
		int x = trend_x(trend, i);
		int y = height_of(scale, tia_ratio_percent(ratio));
		g_autofree char *share = tia_format_share(ratio);
		g_autofree char *day = tia_format_day(point->time);
		g_string_append_printf(path, "%c%d %d", path->len ? 'L' : 'M', x, y);
		tia_html(dots,
			 "<circle cx='%d' cy='%d' r='4'><title>%.7s, %s: %s %s%s</title></circle>",
			 x, y, point->commit, day, name, share,
			 point->has_edits ? ", with uncommitted changes" : "");
	}
	g_string_append_printf(out, "<g class='%s'><path d='%s'/>%s</g>", name, path->str,
			       dots->str);
}

void tia_html_trend_chart(GString *out, const GArray *trend)
{
	Scale scale = trend_scale(trend);
	begin_chart(out, scale, "Line and branch coverage by commit",
		    "measured commits, oldest first");
	guint stride = (trend->len + TICKS - 1) / TICKS;
	for (guint i = (trend->len - 1) % stride; i < trend->len; i += stride) {
		g_autofree char *label =
			g_strndup(g_array_index(trend, TiaTrendPoint, i).commit, 7);
		add_tick(out, trend_x(trend, i), label);
	}
	add_series(out, trend, scale, FALSE);
	add_series(out, trend, scale, TRUE);
	tia_html(out, "</svg></div><p class='key'><b class='lines'>●</b> lines "
		      "<b class='branches'>●</b> branches</p>");
}

static const char *spot_class(const TiaSpot *spot)
{
	if (spot->risk != TIA_RISK_NONE)
		return "hot";
	return spot->is_gap ? "gap" : "lines";
}

typedef struct {
	int left;
	int right;
	int y;
} Label;

/* Leaves out a name that would run into one already placed. */
static void add_label(GString *out, GArray *placed, const char *name, int x, int y)
{
	int half = MIN((int)strlen(name) * LETTER_WIDTH, WIDTH) / 2;
	int middle = CLAMP(x, half, WIDTH - half);
	Label label = {middle - half, middle + half, y};
	for (guint i = 0; i < placed->len; i++) {
		const Label *other = &g_array_index(placed, Label, i);
		if (ABS(other->y - y) < LABEL_HEIGHT && other->left < label.right &&
		    label.left < other->right)
			return;
	}
	g_array_append_val(placed, label);
	tia_html(out, "<text class='name' x='%d' y='%d' text-anchor='middle'>%s</text>", middle, y,
		 name);
}

void tia_html_churn_chart(GString *out, const TiaHotspots *hotspots)
{
	guint most = 1;
	for (guint i = 0; i < hotspots->spots->len; i++)
		if (tia_hotspots_at(hotspots, i)->lines.total)
			most = MAX(most, tia_hotspots_at(hotspots, i)->commits);
	guint stride = (most + TICKS - 1) / TICKS;
	guint end = (most + stride - 1) / stride * stride;
	const Scale scale = {0, 100};
	g_autofree char *across = g_strdup_printf("commits in the last %u days", hotspots->days);
	begin_chart(out, scale, "Line coverage against recent commits, by file", across);
	for (guint commits = 0; commits <= end; commits += stride) {
		g_autofree char *label = g_strdup_printf("%u", commits);
		add_tick(out, LEFT + (int)(commits * (RIGHT - LEFT) / end), label);
	}

	g_autoptr(GArray) placed = g_array_new(FALSE, FALSE, sizeof(Label));
	g_autoptr(GString) labels = g_string_new(NULL);
	for (guint i = 0; i < hotspots->spots->len; i++) {
		const TiaSpot *spot = tia_hotspots_at(hotspots, i);
		if (!spot->lines.total)
			continue;
		int x = LEFT + (int)(spot->commits * (RIGHT - LEFT) / end);
		int y = height_of(scale, tia_ratio_percent(spot->lines));
		int radius = 4 + (int)MIN(sqrt(spot->dependents) * 1.5, 8);
		g_autofree char *share = tia_format_share(spot->lines);
		tia_html(out,
			 "<circle class='file %s' cx='%d' cy='%d' r='%d'><title>%s: lines %s, "
			 "%u commit%s, %u dependent%s</title></circle>",
			 spot_class(spot), x, y, radius, spot->path, share, spot->commits,
			 tia_plural(spot->commits), spot->dependents, tia_plural(spot->dependents));
		if (i < LABELS && spot->score > 0)
			add_label(labels, placed, tia_path_name(spot->path), x,
				  y > (TOP + BOTTOM) / 2 ? y - radius - 4 : y + radius + 12);
	}
	g_string_append(out, labels->str);
	tia_html(out, "</svg></div><p class='key'><b class='hot'>●</b> untested hotspot "
		      "<b class='gap'>●</b> coverage gap <b class='lines'>●</b> other file. "
		      "Larger ones have more dependents.</p>");
}
