/* The maps that vouch for no test at all. */

#include "select/analysis.h"

#include "git/key.h"

static const char *find_flaw(const TiaMap *map)
{
	if (map->is_outdated)
		return "the map is from git tia 0.1.0, whose passes have to be confirmed once";
	if (!map->session)
		return "no run has finished yet";
	/* Without its outline, nothing shows what such a module reads and changes. */
	for (guint i = 0; i < map->files->len; i++)
		if (tia_token_find(tia_map_file(map, i)->path))
			return "the note withholds a module that git does not track, and that this "
			       "clone has otherwise or under another key; " TIA_KEY_HINT;
	return NULL;
}

void tia_rule_whole_map(TiaImpact *impact)
{
	const char *flaw = find_flaw(impact->map);
	if (flaw)
		impact->everyone = tia_hit(tia_plan_cause(impact->plan, NULL, NULL, 0, "%s", flaw));
}
