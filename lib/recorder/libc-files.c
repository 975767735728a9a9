/* The C library's functions that take a path. Within that library, they do not call each other. */

#include "recorder/attach.h"
#include "recorder/files.h"
#include "recorder/intercept.h"
#include "recorder/loaded.h"
#include "recorder/run.h"
#include "recorder/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST(...) __VA_ARGS__

/* Defines a function that uses `path`, which is relative to `folder`. */
#define USES(use, folder, type, name, parameters, arguments)                                       \
	TIA_INTERPOSE(type, name, LIST parameters)                                                 \
	{                                                                                          \
		TIA_INTERCEPT ()                                                                   \
			tia_file_use(use, folder, path);                                           \
		return TIA_REAL(name)(LIST arguments);                                             \
	}

#define STAT(name)                                                                                 \
	USES(TIA_USE_MEASURE, AT_FDCWD, int, name, (const char *path, void *info), (path, info))
STAT(stat)
STAT(stat64)
STAT(lstat)
STAT(lstat64)

#define STAT_AT(name)                                                                              \
	USES(TIA_USE_MEASURE, at, int, name, (int at, const char *path, void *info, int flags),    \
	     (at, path, info, flags))
STAT_AT(fstatat)
STAT_AT(fstatat64)

USES(TIA_USE_MEASURE, at, int, statx,
     (int at, const char *path, int flags, unsigned mask, void *info),
     (at, path, flags, mask, info))

/* Programs that were built against a C library before 2.33 call these. */
#define OLD_STAT(name)                                                                             \
	USES(TIA_USE_MEASURE, AT_FDCWD, int, name, (int version, const char *path, void *info),    \
	     (version, path, info))
OLD_STAT(__xstat)
OLD_STAT(__xstat64)
OLD_STAT(__lxstat)
OLD_STAT(__lxstat64)

#define OLD_STAT_AT(name)                                                                          \
	USES(TIA_USE_MEASURE, at, int, name,                                                       \
	     (int version, int at, const char *path, void *info, int flags),                       \
	     (version, at, path, info, flags))
OLD_STAT_AT(__fxstatat)
OLD_STAT_AT(__fxstatat64)

#define USE_OF_ACCESS (mode == F_OK ? TIA_USE_PROBE : TIA_USE_MEASURE)
#define ACCESS(name)                                                                               \
	USES(USE_OF_ACCESS, AT_FDCWD, int, name, (const char *path, int mode), (path, mode))
ACCESS(access)
ACCESS(eaccess)
ACCESS(euidaccess)
USES(USE_OF_ACCESS, at, int, faccessat, (int at, const char *path, int mode, int flags),
     (at, path, mode, flags))

/* A probe of a link tells where it leads. */
USES(TIA_USE_MEASURE, AT_FDCWD, ssize_t, readlink, (const char *path, char *to, size_t size),
     (path, to, size))
USES(TIA_USE_MEASURE, at, ssize_t, readlinkat, (int at, const char *path, char *to, size_t size),
     (at, path, to, size))
USES(TIA_USE_MEASURE, AT_FDCWD, ssize_t, __readlink_chk,
     (const char *path, char *to, size_t size, size_t room), (path, to, size, room))
USES(TIA_USE_MEASURE, at, ssize_t, __readlinkat_chk,
     (int at, const char *path, char *to, size_t size, size_t room), (at, path, to, size, room))
USES(TIA_USE_PROBE, AT_FDCWD, char *, realpath, (const char *path, char *to), (path, to))
USES(TIA_USE_PROBE, AT_FDCWD, char *, __realpath_chk, (const char *path, char *to, size_t room),
     (path, to, room))
USES(TIA_USE_PROBE, AT_FDCWD, char *, canonicalize_file_name, (const char *path), (path))
USES(TIA_USE_PROBE, AT_FDCWD, int, chdir, (const char *path), (path))
USES(TIA_USE_PROBE, AT_FDCWD, int, posix_spawn_file_actions_addchdir_np,
     (void *actions, const char *path), (actions, path))

USES(TIA_USE_LIST, AT_FDCWD, DIR *, opendir, (const char *path), (path))
#define SCAN(name)                                                                                 \
	USES(TIA_USE_LIST, AT_FDCWD, int, name,                                                    \
	     (const char *path, void *names, void *filter, void *order),                           \
	     (path, names, filter, order))
SCAN(scandir)
SCAN(scandir64)
#define SCAN_AT(name)                                                                              \
	USES(TIA_USE_LIST, at, int, name,                                                          \
	     (int at, const char *path, void *names, void *filter, void *order),                   \
	     (at, path, names, filter, order))
SCAN_AT(scandirat)
SCAN_AT(scandirat64)

TIA_INTERPOSE(DIR *, fdopendir, int folder)
{
	TIA_INTERCEPT ()
		tia_file_use(TIA_USE_LIST, folder, ".");
	return TIA_REAL(fdopendir)(folder);
}

