/* The maps that vouch for no test at all. */

#include "select/marking.h"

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

void tia_rule_whole_map(TiaMarking *marking)
{
	const char *flaw = find_flaw(marking->map);
	if (flaw)
		marking->everyone =
			tia_hit(tia_cause_new(marking->causes, NULL, NULL, 0, "%s", flaw));
}
