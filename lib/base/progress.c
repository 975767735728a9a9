#include "base/progress.h"

static TiaProgressFunc progress_handler;

void tia_set_progress_handler(TiaProgressFunc handler)
{
	progress_handler = handler;
}

void tia_progress(const char *title, guint done, guint total)
{
	if (progress_handler)
		progress_handler(title, done, total);
}

gboolean tia_progress_is_wanted(void)
{
	return progress_handler != NULL;
}