TIA_INTERPOSE(ssize_t, getdents64, int folder, void *entries, size_t size)
{
	TIA_INTERCEPT ()
		tia_file_use(TIA_USE_LIST, folder, ".");
	return TIA_REAL(getdents64)(folder, entries, size);
}

static bool before_open(int folder, const char *path, int flags)
{
	TIA_INTERCEPT ()
		return tia_file_open(folder, path, flags);
	return false;
}

static void note_made(bool is_made, int folder, const char *path)
{
	if (is_made)
		TIA_INTERCEPT ()
			tia_file_made(folder, path);
}

#define OPENS(folder, flags, name, parameters, arguments, preparation)                             \
	TIA_INTERPOSE(int, name, LIST parameters)                                                  \
	{                                                                                          \
		preparation;                                                                       \
		bool makes = before_open(folder, path, flags);                                     \
		int file = TIA_REAL(name)(LIST arguments);                                         \
		note_made(makes &&file >= 0, folder, path);                                        \
		return file;                                                                       \
	}

#define TAKE_MODE                                                                                  \
	va_list more;                                                                              \
	va_start(more, flags);                                                                     \
	mode_t mode =                                                                              \
		flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(more, mode_t) : 0;    \
	va_end(more)

#define OPEN(name)                                                                                 \
	OPENS(AT_FDCWD, flags, name, (const char *path, int flags, ...), (path, flags, mode),      \
	      TAKE_MODE)
OPEN(open)
OPEN(open64)
#define OPEN_AT(name)                                                                              \
	OPENS(at, flags, name, (int at, const char *path, int flags, ...),                         \
	      (at, path, flags, mode), TAKE_MODE)
OPEN_AT(openat)
OPEN_AT(openat64)
OPENS(AT_FDCWD, flags, __open_2, (const char *path, int flags), (path, flags), )
OPENS(AT_FDCWD, flags, __open64_2, (const char *path, int flags), (path, flags), )
OPENS(at, flags, __openat_2, (int at, const char *path, int flags), (at, path, flags), )
OPENS(at, flags, __openat64_2, (int at, const char *path, int flags), (at, path, flags), )
#define CREAT_FLAGS (O_WRONLY | O_CREAT | O_TRUNC)
OPENS(AT_FDCWD, CREAT_FLAGS, creat, (const char *path, mode_t mode), (path, mode), )
OPENS(AT_FDCWD, CREAT_FLAGS, creat64, (const char *path, mode_t mode), (path, mode), )

TIA_INTERPOSE(int, posix_spawn_file_actions_addopen, void *actions, int file, const char *path,
	      int flags, mode_t mode)
{
	before_open(AT_FDCWD, path, flags);
	return TIA_REAL(posix_spawn_file_actions_addopen)(actions, file, path, flags, mode);
}

static int flags_of(const char *mode)
{
	size_t length = strcspn(mode, ",");
	int access = memchr(mode, '+', length) ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
	return access | (*mode == 'r' ? 0 : O_CREAT) | (*mode == 'w' ? O_TRUNC : 0) |
	       (memchr(mode, 'x', length) ? O_EXCL : 0);
}

#define STREAMS(name, parameters, arguments)                                                       \
	TIA_INTERPOSE(FILE *, name, LIST parameters)                                               \
	{                                                                                          \
		bool makes = before_open(AT_FDCWD, path, flags_of(mode));                          \
		FILE *file = TIA_REAL(name)(LIST arguments);                                       \
		note_made(makes &&file, AT_FDCWD, path);                                           \
		return file;                                                                       \
	}
STREAMS(fopen, (const char *path, const char *mode), (path, mode))
STREAMS(fopen64, (const char *path, const char *mode), (path, mode))
STREAMS(freopen, (const char *path, const char *mode, FILE *old), (path, mode, old))
STREAMS(freopen64, (const char *path, const char *mode, FILE *old), (path, mode, old))

/* Defines a function that makes `path`, and returns less than 0 if it has not. */
#define MAKES(folder, may_exist, name, parameters, arguments)                                      \
	TIA_INTERPOSE(int, name, LIST parameters)                                                  \
	{                                                                                          \
		TIA_INTERCEPT ()                                                                   \
			tia_file_need_room(folder, path, may_exist);                               \
		int result = TIA_REAL(name)(LIST arguments);                                       \
		note_made(result >= 0, folder, path);                                              \
		return result;                                                                     \
	}
MAKES(AT_FDCWD, tia_folder_may_exist(), mkdir, (const char *path, mode_t mode), (path, mode))
MAKES(at, false, mkdirat, (int at, const char *path, mode_t mode), (at, path, mode))
MAKES(AT_FDCWD, false, symlink, (const char *to, const char *path), (to, path))
MAKES(at, false, symlinkat, (const char *to, int at, const char *path), (to, at, path))
MAKES(AT_FDCWD, true, mkstemp, (char *path), (path))
MAKES(AT_FDCWD, true, mkstemp64, (char *path), (path))
MAKES(AT_FDCWD, true, mkostemp, (char *path, int flags), (path, flags))
MAKES(AT_FDCWD, true, mkostemp64, (char *path, int flags), (path, flags))
MAKES(AT_FDCWD, true, mkstemps, (char *path, int suffix), (path, suffix))
MAKES(AT_FDCWD, true, mkstemps64, (char *path, int suffix), (path, suffix))
MAKES(AT_FDCWD, true, mkostemps, (char *path, int suffix, int flags), (path, suffix, flags))
MAKES(AT_FDCWD, true, mkostemps64, (char *path, int suffix, int flags), (path, suffix, flags))

