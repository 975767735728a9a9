/*
 * The C library's functions that start a process or a program. Some are called between vfork() and
 * exec, where only the stack is safe to allocate from.
 */

#include "recorder/children.h"
#include "recorder/intercept.h"
#include "recorder/sightings.h"
#include "recorder/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* One call that starts a program. */
typedef struct Start {
	int (*call)(const struct Start *start, char *const *environment);
	const char *program; /* to inspect */
	bool searches;
	char *const *arguments;
	char *const *environment;
	pid_t *pid; /* NULL if the program takes the place of this one */
	const void *actions, *attributes;
	int folder, flags; /* of execveat(), with `name` */
	const char *name;
} Start;

static int start_program(const Start *start)
{
	TiaBirth birth = {0};
	TIA_INTERCEPT () {
		birth = tia_child_plan(start->program, start->searches, start->environment);
		if (!start->pid)
			tia_run_add_process(getpid(), birth.family);
	}
	size_t n_entries = 1, text_size = 1;
	if (birth.is_followed)
		tia_child_measure(start->environment, &n_entries, &text_size);
	char *entries[n_entries], text[text_size];
	if (birth.is_followed)
		tia_child_environment(&birth, start->environment, entries, text);
	int result = start->call(start, birth.is_followed ? entries : start->environment);
	TIA_INTERCEPT () {
		if (result)
			tia_child_failed(&birth);
		else if (birth.role)
			tia_run_add_process(*start->pid, birth.family);
		/* An action has changed the folder that a relative name starts from. */
		else if (start->actions && *start->program != '/')
			tia_see_unfollowed(start->program);
	}
	return result;
}

#define EXECUTES(name, is_search)                                                                  \
	static int call_##name(const Start *start, char *const *environment);                      \
	TIA_INTERPOSE(int, name, const char *program, char *const *arguments,                      \
		      char *const *environment)                                                    \
	{                                                                                          \
		return start_program(&(Start){call_##name, program, is_search, arguments,          \
					      environment, .pid = NULL});                          \
	}                                                                                          \
	static int call_##name(const Start *start, char *const *environment)                       \
	{                                                                                          \
		return TIA_REAL(name)(start->program, start->arguments, environment);              \
	}
EXECUTES(execve, false)
EXECUTES(execvpe, true)

TIA_INTERPOSE(int, execv, const char *program, char *const *arguments)
{
	return tia_libc_execve(program, arguments, environ);
}

TIA_INTERPOSE(int, execvp, const char *program, char *const *arguments)
{
	return tia_libc_execvpe(program, arguments, environ);
}

#define EXECUTES_LIST(name, function, variables)                                                   \
	TIA_INTERPOSE(int, name, const char *program, char *first, ...)                            \
	{                                                                                          \
		va_list rest;                                                                      \
		size_t count = 1;                                                                  \
		va_start(rest, first);                                                             \
		for (char *each = first; each; each = va_arg(rest, char *))                        \
			count++;                                                                   \
		va_end(rest);                                                                      \
		char *arguments[count];                                                            \
		va_start(rest, first);                                                             \
		for (size_t i = 0; i < count; i++)                                                 \
			arguments[i] = i ? va_arg(rest, char *) : first;                           \
		char *const *environment = variables;                                              \
		va_end(rest);                                                                      \
		return function(program, arguments, environment);                                  \
	}
EXECUTES_LIST(execl, tia_libc_execve, environ)
EXECUTES_LIST(execlp, tia_libc_execvpe, environ)
EXECUTES_LIST(execle, tia_libc_execve, va_arg(rest, char *const *))

static int start_at(Start start)
{
	char path[PATH_MAX];
	if (*start.name == '/' || start.folder == AT_FDCWD)
		tia_copy(path, sizeof path, start.name);
	else
		(void)snprintf(path, sizeof path, "/proc/self/fd/%d%s%s", start.folder,
			       *start.name ? "/" : "", start.name);
	start.program = path;
	return start_program(&start);
}

static int call_execveat(const Start *start, char *const *environment);
TIA_INTERPOSE(int, execveat, int folder, const char *name, char *const *arguments,
	      char *const *environment, int flags)
{
	return start_at((Start){call_execveat, .arguments = arguments, .environment = environment,
				.folder = folder, .flags = flags, .name = name});
}

static int call_execveat(const Start *start, char *const *environment)
{
	return TIA_REAL(execveat)(start->folder, start->name, start->arguments, environment,
				  start->flags);
}

static int call_fexecve(const Start *start, char *const *environment);
TIA_INTERPOSE(int, fexecve, int file, char *const *arguments, char *const *environment)
{
	return start_at((Start){call_fexecve, .arguments = arguments, .environment = environment,
				.folder = file, .name = ""});
}

static int call_fexecve(const Start *start, char *const *environment)
{
	return TIA_REAL(fexecve)(start->folder, start->arguments, environment);
}

#define SPAWNS(name, is_search)                                                                    \
	static int call_##name(const Start *start, char *const *environment);                      \
	TIA_INTERPOSE(int, name, pid_t *pid, const char *program, const void *actions,             \
		      const void *attributes, char *const *arguments, char *const *environment)    \
	{                                                                                          \
		pid_t unwanted;                                                                    \
		return start_program(&(Start){call_##name, program, is_search, arguments,          \
					      environment, pid ? pid : &unwanted, actions,         \
					      .attributes = attributes});                          \
	}                                                                                          \
	static int call_##name(const Start *start, char *const *environment)                       \
	{                                                                                          \
		return TIA_REAL(name)(start->pid, start->program, start->actions,                  \
				      start->attributes, start->arguments, environment);           \
	}
SPAWNS(posix_spawn, false)
SPAWNS(posix_spawnp, true)

static void put_quoted(FILE *script, const char *text)
{
	(void)fputc('\'', script);
	for (; *text; text++)
		(void)(*text == '\'' ? fputs("'\\''", script) : fputc(*text, script));
	(void)fputs("' ", script);
}

/*
 * system() and popen() take no environment, so their shell starts another that has the recorder.
 * Returns NULL if the command is to run as it is.
 */
static char *through_second_shell(const char *command)
{
	TiaBirth birth = {0};
	if (command)
		TIA_INTERCEPT ()
			birth = tia_child_plan("/bin/sh", false, environ);
	char *text = NULL;
	size_t n_entries, size;
	FILE *script = birth.is_followed ? open_memstream(&text, &size) : NULL;
	if (!script)
		return NULL;
	size_t text_size;
	tia_child_measure(environ, &n_entries, &text_size);
	char *entries[n_entries], additions[text_size];
	tia_child_environment(&birth, environ, entries, additions);
	(void)fputs("export ", script);
	put_quoted(script, additions);
	put_quoted(script, additions + strlen(additions) + 1);
	(void)fputs("; exec /bin/sh -c ", script);
	put_quoted(script, command);
	(void)fputs("sh", script);
	return fclose(script) == 0 ? text : NULL;
}

static void free_script(char **script)
{
	int error = errno;
	free(*script);
	errno = error;
}

TIA_INTERPOSE(int, system, const char *command)
{
	__attribute__((cleanup(free_script))) char *script = through_second_shell(command);
	return TIA_REAL(system)(script ? script : command);
}

TIA_INTERPOSE(FILE *, popen, const char *command, const char *mode)
{
	__attribute__((cleanup(free_script))) char *script = through_second_shell(command);
	return TIA_REAL(popen)(script ? script : command, mode);
}
