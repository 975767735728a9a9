#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

void tia_output_clear(TiaOutput *output)
{
	if (output->out)
		g_string_free(output->out, TRUE);
	if (output->err)
		g_string_free(output->err, TRUE);
}

static void close_pipe(struct pollfd *pipe)
{
	close(pipe->fd);
	pipe->fd = -1;
}

static gboolean has_failed(ssize_t length)
{
	return length < 0 && errno != EINTR && errno != EAGAIN;
}

static void drain(struct pollfd *pipe, GString *text)
{
	char buffer[1 << 16];
	ssize_t length = read(pipe->fd, buffer, sizeof buffer);
	if (length > 0)
		g_string_append_len(text, buffer, length);
	else if (!length || has_failed(length))
		close_pipe(pipe);
}

/* A program need not read all of its input. */
static void feed(struct pollfd *pipe, const GString *input, gsize *done)
{
	struct sigaction before;
	sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &before);
	ssize_t length = write(pipe->fd, input->str + *done, input->len - *done);
	*done += MAX(length, 0);
	if (has_failed(length) || *done == input->len)
		close_pipe(pipe);
	sigaction(SIGPIPE, &before, NULL);
}

gboolean tia_process_run(const char *const *argv, const GString *input, TiaOutput *output,
			 GError **error)
{
	struct pollfd pipes[] = {{-1, POLLOUT, 0}, {-1, POLLIN, 0}, {-1, POLLIN, 0}};
	GPid child;
	/* With no descriptors to close, GLib can use posix_spawn(), which is cheaper than a fork.
	 */
	GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
			    G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CLOEXEC_PIPES;
	if (!g_spawn_async_with_pipes(NULL, (char **)argv, NULL, flags, NULL, NULL, &child,
				      &pipes[0].fd, &pipes[1].fd, &pipes[2].fd, error))
		return FALSE;
	if (input)
		fcntl(pipes[0].fd, F_SETFL, O_NONBLOCK);
	else
		close_pipe(&pipes[0]);
	output->out = g_string_new(NULL);
	output->err = g_string_new(NULL);
	for (gsize done = 0; pipes[0].fd >= 0 || pipes[1].fd >= 0 || pipes[2].fd >= 0;) {
		if (poll(pipes, G_N_ELEMENTS(pipes), -1) < 0)
			continue;
		if (input && pipes[0].revents)
			feed(&pipes[0], input, &done);
		if (pipes[1].revents)
			drain(&pipes[1], output->out);
		if (pipes[2].revents)
			drain(&pipes[2], output->err);
	}
	output->has_succeeded = tia_process_wait(child);
	return TRUE;
}

gboolean tia_process_wait(GPid child)
{
	int status = -1;
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	return status == 0;
}

gboolean tia_process_is_running(GPid child)
{
	siginfo_t info = {0};
	return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && !info.si_pid;
}