TIA_INTERPOSE(char *, mkdtemp, char *path)
{
	TIA_INTERCEPT ()
		tia_file_need_room(AT_FDCWD, path, true);
	char *result = TIA_REAL(mkdtemp)(path);
	note_made(result, AT_FDCWD, path);
	return result;
}

/* Defines a function that gives `path` the name `to`. */
#define RENAMES(folder, to_folder, name, parameters, arguments)                                    \
	TIA_INTERPOSE(int, name, LIST parameters)                                                  \
	{                                                                                          \
		bool is_made = false;                                                              \
		TIA_INTERCEPT () {                                                                 \
			is_made = tia_file_pass_on(folder, path);                                  \
			tia_file_need_room(to_folder, to, true);                                   \
		}                                                                                  \
		int result = TIA_REAL(name)(LIST arguments);                                       \
		note_made(is_made &&result == 0, to_folder, to);                                   \
		return result;                                                                     \
	}
RENAMES(AT_FDCWD, AT_FDCWD, link, (const char *path, const char *to), (path, to))
RENAMES(at, to_at, linkat, (int at, const char *path, int to_at, const char *to, int flags),
	(at, path, to_at, to, flags))
RENAMES(AT_FDCWD, AT_FDCWD, rename, (const char *path, const char *to), (path, to))
RENAMES(at, to_at, renameat, (int at, const char *path, int to_at, const char *to),
	(at, path, to_at, to))
RENAMES(at, to_at, renameat2, (int at, const char *path, int to_at, const char *to, unsigned flags),
	(at, path, to_at, to, flags))

static void *open_folder(const char *path)
{
	return tia_libc_opendir(path);
}

static void close_folder(void *folder)
{
	closedir(folder);
}

/* glob() can be told to go through the functions above. */
#define GLOBS(name, type, read, stat, lstat)                                                       \
	TIA_INTERPOSE(int, name, const char *pattern, int flags, void *on_error,                   \
		      __typeof__(type) *found)                                                     \
	{                                                                                          \
		if (flags & GLOB_ALTDIRFUNC || !found)                                             \
			return TIA_REAL(name)(pattern, flags, on_error, found);                    \
		found->gl_opendir = open_folder;                                                   \
		found->gl_closedir = close_folder;                                                 \
		found->gl_readdir = (__typeof__(found->gl_readdir))(read);                         \
		found->gl_stat = (__typeof__(found->gl_stat))tia_libc_##stat;                      \
		found->gl_lstat = (__typeof__(found->gl_lstat))tia_libc_##lstat;                   \
		int result = TIA_REAL(name)(pattern, flags | GLOB_ALTDIRFUNC, on_error, found);    \
		found->gl_flags &= ~GLOB_ALTDIRFUNC;                                               \
		return result;                                                                     \
	}
GLOBS(glob, glob_t, readdir, stat, lstat)
GLOBS(glob64, glob64_t, readdir64, stat64, lstat64)

/* These cannot. */
#define HIDES(type, name, parameters, arguments)                                                   \
	TIA_INTERPOSE(type, name, LIST parameters)                                                 \
	{                                                                                          \
		TIA_INTERCEPT ()                                                                   \
			tia_see_unfollowed(program_invocation_short_name);                         \
		return TIA_REAL(name)(LIST arguments);                                             \
	}
HIDES(int, ftw, (const char *path, void *visit, int limit), (path, visit, limit))
HIDES(int, ftw64, (const char *path, void *visit, int limit), (path, visit, limit))
HIDES(int, nftw, (const char *path, void *visit, int limit, int flags), (path, visit, limit, flags))
HIDES(int, nftw64, (const char *path, void *visit, int limit, int flags),
      (path, visit, limit, flags))
HIDES(void *, fts_open, (void *paths, int options, void *order), (paths, options, order))
HIDES(void *, fts64_open, (void *paths, int options, void *order), (paths, options, order))
HIDES(int, wordexp, (const char *words, void *found, int flags), (words, found, flags))
HIDES(int, chroot, (const char *path), (path))

static __attribute__((noinline)) void before_loading(const char *path)
{
	TIA_INTERCEPT ()
		tia_loaded_by_name(path);
}

/* The loader searches on behalf of whoever called it, so this has to end in a jump. */
TIA_INTERPOSE(void *, dlopen, const char *path, int flags)
{
	before_loading(path);
	return TIA_REAL(dlopen)(path, flags);
}
