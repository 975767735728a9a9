#include "recorder/files.h"

#include "recorder/backlog.h"
#include "recorder/container.h"
#include "recorder/folders.h"
#include "recorder/places.h"
#include "recorder/run.h"
#include "recorder/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
	const char *keys[TIA_MAX_KEYS];
	int count;
	bool is_ready;
	bool is_input; /* the run has been told so */
} Keys;

static TiaTable known_keys;
static bool is_testing;
/* These are behind the lock, and a thread's stack may be small. */
static char plain[PATH_MAX], real[PATH_MAX];

void tia_files_set_testing(bool value)
{
	is_testing = value;
}

bool tia_files_is_testing(void)
{
	return is_testing;
}

static void add_key(Keys *keys, const char *key)
{
	if (key && !(keys->count && tia_equal(keys->keys[0], key)))
		keys->keys[keys->count++] = key;
}

/* What is no input itself, as in a folder that the tests have made, can be a link to one. */
static Keys *keys_through_link(const char *absolute)
{
	static Keys keys;
	tia_place_resolve(real, absolute);
	keys.count = 0;
	add_key(&keys, tia_place_maker(real) ? NULL : tia_place_in_project(real));
	keys.is_input = false;
	return &keys;
}

static Keys *keys_of(const char *absolute, uint32_t *maker)
{
	static Keys none;
	tia_place_normalize(plain, absolute);
	const char *key = tia_place_key(plain);
	*maker = key ? tia_place_maker(plain) : TIA_MAKER_NONE;
	bool is_fleeting = tia_place_below("/dev", plain) || tia_place_below("/proc", plain);
	if (*maker || (!key && is_fleeting))
		return keys_through_link(absolute);
	Keys *keys = tia_table_get(&known_keys, absolute, sizeof *keys);
	if (!keys) {
		tia_self.run->has_gap = true;
		return &none;
	}
	if (!keys->is_ready) {
		add_key(keys, key ? tia_keep(key) : NULL);
		tia_place_resolve(real, absolute);
		/* From the system or the environment, only a link into the project counts. */
		key = tia_equal(real, plain) ? NULL
		      : key		     ? tia_place_key(real)
					     : tia_place_in_project(real);
		add_key(keys, key ? tia_keep(key) : NULL);
		keys->is_ready = true;
	}
	return keys;
}

static void see_maker(uint32_t maker, TiaReach reach)
{
	if (maker && maker != TIA_MAKER_PYTEST && maker != tia_self.family)
		tia_see_product(maker, reach);
}

int tia_file_keys(const char *absolute, const char *keys[TIA_MAX_KEYS])
{
	uint32_t maker;
	const Keys *found = keys_of(absolute, &maker);
	see_maker(maker, TIA_REACH_OWN);
	memcpy(keys, found->keys, sizeof found->keys);
	return found->count;
}

/* An installed distribution's description stands for its version, wherever that is installed. */
static bool see_metadata(void)
{
	if (!tia_self.is_own_python || tia_place_in_project(plain))
		return false;
	if (tia_ends_with(plain, "-info/entry_points.txt")) {
		tia_see("package", "entry_points.txt", TIA_REACH_OWN);
		return true;
	}
	if (!tia_ends_with(plain, ".dist-info/METADATA") &&
	    !tia_ends_with(plain, ".egg-info/PKG-INFO"))
		return false;
	*strrchr(plain, '/') = '\0';
	*strrchr(plain, '.') = '\0';
	char *name = strrchr(plain, '/') + 1;
	char *end = name;
	for (; *end && *end != '-'; end++)
		*end = (char)tolower((unsigned char)*end);
	memcpy(end, ".dist-info", sizeof ".dist-info");
	tia_see("package", name, TIA_REACH_OWN);
	return true;
}

/* Any git command looks at HEAD to find its repository, and at refs if it cares for a commit. */
static const char *part_of_checkout(TiaUse use, const char *in_git)
{
	if (tia_equal(in_git, "config") || tia_equal(in_git, "index"))
		return use == TIA_USE_READ ? in_git : NULL;
	if (tia_self.is_own_python)
		return use == TIA_USE_READ && *in_git ? "refs" : NULL;
	return tia_after(in_git, "refs/") || tia_after(in_git, "reftable/") ||
			       tia_after(in_git, "objects/") || tia_equal(in_git, "packed-refs")
		       ? "refs"
		       : NULL;
}

