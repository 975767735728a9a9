#include "messages.h"

#include "base/error.h"
#include "base/progress.h"
#include "git/colour.h"
#include "report/text.h"

#define DEFAULT_DELAY_SECONDS 1
#define REDRAW_MICROS 100000

static gint64 next_drawing; /* 0 while no work is under way */
static gboolean is_drawn;

static void erase_progress(void)
{
	if (is_drawn)
		fputs("\r\033[K", stderr);
	is_drawn = FALSE;
}

static void draw_progress(const char *title, guint done, guint total)
{
	if (done >= total) {
		erase_progress();
		next_drawing = 0;
		return;
	}
	gint64 now = g_get_monotonic_time();
	if (!next_drawing) {
		const char *delay = g_getenv("GIT_PROGRESS_DELAY");
		next_drawing =
			now + G_USEC_PER_SEC * (delay ? (guint16)g_ascii_strtoull(delay, NULL, 10)
						      : (gint64)DEFAULT_DELAY_SECONDS);
	}
	if (now < next_drawing)
		return;
	fprintf(stderr, "\rtia: %s: %3.0f%% (%u/%u)", title, 100.0 * done / total, done, total);
	is_drawn = TRUE;
	next_drawing = now + REDRAW_MICROS;
}

static void print_message(TiaStyle style, const char *prefix, const char *message)
{
	g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
	fflush(stdout);
	erase_progress();
	for (char **line = lines; *line; line++)
		tia_print_styled(stderr,
				 g_str_has_prefix(*line, "hint: ") ? TIA_HINT
				 : line == lines		   ? style
								   : TIA_PLAIN,
				 "%s%s", line == lines ? prefix : "", *line);
}

static void print_notice(const char *message)
{
	print_message(TIA_PLAIN, "tia: ", message);
}

void print_error(const char *prefix, const char *message)
{
	print_message(TIA_BAD, prefix, message);
}

void show_messages(void)
{
	tia_set_notice_handler(print_notice);
	if (tia_is_terminal(stderr))
		tia_set_progress_handler(draw_progress);
}
