#include "recorder/forks.h"

#include "recorder/confine.h"
#include "recorder/guard.h"
#include "recorder/run.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

/* It goes through a second fork, so that no test finds a child of pytest's that it did not start.
 */
static bool fork_twice(void)
{
	pid_t pid = fork();
	if (pid > 0)
		while (waitpid(pid, NULL, 0) < 0 && errno == EINTR)
			continue;
	if (pid)
		return false;
	if (fork())
		_exit(0);
	tia_self.role = TIA_ROLE_CHILD;
	tia_self.log = 0;
	return true;
}

TIA_FUNCTION(fork_unseen)
{
	bool has_threads = given == py._Py_TrueStruct, is_fork = false;
	if (has_threads)
		py.PyOS_BeforeFork();
	TIA_OBSERVE ()
		is_fork = fork_twice();
	if (has_threads)
		(is_fork ? py.PyOS_AfterFork_Child : py.PyOS_AfterFork_Parent)();
	return py.Py_BuildValue("i", is_fork);
}

TIA_PROCEDURE(confine)
{
	return py.Py_BuildValue("i", tia_confine());
}

const PyMethodDef tia_fork_methods[] = {
	TIA_METHOD("confine", confine, METH_NOARGS),
	TIA_METHOD("fork_unseen", fork_unseen, METH_O),
	{0},
};
