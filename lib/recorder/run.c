#include "recorder/run.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_PROBES 256

TiaSelf tia_self;

static TiaShared *map_shared(const char *folder)
{
	char path[PATH_MAX + sizeof TIA_RUN_FILE];
	(void)snprintf(path, sizeof path, "%s/" TIA_RUN_FILE, folder);
	int file = open(path, O_RDWR | O_CLOEXEC);
	if (file < 0)
		return NULL;
	TiaShared *run =
		lseek(file, 0, SEEK_END) == sizeof *run
			? mmap(NULL, sizeof *run, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
			: MAP_FAILED;
	close(file);
	return run == MAP_FAILED || run->size != sizeof *run ? NULL : run;
}

void tia_run_join(const char *trail)
{
	if (!trail || !*trail)
		return;
	char *rest;
	tia_self.log = strtoul(trail + 1, &rest, 10);
	tia_self.family = strtoul(rest, &rest, 10);
	if (*rest != ' ' || strlen(rest) > sizeof tia_self.folder)
		return;
	memcpy(tia_self.folder, rest + 1, strlen(rest));
	tia_self.run = map_shared(tia_self.folder);
	if (tia_self.run)
		tia_self.role = (TiaRole)*trail;
}

uint32_t tia_run_new_log(void)
{
	return TIA_LAUNCHER + 1 + atomic_fetch_add(&tia_self.run->last_log, 1);
}

static TiaHistory *find_history(uint64_t path, bool may_add)
{
	for (unsigned i = 0; i < MAX_PROBES; i++) {
		TiaHistory *entry = &tia_self.run->histories[(path + i) % TIA_MAX_HISTORIES];
		uint64_t found = entry->path;
		if (!found && !may_add)
			return NULL;
		if ((!found && atomic_compare_exchange_strong(&entry->path, &found, path)) ||
		    found == path)
			return entry;
	}
	return NULL;
}

uint32_t tia_run_maker(uint64_t path)
{
	TiaHistory *entry = find_history(path, false);
	return entry ? entry->maker : TIA_MAKER_NONE;
}

void tia_run_set_maker(uint64_t path, uint32_t maker)
{
	TiaHistory *entry = find_history(path, true);
	if (entry && entry->maker != TIA_MAKER_INPUT)
		entry->maker = maker;
}

pid_t tia_parent_of(pid_t pid)
{
	char text[256];
	(void)snprintf(text, sizeof text, "/proc/%d/stat", (int)pid);
	int file = open(text, O_RDONLY | O_CLOEXEC);
	ssize_t length = file < 0 ? -1 : read(file, text, sizeof text - 1);
	if (file >= 0)
		close(file);
	text[length > 0 ? length : 0] = '\0';
	const char *state = strrchr(text, ')');
	if (!state || strlen(state) < sizeof ") S 1")
		return kill(pid, 0) == 0 || errno != ESRCH;
	pid_t parent = (pid_t)strtol(state + sizeof ") S", NULL, 10);
	return state[2] == 'Z' ? 0 : parent ? parent : 1;
}

void tia_run_each_process(void (*visit)(pid_t pid, uint32_t family))
{
	TiaShared *run = tia_self.run;
	pid_t self = getpid();
	for (uint32_t i = 0; i < run->n_processes && i < TIA_MAX_PROCESSES; i++) {
		uint64_t entry = run->processes[i];
		if (entry && (pid_t)(uint32_t)entry != self &&
		    !tia_parent_of((pid_t)(uint32_t)entry))
			atomic_compare_exchange_strong(&run->processes[i], &entry, 0);
		else if (entry && visit)
			visit((pid_t)(uint32_t)entry, entry >> 32);
	}
}

static bool try_to_add(uint64_t entry)
{
	TiaShared *run = tia_self.run;
	for (uint32_t i = 0; i < run->n_processes && i < TIA_MAX_PROCESSES; i++)
		if (run->processes[i] == entry)
			return true;
	for (uint32_t i = 0; i < TIA_MAX_PROCESSES; i++) {
		uint64_t none = 0;
		if (run->processes[i] ||
		    !atomic_compare_exchange_strong(&run->processes[i], &none, entry))
			continue;
		for (uint32_t count = run->n_processes; count <= i;)
			atomic_compare_exchange_weak(&run->n_processes, &count, i + 1);
		return true;
	}
	return false;
}

void tia_run_add_process(pid_t pid, uint32_t family)
{
	uint64_t entry = (uint64_t)family << 32 | (uint32_t)pid;
	if (!family || try_to_add(entry))
		return;
	tia_run_each_process(NULL);
	if (!try_to_add(entry))
		tia_self.run->has_gap = true;
}
