/* Reads sources that end in NUL, and prints for each a line with the shapes of its units. */

#include "source/outline.h"
#include "source/parse.h"

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
	char *source = NULL;
	size_t room = 0;
	for (ssize_t length; (length = getdelim(&source, &room, '\0', stdin)) > 0;) {
		g_autoptr(TiaOutline) outline = tia_outline_parse(source, length - 1);
		for (guint i = 0; i < outline->n_units; i++) {
			const TiaShape *shape = &outline->units[i].shape;
			printf("%d %d %s", shape->kind, (int)shape->parent, shape->name);
			for (int part = 0; part < TIA_N_PRINTS; part++)
				printf(" %" G_GINT64_MODIFIER "x", shape->prints[part]);
			putchar(';');
		}
		putchar('\n');
	}
	free(source);
	return 0;
}
