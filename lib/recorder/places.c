#include "recorder/places.h"

#include "recorder/run.h"
#include "recorder/table.h"
#include "recorder/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_LINKS 40

static const char *const system_folders[] = {
	"/bin", "/dev",	 "/etc",  "/lib", "/lib64", "/nix/store",
	"/run", "/proc", "/sbin", "/sys", "/usr",
};

/* What tools keep beside the sources, and would make again. */
static const char *const bookkeeping[] = {".coverage", ".git", ".hypothesis", ".pytest_cache",
					  "__pycache__"};

bool tia_place_absolute(char *absolute, int folder, const char *path)
{
	if (!path || !*path)
		return false;
	if (*path == '/')
		return tia_copy(absolute, PATH_MAX, path);
	if (folder == AT_FDCWD && !getcwd(absolute, PATH_MAX))
		return false;
	if (folder != AT_FDCWD) {
		char link[32];
		(void)snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
		ssize_t length = readlink(link, absolute, PATH_MAX - 1);
		absolute[length > 0 ? length : 0] = '\0';
	}
	size_t length = strlen(absolute);
	if (*absolute != '/' || length + 2 >= PATH_MAX)
		return false;
	absolute[length++] = '/';
	return tia_copy(absolute + length, PATH_MAX - length, path);
}

/* Takes the first name of `*rest` to the end of `path`, and returns whether that made it longer. */
static bool step(char *path, size_t *length, const char **rest)
{
	const char *name = *rest + strspn(*rest, "/");
	size_t size = strcspn(name, "/");
	*rest = name + size;
	bool is_name = size && !(size <= 2 && strncmp(name, "..", size) == 0) &&
		       *length + size + 2 <= PATH_MAX;
	if (is_name) {
		path[(*length)++] = '/';
		memcpy(path + *length, name, size);
		*length += size;
	} else if (size == 2) {
		while (*length && path[--*length] != '/')
			continue;
	}
	path[*length] = '\0';
	return is_name;
}

static void end_path(char *path, size_t length)
{
	if (!length)
		memcpy(path, "/", sizeof "/");
}

void tia_place_normalize(char *plain, const char *absolute)
{
	size_t length = 0;
	while (*absolute)
		step(plain, &length, &absolute);
	end_path(plain, length);
}

void tia_place_resolve(char *real, const char *absolute)
{
	/* These are behind the lock, and a thread's stack may be small. */
	static char todo[PATH_MAX], target[PATH_MAX];
	size_t length = 0;
	int links = 0;
	for (const char *rest = absolute; *rest;) {
		size_t before = length;
		ssize_t size = step(real, &length, &rest) && links < MAX_LINKS
				       ? readlink(real, target, sizeof target)
				       : 0;
		if (size <= 0 || size + strlen(rest) >= sizeof target)
			continue;
		links++;
		length = *target == '/' ? 0 : before;
		real[length] = '\0';
		tia_copy(target + size, sizeof target - size, rest);
		tia_copy(todo, sizeof todo, target);
		rest = todo;
	}
	end_path(real, length);
}

void tia_place_resolve_module(char *real, const char *absolute)
{
	static TiaTable folders;
	static char folder[PATH_MAX];
	const char *name = strrchr(absolute, '/');
	tia_copy(folder, name - absolute + 1, absolute);
	const char **known = readlink(absolute, real, 1) < 0
				     ? tia_table_get(&folders, folder, sizeof *known)
				     : NULL;
	if (known && !*known) {
		tia_place_resolve(real, folder);
		*known = tia_keep(real[1] ? real : "");
	}
	if (!known || !*known || snprintf(real, PATH_MAX, "%s%s", *known, name) >= PATH_MAX)
		tia_place_resolve(real, absolute);
}

const char *tia_place_below(const char *folder, const char *plain)
{
	const char *rest = *folder ? tia_after(plain, folder) : NULL;
	if (!rest || !*rest || rest[-1] == '/')
		return rest;
	return *rest == '/' ? rest + 1 : NULL;
}