static void see_bookkeeping(TiaUse use, TiaReach reach)
{
	const char *inside = tia_place_below_root(plain);
	const char *in_git = inside ? tia_place_below(".git", inside) : NULL;
	const char *part = in_git ? part_of_checkout(use, in_git) : NULL;
	if (part)
		tia_see("checkout", part, reach);
	if (inside && !in_git && tia_place_is_bookkeeping(inside))
		tia_see("listed", inside, reach);
}

static const char *kind_of(TiaUse use, const TiaCaller *caller)
{
	/* gettext keeps a catalogue, and from then on only asks whether it is there. */
	bool is_probe = use == TIA_USE_PROBE ||
			(use == TIA_USE_MEASURE && caller->marks & TIA_MARK_KIND_ONLY &&
			 !tia_ends_with(plain, ".mo"));
	return use == TIA_USE_LIST ? "list" : is_probe ? "probe" : "read";
}

static TiaReach reach_of(TiaUse use, const TiaCaller *caller)
{
	if (caller->marks & TIA_MARK_IMPORTING)
		return TIA_REACH_SESSION;
	/* The few listings that such a library keeps are followed in git_tia/frameworks. */
	return use == TIA_USE_LIST && caller->keeps == TIA_REACH_LATER_TESTS ? TIA_REACH_OWN
									     : caller->keeps;
}

/* A file that has been an input stays one, even if a test rewrites and restores it. */
static void keep_as_input(Keys *keys)
{
	struct stat info;
	if (keys->is_input || stat(plain, &info) < 0)
		return;
	keys->is_input = true;
	if (!S_ISDIR(info.st_mode) && !tia_place_maker(plain))
		tia_place_set_maker(plain, TIA_MAKER_INPUT);
}

/* A launcher's Python may be killed with its backlog, as tox does to the one that builds a wheel.
 */
static void see_at_once(TiaUse use, const char *absolute)
{
	tia_place_normalize(plain, absolute);
	const char *key = tia_place_below_root(plain) ? tia_place_key(plain) : NULL;
	if (key && !tia_place_maker(plain))
		tia_see(kind_of(use, &(TiaCaller){0}), key, TIA_REACH_OWN);
}

/* Its tests would be missing from the map, as when tox also has an environment for Python 3.9. */
static bool is_unsupported_pytest(const char *absolute)
{
	const char *program = program_invocation_short_name;
	return tia_self.role == TIA_ROLE_LAUNCHER && !py.minor &&
	       (tia_after(program, "python") || tia_after(program, "pypy")) &&
	       tia_ends_with(absolute, "/_pytest/__init__.py");
}

void tia_file_use_by(const TiaCaller *caller, TiaUse use, int folder, const char *path)
{
	static char absolute[PATH_MAX];
	if (caller->owner == TIA_BY_TOOL || !tia_place_absolute(absolute, folder, path))
		return;
	if (tia_self.is_starting) {
		bool is_own_doing = tia_backlog_add_file(use, absolute);
		/* An import may only measure its source. Anything else that does may go on to
		 * write. */
		bool is_input = (is_own_doing && (use == TIA_USE_READ || use == TIA_USE_LIST)) ||
				(!is_own_doing && tia_ends_with(absolute, ".py"));
		if (tia_self.role == TIA_ROLE_LAUNCHER && is_input)
			see_at_once(use, absolute);
		return;
	}
	if (is_unsupported_pytest(absolute))
		tia_see("unseen", "another pytest", TIA_REACH_OWN);
	uint32_t maker;
	Keys *keys = keys_of(absolute, &maker);
	TiaReach reach = reach_of(use, caller);
	see_maker(maker, reach);
	if (maker && is_testing)
		tia_folders_used(plain, use == TIA_USE_LIST);
	if (!keys->count)
		see_bookkeeping(use, reach);
	if (!keys->count && !maker && caller->owner == TIA_BY_PROJECT &&
	    !(caller->marks & (TIA_MARK_IMPORTING | TIA_MARK_LOADS)) &&
	    tia_place_is_uncompared(plain))
		tia_see("unseen", "a system file", TIA_REACH_OWN);
	/* What a library keeps there, as Matplotlib does its list of fonts, it can make again. */
	bool is_cache = (caller->owner == TIA_BY_LIBRARY || !tia_self.is_own_python) &&
			keys->count && tia_place_is_cache(plain) && !tia_place_in_project(plain);
	if (see_metadata() || is_cache || !keys->count)
		return;
	if (use == TIA_USE_READ && tia_self.role != TIA_ROLE_LAUNCHER)
		keep_as_input(keys);
	for (int i = 0; i < keys->count; i++)
		tia_see(kind_of(use, caller), keys->keys[i], reach);
	tia_container_see_file(plain, keys->keys[0], reach);
}

