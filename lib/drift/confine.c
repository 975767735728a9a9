/* Landlock guards the content and the names of files, and the filter of syscalls.c the rest. */

#include "drift/confine.h"

#include "base/error.h"
#include "drift/syscalls.h"

#include <errno.h>
#include <unistd.h>

struct TiaDriftConfinement {
	int ruleset;	/* Landlock's descriptor, or -1 */
	GArray *filter; /* NULL until there is a ruleset */
};

static gboolean refuse(GError **error, const char *what, const char *why)
{
	return tia_fail(error,
			"cannot confine the replay: %s: %s\n"
			"hint: that takes Linux 5.13 or later with Landlock and seccomp enabled\n"
			"hint: --unconfined or 'git config tia.drift.unconfined true' does without,"
			" and lets replayed code change real files and reach real servers",
			what, why);
}

#ifdef TIA_DRIFT_CAN_FILTER

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* The running kernel may be newer than its headers. These came with versions 2 and 6. */
#define ACCESS_REFER (1ULL << 13)
#define SCOPE_SIGNAL (1ULL << 1)
typedef struct {
	guint64 files, network, scopes;
} Handled;

#define ACCESS_DEVICES (LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK)
#define ACCESS_CHANGES                                                                             \
	(LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |                           \
	 LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |                            \
	 LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |                              \
	 LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SYM)

static gboolean allow(int ruleset, const char *path, guint64 access, GError **error)
{
	struct landlock_path_beneath_attr rule = {access, open(path, O_PATH | O_CLOEXEC)};
	if (rule.parent_fd < 0)
		return refuse(error, path, g_strerror(errno));
	gboolean is_added = syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH,
				    &rule, 0) == 0 ||
			    refuse(error, path, g_strerror(errno));
	close(rule.parent_fd);
	return is_added;
}

/* Root could set the clock or take the network down. It stays able to read every file. */
static gboolean drop_capabilities(void)
{
	struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
	struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {0};
	if (syscall(SYS_capget, &header, held) < 0)
		return FALSE;
	guint32 kept = held[0].effective & (1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH);
	struct __user_cap_data_struct left[_LINUX_CAPABILITY_U32S_3] = {{kept, kept, 0}};
	return syscall(SYS_capset, &header, left) == 0;
}

/* This runs between fork and exec, where only system calls are safe. */
static void enter(gpointer data)
{
	const TiaDriftConfinement *confinement = data;
	struct sock_fprog program = {confinement->filter->len, (void *)confinement->filter->data};
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || !drop_capabilities() ||
	    syscall(SYS_landlock_restrict_self, confinement->ruleset, 0) < 0 ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) < 0)
		_exit(errno);
}

/* A container may let the rules be made, and not be entered. */
static gboolean try_out(TiaDriftConfinement *confinement, GError **error)
{
	pid_t child = fork();
	if (!child) {
		enter(confinement);
		_exit(0);
	}
	int status;
	if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
		return refuse(error, "a trial process", g_strerror(errno));
	return status == 0 || refuse(error, "a trial process",
				     WIFEXITED(status) ? g_strerror(WEXITSTATUS(status))
						       : g_strsignal(WTERMSIG(status)));
}

static gboolean prepare(TiaDriftConfinement *confinement, const char *writable, GError **error)
{
	long version =
		syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
	if (version < 1)
		return refuse(error, "Landlock", g_strerror(errno));
	guint64 changes = ACCESS_CHANGES | (version >= 2 ? ACCESS_REFER : 0);
	Handled handled = {changes | ACCESS_DEVICES, 0, version >= 6 ? SCOPE_SIGNAL : 0};
	confinement->ruleset =
		(int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
	if (confinement->ruleset < 0)
		return refuse(error, "Landlock", g_strerror(errno));
	confinement->filter = tia_drift_syscall_filter(handled.scopes != 0);
	return allow(confinement->ruleset, writable, changes, error) &&
	       allow(confinement->ruleset, "/dev/null", LANDLOCK_ACCESS_FS_WRITE_FILE, error) &&
	       try_out(confinement, error);
}

#else

static void enter(gpointer data G_GNUC_UNUSED)
{
	_exit(ENOSYS);
}

static gboolean prepare(TiaDriftConfinement *confinement G_GNUC_UNUSED,
			const char *writable G_GNUC_UNUSED, GError **error)
{
	return refuse(error, "this build", "it is not for Linux on x86-64 or arm64");
}

#endif

TiaDriftConfinement *tia_drift_confinement_new(const char *writable, GError **error)
{
	g_autoptr(TiaDriftConfinement) confinement = g_new(TiaDriftConfinement, 1);
	*confinement = (TiaDriftConfinement){-1, NULL};
	return prepare(confinement, writable, error) ? g_steal_pointer(&confinement) : NULL;
}

void tia_drift_confinement_free(TiaDriftConfinement *confinement)
{
	if (confinement->ruleset >= 0)
		close(confinement->ruleset);
	g_clear_pointer(&confinement->filter, g_array_unref);
	g_free(confinement);
}

void tia_drift_confine(gpointer confinement)
{
	enter(confinement);
}
