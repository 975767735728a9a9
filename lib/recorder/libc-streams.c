/* The C library's functions by which a test can tell whether pytest captures its streams. */

#include "recorder/callers.h"
#include "recorder/intercept.h"
#include "recorder/run.h"
#include "recorder/sightings.h"

#include <stdarg.h>
#include <unistd.h>

/* The test that has started a child depends on the streams already. */
static void use(int file)
{
	if (file < STDIN_FILENO || file > STDERR_FILENO || tia_self.role != TIA_ROLE_PYTEST)
		return;
	TIA_INTERCEPT () {
		TiaCaller caller = tia_caller(0);
		if (caller.owner != TIA_BY_TOOL)
			tia_see("options", "capture",
				caller.marks & TIA_MARK_IMPORTING ? TIA_REACH_SESSION
								  : TIA_REACH_OWN);
	}
}

TIA_INTERPOSE(int, isatty, int file)
{
	use(file);
	return TIA_REAL(isatty)(file);
}

TIA_INTERPOSE(int, tcgetattr, int file, void *settings)
{
	use(file);
	return TIA_REAL(tcgetattr)(file, settings);
}

TIA_INTERPOSE(ssize_t, read, int file, void *buffer, size_t size)
{
	use(file);
	return TIA_REAL(read)(file, buffer, size);
}

TIA_INTERPOSE(int, ioctl, int file, unsigned long request, ...)
{
	va_list rest;
	va_start(rest, request);
	void *argument = va_arg(rest, void *);
	va_end(rest);
	use(file);
	return TIA_REAL(ioctl)(file, request, argument);
}
