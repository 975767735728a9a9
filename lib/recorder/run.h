#ifndef TIA_RECORDER_RUN_H
#define TIA_RECORDER_RUN_H

/* What all processes of one run share: a file that git tia makes, and that each of them maps. */

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define TIA_RUN_FILE "run"
/* The variable that leads a new program to its run: role, log, family and the run's folder. */
#define TIA_TRAIL "GIT_TIA_TRAIL"
#define TIA_TRAIL_FORMAT "%c %u %u %s"
/* The log of all that tia.command does before pytest starts. */
#define TIA_LAUNCHER 1U
#define TIA_LOG_FORMAT "child-%u"
/* Its inode differs in a container. */
#define TIA_MOUNTS "/proc/self/ns/mnt"
#define TIA_INODE_FORMAT "%ju:%ju"

typedef enum {
	TIA_ROLE_NONE = 0,	 /* nothing is observed */
	TIA_ROLE_LAUNCHER = 'L', /* on the way to pytest */
	TIA_ROLE_WORKER = 'W',	 /* on the way to being a worker of xdist */
	TIA_ROLE_PYTEST = 'P',
	TIA_ROLE_CHILD = 'C',	 /* started by a test, whose variables it has inherited */
	TIA_ROLE_ISOLATED = 'I', /* likewise, with variables that Python code has put together */
} TiaRole;

#define TIA_MAX_HISTORIES (1 << 16)
#define TIA_MAX_PROCESSES 1024
#define TIA_MAX_BROKEN_LOGS 1024

typedef struct {
	uint64_t device, number;
} TiaInode;

/* What first happened to a path. */
typedef struct {
	_Atomic uint64_t path; /* its hash; 0 for a free entry */
	_Atomic uint32_t maker;
} TiaHistory;

typedef struct {
	uint32_t size;		 /* of this struct, which tells another release's */
	char root[PATH_MAX];	 /* of the project */
	char home[PATH_MAX];	 /* of the recorder's Python */
	char bytecode[PATH_MAX]; /* where that is kept */
	TiaInode root_inode, namespace;
	char mount[PATH_MAX]; /* where a container has the project; else the root again */

	/* The first pytest fills these in. */
	atomic_bool is_described;
	char installed[4 * PATH_MAX]; /* the environment's folders, as a list of strings */
	char prefix[PATH_MAX];	      /* sys.prefix */
	char packages[PATH_MAX];      /* the folder that pytest is in */
	char python[PATH_MAX];	      /* the executable */

	atomic_bool has_gap; /* something was lost, and no one knows whose it was */
	_Atomic uint32_t broken_logs[TIA_MAX_BROKEN_LOGS];
	atomic_bool launcher_used_socket;
	_Atomic uint32_t last_log;
	_Atomic uint32_t n_processes;
	_Atomic uint64_t processes[TIA_MAX_PROCESSES]; /* family << 32 | pid; 0 for a free entry */
	TiaHistory histories[TIA_MAX_HISTORIES];
} TiaShared;

/* This process. A family is a child of a test with all its descendants, and is named by its log. */
typedef struct {
	TiaShared *run;
	TiaRole role;
	uint32_t log;
	uint32_t family;	/* 0 for pytest itself */
	bool is_own_python;	/* it runs pytest's interpreter, whose stack tells who is asking */
	bool is_starting;	/* that interpreter's recorder is yet to start */
	char folder[PATH_MAX];	/* of the run's logs */
	char library[PATH_MAX]; /* as LD_PRELOAD names it */
} TiaSelf;

extern TiaSelf tia_self;

/* Joins the run that a trail leads to. Without one, the process stays unobserved. */
void tia_run_join(const char *trail);
uint32_t tia_run_new_log(void);
static inline bool tia_is_child(void)
{
	return tia_self.role == TIA_ROLE_CHILD || tia_self.role == TIA_ROLE_ISOLATED;
}

/* The maker of a path is the family that has written it, or one of these. */
#define TIA_MAKER_NONE 0U
#define TIA_MAKER_PYTEST UINT32_MAX
#define TIA_MAKER_INPUT (UINT32_MAX - 1) /* it was read before anything wrote it */
uint32_t tia_run_maker(uint64_t path);
/* An input stays one. If there is no room, a path stays an input too. */
void tia_run_set_maker(uint64_t path, uint32_t maker);

void tia_run_add_process(pid_t pid, uint32_t family);
/* Calls `visit` for each process that was added and has not ended. */
void tia_run_each_process(void (*visit)(pid_t pid, uint32_t family));
/* 0 if the process has ended. */
pid_t tia_parent_of(pid_t pid);

#endif
