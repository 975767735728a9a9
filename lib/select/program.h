#ifndef TIA_SELECT_PROGRAM_H
#define TIA_SELECT_PROGRAM_H

#include "map/map.h"
#include "select/budget.h"
#include "select/inputs.h"

/* A top-level unit that binds a name. */
typedef struct {
	guint unit;
	const char *import; /* the chain that it binds the name to, if by an import; else NULL */
} TiaBinding;

/* A module of the project as it is now. One that is gone, or a bare directory, has no units. */
typedef struct {
	char *path;
	char *package; /* the directory of its submodules, or NULL */
	const TiaOutline *outline;
	GHashTable *bindings; /* name -> GArray of TiaBinding; "*" for star imports */
	GHashTable *members;  /* for tia_source_member(); NULL until that needs it */
	GArray *stars;	      /* these two are for stars.c, and NULL until it needs them */
	GHashTable *providers;
} TiaSource;

/* A unit of a source. */
typedef struct {
	TiaSource *source;
	guint unit;
} TiaPlace;

static inline const TiaUnit *tia_place_unit(TiaPlace place)
{
	return &place.source->outline->units[place.unit];
}

/* The project's modules, loaded as they are asked for. The map tells what their names are. */
typedef struct TiaProgram TiaProgram;

/* Borrows all arguments. */
TiaProgram *tia_program_new(const TiaMap *map, TiaInputs *inputs, const TiaSettings *settings);
void tia_program_free(TiaProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TiaProgram, tia_program_free)

/* That of all analysis of this program. */
TiaBudget *tia_program_budget(TiaProgram *program);

/* Never NULL. */
TiaSource *tia_program_source(TiaProgram *program, const char *path);
/* The module or package at a path without suffix, or NULL. */
TiaSource *tia_program_module_at(TiaProgram *program, const char *stem);
/* The module or package of that name directly in a package, or NULL. */
TiaSource *tia_program_submodule(TiaProgram *program, const TiaSource *package, const char *name);
/* The package that `dots` leading dots name in a relative import, or NULL. */
TiaSource *tia_program_package_above(TiaProgram *program, const TiaSource *source, gsize dots);
/* The sources that a top-level name can import: empty if it is not the project's. */
const GPtrArray *tia_program_top_level(TiaProgram *program, const char *name);
/* The directories that the project's modules were imported from. */
const GPtrArray *tia_program_roots(TiaProgram *program);
/* Whether a dotted name is from an installed library other than pytest. */
gboolean tia_program_is_library(TiaProgram *program, const char *name);

/* NULL if the source has none. */
const GArray *tia_source_bindings(const TiaSource *source, const char *name);
/* Whether a module can have globals that no unit of it binds. */
gboolean tia_source_is_open(const TiaSource *source);
/* The last unit of a class's body to bind a name, or TIA_NO_UNIT. */
guint tia_source_member(TiaSource *source, guint class_unit, const char *name);

static inline TiaPlace tia_place_member(TiaPlace class, const char *name)
{
	return (TiaPlace){class.source, tia_source_member(class.source, class.unit, name)};
}

#endif
