#ifndef TIA_BASE_ERROR_H
#define TIA_BASE_ERROR_H

#include <glib.h>

#define TIA_ERROR (tia_error_quark())

typedef enum {
	TIA_ERROR_FAILED,
	TIA_ERROR_USAGE,
	TIA_ERROR_DAMAGED, /* stored data does not decode */
	TIA_ERROR_NEWER,   /* stored data comes from a later release */
} TiaErrorCode;

GQuark tia_error_quark(void);

/* Sets a TIA_ERROR_FAILED and returns FALSE. A message may end in lines that start "hint: ". */
gboolean tia_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Where the library sends what a user should know but that stops nothing. */
typedef void (*TiaNoticeFunc)(const char *message);
void tia_set_notice_handler(TiaNoticeFunc handler);
void tia_notice(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
