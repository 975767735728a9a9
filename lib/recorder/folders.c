#include "recorder/folders.h"

#include "recorder/guard.h"
#include "recorder/places.h"
#include "recorder/run.h"
#include "recorder/sightings.h"
#include "recorder/text.h"

#include <stdio.h>

static TiaList made; /* of paths */

void tia_folders_made(const char *plain)
{
	const char *kept = tia_self.role == TIA_ROLE_PYTEST && !tia_ends_with(plain, "/__pycache__")
				   ? tia_keep(plain)
				   : NULL;
	const char **place = kept ? tia_list_add(&made, sizeof *place) : NULL;
	if (place)
		*place = kept;
	tia_self.run->has_gap |= kept && !place;
}

void tia_folders_used(const char *plain, bool is_listed)
{
	static char key[PATH_MAX + sizeof ":/"];
	const char *path = tia_place_in_project(plain);
	if (!path)
		return;
	const char *slash = strrchr(path, '/');
	size_t length = is_listed ? strlen(path) : slash ? (size_t)(slash - path) : 0;
	(void)snprintf(key, sizeof key, "%.*s:/", (int)length, path);
	tia_see("touches", key, TIA_REACH_OWN);
}

TIA_PROCEDURE(take_made)
{
	TiaList taken = {0};
	TIA_OBSERVE_QUICKLY ()
		if (made.count) {
			taken = made;
			made = (TiaList){0};
		}
	PyObject *paths = py.PyList_New(0);
	for (size_t i = 0; paths && i < taken.count; i++) {
		TIA_OWNED path = py.PyUnicode_DecodeFSDefault(((const char **)taken.items)[i]);
		tia_self.run->has_gap |= !path || py.PyList_Append(paths, path) < 0;
	}
	py.PyErr_Clear();
	tia_list_free(&taken);
	return paths;
}

const PyMethodDef tia_folder_methods[] = {
	TIA_METHOD("take_made", take_made, METH_NOARGS),
	{0},
};
