/* The C library's functions for variables, for sockets, and for calling the kernel by number. */

#include "recorder/children.h"
#include "recorder/files.h"
#include "recorder/intercept.h"
#include "recorder/variables.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <stdarg.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#define LIST(...) __VA_ARGS__

TIA_INTERPOSE(char *, getenv, const char *name)
{
	TIA_INTERCEPT ()
		tia_variable_read(name);
	return TIA_REAL(getenv)(name);
}

TIA_INTERPOSE(char *, secure_getenv, const char *name)
{
	TIA_INTERCEPT ()
		tia_variable_read(name);
	return TIA_REAL(secure_getenv)(name);
}

/* `socket` is one that is about to be connected, or else -1. */
static void reach_outside(int socket)
{
	TiaCaller caller = tia_caller(0);
	if (caller.marks & TIA_MARK_ASKS_SERVER && socket >= 0) {
		tia_fork_ask(socket);
	} else if (tia_self.role == TIA_ROLE_LAUNCHER) {
		if (!tia_self.is_starting || socket >= 0)
			tia_self.run->launcher_used_socket = true;
	} else if (caller.owner != TIA_BY_TOOL && !(caller.marks & TIA_MARK_STARTS_SERVER)) {
		tia_see("unseen", "a socket", TIA_REACH_OWN);
		/* A client such as docker's has a server read the project's files for it. */
		if (socket >= 0 && !tia_self.is_own_python)
			tia_see_unfollowed(program_invocation_short_name);
	}
}

#define REACHES(condition, socket, type, name, parameters, arguments)                              \
	TIA_INTERPOSE(type, name, LIST parameters)                                                 \
	{                                                                                          \
		if (condition)                                                                     \
			TIA_INTERCEPT ()                                                           \
				reach_outside(socket);                                             \
		return TIA_REAL(name)(LIST arguments);                                             \
	}
REACHES(true, socket, int, connect, (int socket, const void *to, socklen_t size),
	(socket, to, size))
REACHES(to, -1, ssize_t, sendto,
	(int socket, const void *data, size_t length, int flags, const void *to, socklen_t size),
	(socket, data, length, flags, to, size))
REACHES(message && message->msg_name, -1, ssize_t, sendmsg,
	(int socket, const struct msghdr *message, int flags), (socket, message, flags))
REACHES(true, -1, int, getaddrinfo,
	(const char *host, const char *service, const void *hints, void *found),
	(host, service, hints, found))
REACHES(true, -1, int, getnameinfo,
	(const void *address, socklen_t size, char *host, socklen_t host_size, char *service,
	 socklen_t service_size, int flags),
	(address, size, host, host_size, service, service_size, flags))
REACHES(true, -1, void *, gethostbyname, (const char *host), (host))
REACHES(true, -1, int, gethostbyname_r,
	(const char *host, void *entry, char *buffer, size_t size, void *found, int *problem),
	(host, entry, buffer, size, found, problem))
REACHES(true, -1, int, gethostbyaddr_r,
	(const void *address, socklen_t length, int type, void *entry, char *buffer, size_t size,
	 void *found, int *problem),
	(address, length, type, entry, buffer, size, found, problem))

/* A port can be taken. A library that binds one as it is imported only asks about the machine. */
TIA_INTERPOSE(int, bind, int socket, const void *to, socklen_t size)
{
	TIA_INTERCEPT ()
		if (!(tia_caller(0).marks & TIA_MARK_IMPORTING))
			reach_outside(-1);
	return TIA_REAL(bind)(socket, to, size);
}

TIA_INTERPOSE(int, accept4, int listener, void *address, socklen_t *size, int flags)
{
	int socket = TIA_REAL(accept4)(listener, address, size, flags);
	if (socket >= 0 && tia_is_child())
		TIA_INTERCEPT ()
			tia_fork_accept(socket);
	return socket;
}

typedef union {
	long number;
	const char *path;
	const uint64_t *how; /* struct open_how, which starts with the flags */
	const struct io_uring_params *ring;
} Argument;

/* libuv always has a ring for its event loop. The one for files, which is optional, is polled. */
static bool may_open_files(const struct io_uring_params *ring)
{
	return !dlsym(RTLD_DEFAULT, "uv_version") || !ring || ring->flags & IORING_SETUP_SQPOLL;
}

static void open_at(int folder, const char *path, int flags)
{
	TIA_INTERCEPT ()
		tia_file_open(folder, path, flags);
}

static void use_at(TiaUse use, int folder, const char *path)
{
	TIA_INTERCEPT ()
		tia_file_use(use, folder, path);
}

static void lose_sight(void)
{
	TIA_INTERCEPT ()
		tia_see_unfollowed(program_invocation_short_name);
}

static void before_call(long number, const Argument *given)
{
	int folder = (int)given[0].number;
	switch (number) {
#ifdef SYS_open
	case SYS_open:
		open_at(AT_FDCWD, given[0].path, (int)given[1].number);
		break;
	case SYS_access:
	case SYS_lstat:
	case SYS_readlink:
	case SYS_stat:
		use_at(TIA_USE_MEASURE, AT_FDCWD, given[0].path);
		break;
#endif
	case SYS_openat:
		open_at(folder, given[1].path, (int)given[2].number);
		break;
	case SYS_openat2:
		open_at(folder, given[1].path, given[2].how ? (int)*given[2].how : 0);
		break;
#ifdef SYS_newfstatat
	case SYS_newfstatat:
#endif
	case SYS_faccessat:
	case SYS_faccessat2:
	case SYS_readlinkat:
	case SYS_statx:
		use_at(TIA_USE_MEASURE, folder, given[1].path);
		break;
	case SYS_getdents64:
		use_at(TIA_USE_LIST, folder, ".");
		break;
	case SYS_execve:
	case SYS_execveat:
		lose_sight();
		break;
	default:
		break;
	}
}

TIA_INTERPOSE(long, syscall, long number, ...)
{
	/* The kernel takes no more than these, and ignores those that a call does not have. */
	Argument given[6];
	va_list rest;
	va_start(rest, number);
	for (int i = 0; i < 6; i++)
		given[i].number = va_arg(rest, long);
	va_end(rest);
	before_call(number, given);
	long result = TIA_REAL(syscall)(number, given[0].number, given[1].number, given[2].number,
					given[3].number, given[4].number, given[5].number);
	if (number == SYS_io_uring_setup && result >= 0 && may_open_files(given[1].ring))
		lose_sight();
	return result;
}
