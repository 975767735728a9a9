#include "recorder/children.h"

#include "recorder/early.h"
#include "recorder/files.h"
#include "recorder/places.h"
#include "recorder/program.h"
#include "recorder/sightings.h"
#include "recorder/text.h"
#include "recorder/variables.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="
#define MAX_NUMBERS 48
#define DEFAULT_PATH "/bin:/usr/bin"
#define MAX_COMMAND (NAME_MAX + MAX_NUMBERS)

/* The worker that a forkserver has been asked for, and has not yet forked. */
static TiaBirth ordered;

static char *const *find_entry(char *const *environment, const char *start)
{
	for (; environment && *environment; environment++)
		if (tia_after(*environment, start))
			return environment;
	return NULL;
}

static void use_program(const char *path)
{
	tia_file_use(TIA_USE_READ, AT_FDCWD, path);
}

static TiaProgram search(const char *name, char *found)
{
	tia_variable_read("PATH");
	const char *folder = getenv("PATH") ? getenv("PATH") : DEFAULT_PATH;
	for (;; folder++) {
		int length = (int)strcspn(folder, ":");
		(void)snprintf(found, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "",
			       name);
		TiaProgram program = tia_program_inspect(found, use_program);
		folder += length;
		if (program != TIA_PROGRAM_ABSENT || !*folder)
			return program;
	}
}

/* Only an installed program can be named by tia.harmless. */
static void describe(char *command, const char *path)
{
	static char absolute[PATH_MAX], plain[PATH_MAX];
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	bool is_own = tia_place_absolute(absolute, AT_FDCWD, path);
	if (is_own) {
		tia_place_normalize(plain, absolute);
		is_own = tia_place_in_project(plain);
	}
	(void)snprintf(command, MAX_COMMAND, "%s%.255s", is_own ? "./" : "", name);
}

/* Decides whose a new process is, and whether it needs a log of its own. */
static TiaBirth adopt(const TiaCaller *caller)
{
	TiaBirth birth = {tia_self.role, tia_self.log, tia_self.family, true};
	if (tia_self.role == TIA_ROLE_LAUNCHER || tia_self.role == TIA_ROLE_WORKER) {
		tia_early_release();
		return birth;
	}
	if (caller->owner == TIA_BY_TOOL)
		return (TiaBirth){.role = caller->marks & TIA_MARK_STARTS_WORKER ? TIA_ROLE_WORKER
										 : TIA_ROLE_NONE,
				  .is_followed = caller->marks & TIA_MARK_STARTS_WORKER};
	birth.role = tia_is_child() ? tia_self.role : TIA_ROLE_CHILD;
	birth.log = tia_run_new_log();
	birth.family = birth.family ? birth.family : birth.log;
	return birth;
}

/* A forkserver counts only for its workers, which name it themselves. */
static void announce(const TiaBirth *birth, const TiaCaller *caller, const char *command)
{
	if (birth->log && birth->log != tia_self.log &&
	    (tia_is_child() || !(caller->marks & TIA_MARK_STARTS_SERVER))) {
		tia_see_child(birth->log, command);
		/* It inherits the streams. */
		tia_see("options", "capture", TIA_REACH_OWN);
	}
}

TiaBirth tia_child_plan(const char *path, bool searches, char *const *environment)
{
	static char found[PATH_MAX];
	if (!path)
		return (TiaBirth){0};
	searches = searches && !strchr(path, '/');
	TiaProgram program =
		searches ? search(path, found) : tia_program_inspect(path, use_program);
	if (program == TIA_PROGRAM_ABSENT)
		return (TiaBirth){0};
	TiaCaller caller = tia_caller(0);
	TiaBirth birth = adopt(&caller);
	/* What went into such an environment has been seen as it was read. */
	if (birth.role == TIA_ROLE_CHILD && environment != environ &&
	    caller.marks & TIA_MARK_SPAWNS)
		birth.role = TIA_ROLE_ISOLATED;
	bool is_child = birth.role == TIA_ROLE_CHILD || birth.role == TIA_ROLE_ISOLATED;
	/* A launcher that the recorder is not loaded into still hands it on. */
	birth.is_followed =
		birth.is_followed && !find_entry(environment, TIA_TRAIL "=") &&
		(program == TIA_PROGRAM_FITS || (program == TIA_PROGRAM_DIRECT && !is_child)) &&
		access(tia_self.library, R_OK) == 0 && access(tia_self.folder, W_OK) == 0;
	char command[MAX_COMMAND];
	describe(command, searches ? found : path);
	announce(&birth, &caller, command);
	/* A launcher's programs share one log, so none is missed for lack of its own. */
	if (!is_child && birth.log && program != TIA_PROGRAM_FITS)
		tia_see_unfollowed(command);
	return birth;
}

void tia_child_failed(const TiaBirth *birth)
{
	if (birth->log)
		tia_log_append(birth->log, "", 0);
}

