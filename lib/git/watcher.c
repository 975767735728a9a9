#include "git/watcher.h"

#include "base/error.h"
#include "base/path.h"
#include "base/strings.h"
#include "git/git.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

struct TiaWatcher {
	const TiaRepo *repo;
	int events;
	GHashTable *dirs; /* watch descriptor -> path */
};

#ifdef __linux__
#include <sys/inotify.h>

#define WANTED (IN_ATTRIB | IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE | IN_ONLYDIR)

static int open_events(void)
{
	return inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
}

static int add_watch(int events, const char *dir)
{
	return inotify_add_watch(events, dir, WANTED);
}

static void read_events(TiaWatcher *watcher, GPtrArray *paths)
{
	_Alignas(struct inotify_event) char buffer[1 << 16];
	ssize_t size = read(watcher->events, buffer, sizeof buffer);
	for (const char *at = buffer; at < buffer + MAX(size, 0);) {
		const struct inotify_event *event = (const void *)at;
		at += sizeof *event + event->len;
		const char *dir = g_hash_table_lookup(watcher->dirs, GINT_TO_POINTER(event->wd));
		if (event->mask & IN_Q_OVERFLOW)
			g_ptr_array_add(paths, g_strdup("/"));
		else if (event->mask & IN_IGNORED)
			g_hash_table_remove(watcher->dirs, GINT_TO_POINTER(event->wd));
		else if (dir && event->len)
			g_ptr_array_add(paths,
					g_strconcat(dir, *dir ? "/" : "", event->name,
						    event->mask & IN_ISDIR ? "/" : "", NULL));
	}
}
#else
static int open_events(void)
{
	errno = ENOSYS;
	return -1;
}

static int add_watch(int events G_GNUC_UNUSED, const char *dir G_GNUC_UNUSED)
{
	return -1;
}

static void read_events(TiaWatcher *watcher G_GNUC_UNUSED, GPtrArray *paths G_GNUC_UNUSED)
{
}
#endif

TiaWatcher *tia_watcher_new(const TiaRepo *repo, GError **error)
{
	int events = open_events();
	if (events < 0) {
		tia_fail(error, "cannot watch files: %s\nhint: %s", g_strerror(errno),
			 errno == ENOSYS ? "that needs Linux"
					 : "raise fs.inotify.max_user_instances with sysctl");
		return NULL;
	}
	TiaWatcher *watcher = g_new(TiaWatcher, 1);
	*watcher = (TiaWatcher){repo, events, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
	return watcher;
}

void tia_watcher_free(TiaWatcher *watcher)
{
	close(watcher->events);
	g_hash_table_unref(watcher->dirs);
	g_free(watcher);
}

gboolean tia_watcher_add(TiaWatcher *watcher, const char *dir, GError **error)
{
	g_autofree char *absolute = g_build_filename(watcher->repo->root, dir, NULL);
	int descriptor = add_watch(watcher->events, absolute);
	/* A directory that was renamed keeps its descriptor. */
	if (descriptor >= 0)
		g_hash_table_insert(watcher->dirs, GINT_TO_POINTER(descriptor), g_strdup(dir));
	return descriptor >= 0 || errno != ENOSPC ||
	       tia_fail(error, "there are too many directories to watch\nhint: have git ignore "
			       "some, or raise fs.inotify.max_user_watches with sysctl");
}

static gboolean add_tree(TiaWatcher *watcher, const char *dir, GHashTable *ignored, GError **error)
{
	if (!tia_watcher_add(watcher, dir, error))
		return FALSE;
	g_autofree char *absolute = g_build_filename(watcher->repo->root, dir, NULL);
	g_autoptr(GDir) listing = g_dir_open(absolute, 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = tia_path_join(dir, name);
		g_autofree char *entry = g_build_filename(absolute, name, NULL);
		if (g_file_test(entry, G_FILE_TEST_IS_DIR) &&
		    !g_file_test(entry, G_FILE_TEST_IS_SYMLINK) && !g_str_equal(name, ".git") &&
		    !g_hash_table_contains(ignored, path) &&
		    !add_tree(watcher, path, ignored, error))
			return FALSE;
	}
	return TRUE;
}

gboolean tia_watcher_scan(TiaWatcher *watcher, GError **error)
{
	/* ls-files would also name a directory that merely holds nothing but ignored files. */
	g_autoptr(GString) status = tia_git(
		watcher->repo->root,
		TIA_STRV("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames",
			 "--ignored=matching", "--untracked-files=normal", "--ignore-submodules"),
		NULL, error);
	if (!status)
		return FALSE;
	g_autoptr(GHashTable) ignored = g_hash_table_new(g_str_hash, g_str_equal);
	gsize offset = 0;
	for (char *record; (record = tia_next_record(status, &offset));)
		if (g_str_has_prefix(record, "!! ") && g_str_has_suffix(record, "/"))
			g_hash_table_add(ignored, tia_path_ascend(record + strlen("!! ")));
	return add_tree(watcher, "", ignored, error);
}

GPtrArray *tia_watcher_wait(TiaWatcher *watcher, int milliseconds)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	struct pollfd wanted = {.fd = watcher->events, .events = POLLIN};
	while (!paths->len && poll(&wanted, 1, milliseconds) > 0)
		read_events(watcher, paths);
	return paths;
}
