/* What happens as the recorder is loaded into a program, and as that ends. */

#include "recorder/start.h"

#include "recorder/children.h"
#include "recorder/container.h"
#include "recorder/early.h"
#include "recorder/guard.h"
#include "recorder/loaded.h"
#include "recorder/places.h"
#include "recorder/program.h"
#include "recorder/sightings.h"
#include "recorder/text.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#define PROGRAM "/proc/self/exe"

static char program[PATH_MAX];
static char **first_environment;

static void keep_environment(void)
{
	size_t count = 0;
	while (environ[count])
		count++;
	first_environment = tia_allocate((count + 1) * sizeof *environ);
	if (first_environment)
		memcpy(first_environment, environ, count * sizeof *environ);
}

char *const *tia_first_environment(void)
{
	return first_environment ? first_environment : environ;
}

/* A shell has a getenv() of its own, which knows nothing until the shell has started. */
static const char *find_trail(void)
{
	for (char **entry = environ; *entry; entry++)
		if (tia_after(*entry, TIA_TRAIL "="))
			return tia_after(*entry, TIA_TRAIL "=");
	return NULL;
}

void tia_start(void)
{
	Dl_info self;
	if (!dladdr(&tia_self, &self) || !tia_copy(tia_self.library, PATH_MAX, self.dli_fname))
		return;
	tia_run_join(find_trail());
	/* Such a launcher starts pytest unseen, with the variables as it finds them. */
	if (tia_self.role && !tia_is_child() &&
	    tia_program_inspect(PROGRAM, NULL) == TIA_PROGRAM_DIRECT) {
		tia_self.role = TIA_ROLE_NONE;
		return;
	}
	tia_child_restore(environ);
	if (!tia_self.role)
		return;
	keep_environment();
	tia_container_look();
	if (readlink(PROGRAM, program, sizeof program - 1) < 0)
		tia_self.run->has_gap = true;
	if (tia_is_child())
		tia_log_append(tia_self.log, "", 0);
	tia_run_add_process(getpid(), tia_self.family);
}

/* Nothing else tells when a program of the environment, such as a linter, has been upgraded. */
static void see_program(void)
{
	const char *inside = tia_place_below_root(program);
	if (tia_is_child() && !tia_place_is_system(program) && !tia_place_maker(program))
		tia_see("read", inside ? inside : program, TIA_REACH_OWN);
}

void tia_start_as_foreign(void)
{
	bool reads_all = tia_loaded_walks_environment();
	TIA_OBSERVE () {
		tia_self.is_own_python = false;
		tia_early_release();
		tia_self.is_starting = false;
		see_program();
		if (reads_all && tia_self.role != TIA_ROLE_ISOLATED)
			tia_see("variable", "*", TIA_REACH_OWN);
	}
	tia_loaded_see_all();
}

void tia_start_program(void)
{
	tia_python_find();
	/* A look-up that has failed leaves a message for the program to find. */
	dlerror();
	tia_self.is_starting =
		py.minor && (!tia_is_child() || tia_equal(program, tia_self.run->python));
	if (!tia_self.is_starting)
		tia_start_as_foreign();
}

__attribute__((destructor)) static void on_exit_of_program(void)
{
	/* It was a helper of the launcher, and never came to run pytest. */
	if (tia_self.is_starting && tia_self.role == TIA_ROLE_LAUNCHER)
		tia_start_as_foreign();
	else if (tia_is_child())
		tia_loaded_see_all();
}
