#include "recorder/early.h"

#include "recorder/places.h"
#include "recorder/run.h"
#include "recorder/text.h"

#include <fcntl.h>

typedef struct {
	const char *name; /* an absolute path, or a variable */
	TiaUse use;
	bool is_variable;
	bool outlasts_start; /* it matters even if the recorder starts */
} Held;

static TiaList held;

static void hold(const char *name, Held item)
{
	item.name = tia_keep(name);
	Held *place = item.name ? tia_list_add(&held, sizeof item) : NULL;
	if (place)
		*place = item;
	else
		tia_self.run->has_gap = true;
}

void tia_early_file(TiaUse use, const char *absolute)
{
	bool is_project;
	hold(absolute, (Held){.use = use, .outlasts_start = !tia_early_caller(&is_project)});
}

void tia_early_variable(const char *name)
{
	bool is_project;
	bool is_tool = tia_early_caller(&is_project);
	/* Those of pytest's own interpreter show in its flags and its import path. */
	bool is_setting = tia_is_child() && tia_after(name, "PYTHON");
	hold(name,
	     (Held){.is_variable = true, .outlasts_start = is_setting || (is_project && !is_tool)});
}

static void replay(bool wants_all)
{
	static char plain[PATH_MAX];
	const TiaCaller anyone = {.owner = TIA_BY_PROJECT};
	bool was_starting = tia_self.is_starting;
	tia_self.is_starting = false;
	for (size_t i = 0; i < held.count; i++) {
		Held *item = (Held *)held.items + i;
		if (!wants_all && !item->outlasts_start)
			continue;
		if (item->is_variable) {
			if (tia_self.role != TIA_ROLE_ISOLATED)
				tia_see("variable", item->name, TIA_REACH_OWN);
			continue;
		}
		tia_place_normalize(plain, item->name);
		if (wants_all || tia_place_in_project(plain))
			tia_file_use_by(&anyone, item->use, AT_FDCWD, item->name);
	}
	tia_self.is_starting = was_starting;
}

void tia_early_adopt(void)
{
	replay(false);
	tia_self.is_starting = false;
}

void tia_early_release(void)
{
	if (tia_self.is_starting)
		replay(true);
}
