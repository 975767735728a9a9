#ifndef TIA_BASE_TIME_H
#define TIA_BASE_TIME_H

#include <glib.h>
#include <time.h>

/* A time of a file, in the unit of g_get_real_time(). */
static inline gint64 tia_micros(struct timespec time)
{
	return (gint64)time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

#endif
