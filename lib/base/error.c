#include "base/error.h"

G_DEFINE_QUARK(tia, tia_error)

static TiaNoticeFunc notice_handler;

gboolean tia_fail(GError **error, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_propagate_error(error, g_error_new_valist(TIA_ERROR, TIA_ERROR_FAILED, format, args));
	va_end(args);
	return FALSE;
}

void tia_set_notice_handler(TiaNoticeFunc handler)
{
	notice_handler = handler;
}

void tia_notice(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_autofree char *message = g_strdup_vprintf(format, args);
	va_end(args);
	if (notice_handler)
		notice_handler(message);
}
