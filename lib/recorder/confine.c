/* A module that tests import under their patches could do real harm without them. */

#include "recorder/confine.h"

#if defined(__x86_64__) || defined(__aarch64__)

#include "recorder/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define FAIL(number) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (number))
#define IF(test, value, then, otherwise) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, then, otherwise)
#define REFUSE(call) IF(BPF_JEQ, SYS_##call, 0, 1), FAIL(EACCES)
#define REFUSE_WRITING(call, flags)                                                                \
	IF(BPF_JEQ, SYS_##call, 0, 6), LOAD(flags), IF(BPF_JSET, O_TRUNC, 2, 0),                   \
		IF(BPF_JSET, O_APPEND, 2, 0), IF(BPF_JSET, O_ACCMODE | O_CREAT, 0, 1),             \
		FAIL(EACCES), ALLOW

bool tia_confine(void)
{
	/* clang-format off */
	static struct sock_filter steps[] = {
		LOAD(arch), IF(BPF_JEQ, TIA_ARCHITECTURE, 1, 0), FAIL(ENOSYS),
		LOAD(nr), IF(BPF_JGT, TIA_LAST_KNOWN_CALL, 0, 1), FAIL(ENOSYS),
#ifdef SYS_open
		REFUSE_WRITING(open, args[1]), REFUSE(creat), REFUSE(unlink), REFUSE(rmdir),
		REFUSE(rename), REFUSE(link), REFUSE(symlink), REFUSE(chmod), REFUSE(chown),
		REFUSE(lchown), REFUSE(mknod), REFUSE(utime), REFUSE(utimes),
#endif
		REFUSE_WRITING(openat, args[2]), REFUSE(openat2), REFUSE(io_uring_setup),
		REFUSE(unlinkat), REFUSE(renameat), REFUSE(renameat2), REFUSE(linkat),
		REFUSE(symlinkat), REFUSE(mknodat), REFUSE(truncate), REFUSE(ftruncate),
		REFUSE(fallocate), REFUSE(fchmod), REFUSE(fchmodat), REFUSE(fchown),
		REFUSE(fchownat), REFUSE(utimensat),
		REFUSE(bind), REFUSE(connect), REFUSE(sendto), REFUSE(sendmsg), REFUSE(sendmmsg),
		REFUSE(kill), REFUSE(pidfd_send_signal), REFUSE(ptrace),
		ALLOW,
	};
	/* clang-format on */
	const struct sock_fprog program = {sizeof steps / sizeof *steps, steps};
	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	       prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

#else

bool tia_confine(void)
{
	return false;
}

#endif