void tia_file_use(TiaUse use, int folder, const char *path)
{
	TiaCaller caller = tia_caller(0);
	tia_file_use_by(&caller, use, folder, path);
}

void tia_file_need_room(int folder, const char *path, bool may_exist)
{
	static char absolute[PATH_MAX], name[PATH_MAX];
	if (!tia_place_absolute(absolute, folder, path))
		return;
	tia_place_normalize(name, absolute);
	/* Outside the project, names are mostly made up. */
	if (!tia_place_in_project(name))
		return;
	TiaCaller caller = tia_caller(0);
	if (!may_exist && !(caller.marks & TIA_MARK_INVENTS_NAME))
		tia_file_use_by(&caller, TIA_USE_PROBE, AT_FDCWD, name);
	*strrchr(name, '/') = '\0';
	tia_file_use_by(&caller, TIA_USE_PROBE, AT_FDCWD, name);
}

bool tia_file_open(int folder, const char *path, int flags)
{
	bool is_read = (flags & O_ACCMODE) != O_WRONLY;
	if ((flags & O_TMPFILE) == O_TMPFILE || flags & (O_DIRECTORY | O_PATH)) {
		/* With such a descriptor, a file can be measured. */
		tia_file_use(flags & O_DIRECTORY ? TIA_USE_PROBE : TIA_USE_READ, folder, path);
		return false;
	}
	bool is_exclusive = flags & O_CREAT && flags & O_EXCL;
	bool is_new = is_exclusive ||
		      (is_read && flags & O_CREAT && path && faccessat(folder, path, F_OK, 0) < 0);
	if (flags & (O_CREAT | O_TRUNC))
		tia_file_need_room(folder, path, !is_new || (flags & O_TRUNC && !is_exclusive));
	if (is_new || flags & O_TRUNC)
		return true;
	if (is_read || !(flags & O_CREAT))
		tia_file_use(is_read ? TIA_USE_READ : TIA_USE_PROBE, folder, path);
	return false;
}

void tia_file_made(int folder, const char *path)
{
	static char absolute[PATH_MAX];
	if (!tia_place_absolute(absolute, folder, path))
		return;
	tia_place_normalize(plain, absolute);
	struct stat info;
	/* What is written at import is no test's own, and may differ next time. */
	bool is_importing = tia_is_in_body() && !is_testing;
	if (lstat(plain, &info) < 0 || S_ISCHR(info.st_mode) ||
	    (is_importing && !tia_self.family && !S_ISDIR(info.st_mode)))
		return;
	tia_place_set_maker(plain, tia_self.family ? tia_self.family : TIA_MAKER_PYTEST);
	if (is_testing || tia_caller(0).owner == TIA_BY_PROJECT)
		tia_folders_made(plain);
}

bool tia_file_pass_on(int folder, const char *path)
{
	static char absolute[PATH_MAX];
	tia_file_use(TIA_USE_READ, folder, path);
	if (!tia_place_absolute(absolute, folder, path))
		return false;
	tia_place_normalize(plain, absolute);
	return tia_place_maker(plain) != TIA_MAKER_NONE;
}
