#include "base/lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

int tia_lock(const char *path, gboolean waits)
{
	int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	if (file < 0 || flock(file, LOCK_EX | (waits ? 0 : LOCK_NB)) == 0)
		return file;
	close(file);
	return -1;
}

gboolean tia_lock_is_held(const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return FALSE;
	gboolean is_held = flock(file, LOCK_SH | LOCK_NB) < 0;
	close(file);
	return is_held;
}
