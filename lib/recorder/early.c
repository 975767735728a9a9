#include "recorder/early.h"

#include "recorder/backlog.h"
#include "recorder/files.h"
#include "recorder/places.h"
#include "recorder/run.h"
#include "recorder/text.h"

#include <fcntl.h>

static void replay(bool wants_all)
{
	static char plain[PATH_MAX];
	const TiaCaller anyone = {.owner = TIA_BY_PROJECT};
	bool was_starting = tia_self.is_starting;
	tia_self.is_starting = false;
	for (size_t i = 0; i < tia_backlog()->count; i++) {
		const TiaEarlyUse *item = (const TiaEarlyUse *)tia_backlog()->items + i;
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