const char *tia_place_below_root(const char *plain)
{
	const char *inside = tia_place_below(tia_self.run->mount, plain);
	return inside ? inside : tia_place_below(tia_self.run->root, plain);
}

static bool has_name(const char *path, const char *name)
{
	size_t length = strlen(name);
	for (const char *found = path; (found = strstr(found, name)); found += length)
		if ((found == path || found[-1] == '/') && (!found[length] || found[length] == '/'))
			return true;
	return false;
}

/* coverage.py names the data of each process .coverage.HOST.PID.RANDOM. */
static bool is_parallel_coverage(const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *host = tia_after(slash ? slash + 1 : path, ".coverage.");
	const char *random = host ? strrchr(host, '.') : NULL;
	return random && random > host && random[-1] >= '0' && random[-1] <= '9';
}

bool tia_place_is_bookkeeping(const char *path)
{
	for (size_t i = 0; i < TIA_COUNT(bookkeeping); i++)
		if (has_name(path, bookkeeping[i]))
			return true;
	return is_parallel_coverage(path);
}

/* The environment is compared by its distributions, wherever it lies. */
static bool is_installed(const char *plain)
{
	const TiaShared *run = tia_self.run;
	for (const char *folder = run->is_described ? run->installed : ""; *folder;
	     folder += strlen(folder) + 1)
		if (tia_place_below(folder, plain))
			return true;
	return tia_place_below(tia_self.folder, plain) ||
	       (tia_place_below(run->home, plain) && !tia_place_below(run->home, run->root));
}

const char *tia_place_in_project(const char *plain)
{
	const char *inside = tia_place_below_root(plain);
	return inside && !is_installed(plain) && !tia_place_is_bookkeeping(inside) ? inside : NULL;
}

bool tia_place_is_cache(const char *plain)
{
	const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	const char *in_home = home ? tia_place_below(home, plain) : NULL;
	return (chosen && tia_place_below(chosen, plain)) ||
	       (in_home && tia_place_below(".cache", in_home));
}

bool tia_place_is_system(const char *plain)
{
	for (size_t i = 0; i < TIA_COUNT(system_folders); i++)
		if (tia_place_below(system_folders[i], plain))
			return !tia_place_below_root(plain);
	return false;
}

static bool is_in_packages(const char *plain)
{
	return has_name(plain, "site-packages") || has_name(plain, "dist-packages");
}

bool tia_place_is_uncompared(const char *plain)
{
	return (tia_place_is_system(plain) || is_installed(plain)) && !is_in_packages(plain) &&
	       !tia_ends_with(plain, ".py") && !tia_ends_with(plain, ".zip") &&
	       !tia_equal(plain, "/dev/null");
}

const char *tia_place_key(const char *plain)
{
	/* Only the packages of another Python are known by nothing but their files. */
	bool knows_packages = tia_self.is_own_python || !tia_is_child();
	bool is_package = is_in_packages(plain);
	if (tia_place_below_root(plain))
		return is_package && tia_self.role == TIA_ROLE_LAUNCHER
			       ? NULL
			       : tia_place_in_project(plain);
	if (tia_place_below(plain, tia_self.run->root) ||
	    tia_place_below(plain, tia_self.run->mount) || tia_place_is_system(plain) ||
	    is_installed(plain) || tia_place_is_bookkeeping(plain) ||
	    (is_package && knows_packages))
		return NULL;
	return plain;
}

uint32_t tia_place_maker(const char *plain)
{
	uint32_t nearest = TIA_MAKER_NONE;
	uint64_t hash = TIA_HASH_START;
	for (const char *name = plain; *name;) {
		size_t size = 1 + strcspn(name + 1, "/");
		hash = tia_hash(hash, name, size);
		name += size;
		uint32_t maker = tia_run_maker(hash);
		if (maker && maker != TIA_MAKER_INPUT)
			nearest = maker;
	}
	return nearest;
}

void tia_place_set_maker(const char *plain, uint32_t maker)
{
	if (tia_place_maker(plain) != maker)
		tia_run_set_maker(tia_hash(TIA_HASH_START, plain, strlen(plain)), maker);
}