void tia_child_measure(char *const *environment, size_t *n_entries, size_t *text_size)
{
	char *const *preload = find_entry(environment, PRELOAD);
	for (*n_entries = 3; environment && *environment; environment++)
		++*n_entries;
	*text_size = (preload ? strlen(*preload) : 0) + sizeof PRELOAD + strlen(tia_self.library) +
		     sizeof TIA_TRAIL + MAX_NUMBERS + strlen(tia_self.folder);
}

void tia_child_environment(const TiaBirth *birth, char *const *environment, char **entries,
			   char *text)
{
	char *const *preload = find_entry(environment, PRELOAD);
	for (; environment && *environment; environment++)
		*entries++ = environment == preload ? text : *environment;
	if (!preload)
		*entries++ = text;
	text += 1 + sprintf(text, "%s%s%s", preload ? *preload : PRELOAD, preload ? ":" : "",
			    tia_self.library);
	(void)sprintf(text, TIA_TRAIL "=" TIA_TRAIL_FORMAT, birth->role, birth->log, birth->family,
		      tia_self.folder);
	*entries++ = text;
	*entries = NULL;
}

static void remove_entry(char **entry)
{
	for (; *entry; entry++)
		entry[0] = entry[1];
}

void tia_child_restore(char **environment)
{
	char **trail = (char **)find_entry(environment, TIA_TRAIL "=");
	if (trail)
		remove_entry(trail);
	char **preload = (char **)find_entry(environment, PRELOAD);
	char *own = preload && *tia_self.library ? strstr(*preload, tia_self.library) : NULL;
	if (!own)
		return;
	const char *rest = own + strlen(tia_self.library);
	bool is_first = own == *preload + strlen(PRELOAD);
	if (is_first && !*rest)
		remove_entry(preload);
	else if (is_first)
		memmove(own, rest + 1, strlen(rest + 1) + 1);
	else
		memmove(own - 1, rest, strlen(rest) + 1);
}

TiaBirth tia_fork_plan(void)
{
	TiaBirth birth = ordered;
	ordered = (TiaBirth){0};
	if (birth.role)
		return birth;
	/* All that a child's log has is a dependency of whoever started it, so a fork can share it.
	 */
	if (tia_is_child())
		return (TiaBirth){tia_self.role, tia_self.log, tia_self.family, true};
	TiaCaller caller = tia_caller(0);
	birth = adopt(&caller);
	announce(&birth, &caller, "fork");
	return birth;
}

void tia_fork_become(const TiaBirth *birth)
{
	uint32_t server = tia_is_child() && birth->log != tia_self.log ? tia_self.log : 0;
	bool is_new = birth->log && birth->log != tia_self.log;
	tia_self.role = birth->role;
	tia_self.log = birth->log;
	tia_self.family = birth->family;
	if (is_new)
		tia_log_append(birth->log, "", 0);
	if (server)
		tia_see_child(server, "python");
}

static int name_of_order(struct sockaddr_un *address, const TiaBirth *birth)
{
	uint64_t run = tia_hash(TIA_HASH_START, tia_self.folder, strlen(tia_self.folder));
	*address = (struct sockaddr_un){.sun_family = AF_UNIX};
	char *name = address->sun_path + 1; /* an abstract one, which leaves nothing on disk */
	int length = sprintf(name, "git-tia %llx ", (unsigned long long)run);
	return birth ? length + sprintf(name + length, "%u %u", birth->log, birth->family) : length;
}

void tia_fork_ask(int socket)
{
	TiaCaller caller = tia_caller(0);
	TiaBirth birth = adopt(&caller);
	if (!birth.log || birth.log == tia_self.log)
		return;
	struct sockaddr_un address;
	size_t length =
		offsetof(struct sockaddr_un, sun_path) + 1 + name_of_order(&address, &birth);
	/* If this fails the worker leaves no log, and counts as not followed. */
	(void)bind(socket, (struct sockaddr *)&address, length);
	tia_see_child(birth.log, "python");
}

void tia_fork_accept(int socket)
{
	struct sockaddr_un peer = {0}, expected;
	socklen_t size = sizeof peer - 1;
	name_of_order(&expected, NULL);
	const char *numbers = getpeername(socket, (struct sockaddr *)&peer, &size) == 0 &&
					      peer.sun_family == AF_UNIX
				      ? tia_after(peer.sun_path + 1, expected.sun_path + 1)
				      : NULL;
	if (!numbers)
		return;
	char *family;
	uint32_t log = strtoul(numbers, &family, 10);
	ordered = (TiaBirth){tia_self.role, log, strtoul(family, NULL, 10), true};
}

static void see_running(pid_t pid, uint32_t family)
{
	(void)pid;
	tia_see_child_again(family);
}

void tia_children_see_running(void)
{
	tia_run_each_process(see_running);
}

static bool has_service;

static void find_service(pid_t pid, uint32_t family)
{
	pid_t ancestor = getpid();
	while (family == TIA_LAUNCHER && ancestor != pid && ancestor > 1)
		ancestor = tia_parent_of(ancestor);
	has_service |= family == TIA_LAUNCHER && ancestor != pid;
}

bool tia_launcher_serves(void)
{
	tia_run_each_process(find_service);
	return has_service || tia_self.run->launcher_used_socket;
}
