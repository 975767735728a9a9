#include "drift/syscalls.h"

#ifdef TIA_DRIFT_CAN_FILTER

#include "recorder/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <signal.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

/* What newer C libraries use for TCGETS. Its macro needs a header that clashes with theirs. */
#define GET_TERMINAL_2 0x802c542a

#define ALLOW SECCOMP_RET_ALLOW
#define REFUSE (SECCOMP_RET_ERRNO | EPERM)
#define ABSENT (SECCOMP_RET_ERRNO | ENOSYS)
#define ALL_BITS G_MAXUINT32

/* It applies if the bits `mask` of an argument are `value`. The first rule that applies decides. */
typedef struct {
	guint32 call, argument, mask, value, verdict;
} Rule;

/* Replayed code gets no other signal through, so that it cannot end its supervisor by accident. */
static const Rule scoped_signals[] = {
	{SYS_kill, 1, ALL_BITS, SIGKILL, ALLOW},
	{SYS_tgkill, .verdict = ALLOW},
};

static const Rule rules[] = {
/* O_TRUNC empties a file even if that is not opened for writing. */
#ifdef SYS_open
	{SYS_open, 1, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC, REFUSE},
	{SYS_open, 1, O_ACCMODE | O_TRUNC, O_ACCMODE | O_TRUNC, REFUSE},
#endif
	{SYS_openat, 2, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC, REFUSE},
	{SYS_openat, 2, O_ACCMODE | O_TRUNC, O_ACCMODE | O_TRUNC, REFUSE},
	/* A filter cannot see what these are asked to do. */
	{SYS_openat2, .verdict = ABSENT},
	{SYS_io_uring_setup, .verdict = ABSENT},

	/* Other requests set a file's flags, or type at the terminal, through any descriptor. */
	{SYS_ioctl, 1, ALL_BITS, FIOCLEX, ALLOW},
	{SYS_ioctl, 1, ALL_BITS, FIONCLEX, ALLOW},
	{SYS_ioctl, 1, ALL_BITS, FIONBIO, ALLOW},
	{SYS_ioctl, 1, ALL_BITS, FIONREAD, ALLOW},
	{SYS_ioctl, 1, ALL_BITS, TCGETS, ALLOW},
	{SYS_ioctl, 1, ALL_BITS, GET_TERMINAL_2, ALLOW},
	{SYS_ioctl, 1, ALL_BITS, TIOCGWINSZ, ALLOW},
	{SYS_ioctl, .verdict = SECCOMP_RET_ERRNO | ENOTTY},

	/*
	 * A socket can be made, so that its address gets reported. Only a pair, as asyncio's,
	 * works.
	 */
	{SYS_socket, 0, ALL_BITS, AF_UNIX, ALLOW},
	{SYS_socket, 0, ALL_BITS, AF_INET, ALLOW},
	{SYS_socket, 0, ALL_BITS, AF_INET6, ALLOW},
	{SYS_sendto, 5, ALL_BITS, 0, ALLOW},
	/* Options of other levels join a multicast group, or connect by SCTP. */
	{SYS_setsockopt, 1, ALL_BITS, SOL_SOCKET, ALLOW},
	{SYS_setsockopt, 1, ALL_BITS, IPPROTO_TCP, ALLOW},
	{SYS_getsockopt, 1, ALL_BITS, SOL_SOCKET, ALLOW},
	{SYS_getsockopt, 1, ALL_BITS, IPPROTO_TCP, ALLOW},

	/* The owner of a descriptor gets its signals. */
	{SYS_fcntl, 1, ALL_BITS, F_SETOWN, REFUSE},
	{SYS_fcntl, 1, ALL_BITS, F_SETOWN_EX, REFUSE},
	{SYS_prlimit64, 0, ALL_BITS, 0, ALLOW},
};

/* clang-format off */
static const guint32 refused[] = {
	/* Sizes and metadata. A filter sees no path, so these fail in the writable directory too. */
#ifdef SYS_chmod
	SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat,
#endif
	SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat, SYS_truncate,
	SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr,
	SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr, SYS_open_by_handle_at,
	/* The network. */
	SYS_socket, SYS_bind, SYS_connect, SYS_listen, SYS_sendto, SYS_sendmsg, SYS_sendmmsg,
	SYS_setsockopt, SYS_getsockopt,
	/* Other processes. Landlock keeps them from being traced. */
	SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo,
	SYS_pidfd_send_signal, SYS_prlimit64, SYS_setpriority,
	/* What the kernel keeps for them to share. */
	SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
	SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink,
	SYS_add_key, SYS_request_key, SYS_keyctl,
};
/* clang-format on */

#define LOAD(offset) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)
#define RETURN(verdict) BPF_STMT(BPF_RET | BPF_K, verdict)

static void add_rule(GArray *program, const Rule *rule)
{
	/* Each argument that is looked at is an int, which is the first half of its slot. */
	const struct sock_filter steps[] = {
		LOAD(offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, rule->call, 0, 4),
		LOAD(offsetof(struct seccomp_data, args) + rule->argument * sizeof(guint64)),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, rule->mask),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, rule->value, 0, 1),
		RETURN(rule->verdict),
	};
	g_array_append_vals(program, steps, G_N_ELEMENTS(steps));
}

GArray *tia_drift_syscall_filter(gboolean has_scoped_signals)
{
	/* A 32-bit program numbers its calls otherwise. */
	const struct sock_filter start[] = {
		LOAD(offsetof(struct seccomp_data, arch)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, TIA_ARCHITECTURE, 1, 0),
		RETURN(SECCOMP_RET_KILL_PROCESS),
		LOAD(offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, TIA_LAST_KNOWN_CALL, 0, 1),
		RETURN(ABSENT),
	};
	const struct sock_filter end = RETURN(ALLOW);
	GArray *program = g_array_new(FALSE, FALSE, sizeof(struct sock_filter));
	g_array_append_vals(program, start, G_N_ELEMENTS(start));
	for (gsize i = 0; has_scoped_signals && i < G_N_ELEMENTS(scoped_signals); i++)
		add_rule(program, &scoped_signals[i]);
	for (gsize i = 0; i < G_N_ELEMENTS(rules); i++)
		add_rule(program, &rules[i]);
	for (gsize i = 0; i < G_N_ELEMENTS(refused); i++)
		add_rule(program, &(Rule){refused[i], .verdict = REFUSE});
	return g_array_append_val(program, end);
}

#endif
