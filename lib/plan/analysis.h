#ifndef TIA_PLAN_ANALYSIS_H
#define TIA_PLAN_ANALYSIS_H

/* What the rules share while they work out an impact. Nothing outside lib/plan includes this. */

#include "plan/impact.h"
#include "plan/marks.h"
#include "plan/pairing.h"
#include "plan/resolve.h"

/* What a link of a chain of reasons costs the budget, without its text. */
#define TIA_BYTES_PER_CAUSE 96

typedef struct TiaModule TiaModule;

/* A place where a name is used. */
typedef struct {
	TiaModule *module;
	guint unit;
	guint flags;	     /* TiaRefFlags */
	gboolean in_head;    /* it is evaluated with the unit, and not when that is called */
	gboolean is_held;    /* the object is kept or looked into, and not merely called */
	gboolean is_loose;   /* as an attribute of an object that may be a module */
	const char *pattern; /* of the names that it reads, where they are computed */
} TiaReader;

/* A global of a module. */
typedef struct {
	TiaModule *module;
	char *name;
	TiaMark mark;
	TiaMask unspread; /* the bits that its readers have yet to get */
	GArray *readers;  /* TiaReader */
} TiaSymbol;

/* The marks on evaluating a unit at import. */
typedef struct {
	TiaMark mark;
	TiaMask local;	   /* bits that count toward a watch here, and spread no further */
	TiaMask as_member; /* the holder bits of its class, which count with their namers alone */
} TiaDefinition;

struct TiaModule {
	TiaSource *source;
	const TiaFile *file; /* NULL if the map lacks it */
	guint flags;	     /* TiaFileFlags; for a new file, those that it is likely to get */
	TiaPairing *pairing; /* NULL if the map has no units of it */
	TiaDefinition *definitions; /* for each unit as it is now */
	GHashTable *symbols;	    /* name -> TiaSymbol */
	GArray *readers;	    /* TiaReader: those that reach its names by a pattern */
	GPtrArray *star_importers;  /* TiaModule */
	GHashTable *documented;	    /* label -> cause, for units whose docstring may have changed */
	const TiaCause *fragile;    /* why importing it may now fail */
	gboolean may_close_cycle;   /* it has a new import of one of the project's modules */
	gboolean is_checked;	    /* that has been dealt with */
	gboolean is_awake;	    /* its effects have been applied, as those of a new import */
	gboolean is_foreseen;	    /* what importing it now does has been read from its text */
	TiaMask fixture_scope;	    /* the holder bit of the tests that see its fixtures, or 0 */
};

/* What has been found out about a file of the map. */
typedef struct {
	TiaModule *module;	  /* NULL until it is needed */
	TiaMark tests;		  /* applies to each of its tests */
	const TiaCause *reopened; /* why pytest has to collect it */
	const TiaCause *kept_for; /* or why it has to while any test runs */
	gboolean may_hold_new_tests;
	gboolean is_collected; /* for either reason, or for a selected test */
	gboolean is_changed;
} TiaFileState;

struct TiaImpact {
	const TiaMap *map;
	TiaWorld *world;
	const TiaRules *rules;
	TiaPlan *plan;
	TiaProgram *program;
	TiaBudget *budget; /* the program's */
	TiaWatches *watches;

	TiaFileState *files; /* these four are indexed as the map is */
	TiaMark *units;	     /* the marks on having run a unit */
	TiaMark *facts;
	TiaMark *sets;
	TiaDigest *observed;		/* each fact's value now */
	const TiaCause **invalidations; /* for each test, why its evidence is void, or NULL */
	TiaMark everyone;		/* applies to all tests */
	gboolean is_among_tests; /* what spreads now is what tests have left for later ones */
	gboolean has_news;	 /* a mark has grown since the sets' were worked out */

	GHashTable *modules;	 /* TiaSource -> TiaModule */
	GPtrArray *module_list;	 /* the same, in the order made */
	GHashTable *relations;	 /* "KIND key" -> 1 + index of a fact without value */
	GQueue unspread;	 /* TiaSymbol */
	GHashTable *attributes;	 /* name -> GArray of TiaReader; NULL until readers are indexed */
	GArray *computed;	 /* TiaReader: attributes with a pattern for a name */
	GArray *unreadable;	 /* TiaReader: code that may use any global at all */
	GHashTable *class_bits;	 /* holder bits; see rule-classes.c */
	GHashTable *member_bits; /* name of a changed member -> its namer bits */
	GHashTable *declared;	 /* names that a library may have been told to look up */
	GHashTable *abstract;	 /* names of methods that may be abstract */
	GHashTable *libraries;	 /* top-level names of those that the project's code uses */
	TiaOutsiders outsiders;	 /* empty until it is needed */
	GHashTable *spelled;	 /* name -> whether they may spell it */
	GPtrArray *new_tests;	 /* paths of new files that look like tests */
	GHashTable *collected;	 /* see rule-pytest.c; NULL until it is needed */
	GHashTable *scanned;	 /* see rule-files.c; NULL until it is needed */
	gboolean *repinned;	 /* for each fact; NULL until it is needed */
	TiaImpact *strict;	 /* see excuses.c; NULL until it is needed */
	TiaRules strict_rules;
	guint64 excuse;	       /* the settings that it does without */
	GHashTable *importers; /* see rule-imports.c */
};

/* Where a walk through the files of the map and of the world, in order of path, has come to. */
typedef struct {
	guint file;		   /* TIA_NO_FILE if only the world has this path */
	const TiaTreeEntry *entry; /* NULL if only the map has it */
	guint next_file;
	guint next_entry;
} TiaFilePair;

/* impact.c: start with a zeroed pair. Returns FALSE at the end. */
gboolean tia_next_file_pair(const TiaImpact *impact, TiaFilePair *pair);

/* modules.c */
TiaModule *tia_module_of(TiaImpact *impact, TiaSource *source);
TiaModule *tia_module_at(TiaImpact *impact, const char *path);
void tia_module_free(TiaModule *module);
TiaSymbol *tia_module_symbol(TiaImpact *impact, TiaModule *module, const char *name);
/* The map's counterpart of a unit as it is now, or TIA_NO_UNIT. */
guint tia_module_old_unit(const TiaModule *module, guint unit);
/* The reverse, with its module. */
guint tia_current_unit(TiaImpact *impact, guint old, TiaModule **module);
/* A link that says "LABEL text" about a unit. */
const TiaCause *tia_module_cause(TiaImpact *impact, const TiaModule *module, guint unit,
				 const TiaCause *from, const char *text);

static inline const TiaUnit *tia_module_unit(const TiaModule *module, guint unit)
{
	return &module->source->outline->units[unit];
}

/* readers.c: finds, once, where every name of the loaded modules is used. */
void tia_readers_index(TiaImpact *impact);

/* marking.c */
void tia_mark_run(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark);
/* NULL if the map has no such fact. */
TiaMark *tia_relation_mark(const TiaImpact *impact, TiaFactKind kind, const char *key);
void tia_mark_relation(TiaImpact *impact, TiaFactKind kind, const char *key, TiaMark mark);
void tia_mark_symbol(TiaImpact *impact, TiaModule *module, const char *name, TiaMark mark);
void tia_mark_reader(TiaImpact *impact, const TiaReader *reader, const char *name, TiaMark mark);
void tia_mark_definition(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark,
			 TiaMask local);
/* Marks the names that a unit, new or old, binds in `owner`: a class, or TIA_NO_UNIT. */
void tia_mark_bound_names(TiaImpact *impact, TiaModule *module, guint owner, const TiaShape *shape,
			  TiaMark mark);

/* symbols.c */
void tia_spread_symbol(TiaImpact *impact, TiaSymbol *symbol);
/* The names that are asked of a module, and that it does not bind. */
void tia_mark_unbound_names(TiaImpact *impact, TiaModule *module, TiaMark mark);

/* spread.c: spreads all marks as far as they go. */
void tia_spread(TiaImpact *impact);
/* Then those of containers that tests have filled, too late for any import. Returns whether any. */
gboolean tia_spread_among_tests(TiaImpact *impact);

/* The rules, each in the file of its name. */
void tia_rule_whole_map(TiaImpact *impact);
void tia_rule_facts(TiaImpact *impact);
void tia_rule_files(TiaImpact *impact);
void tia_rule_fills(TiaImpact *impact, guint old);

void tia_rule_units(TiaImpact *impact, TiaModule *module, gboolean is_wholly_changed);

typedef enum {
	TIA_MEMBER_VALUE,
	TIA_MEMBER_METHOD,
	TIA_MEMBER_SIGNATURE, /* of a method, which is otherwise as it was */
	TIA_MEMBER_ORDER,     /* of all members, so that it has no name */
} TiaMemberChange;

void tia_rule_member(TiaImpact *impact, TiaModule *module, guint class_unit, const char *name,
		     TiaMemberChange change, const TiaCause *cause);
void tia_rule_class(TiaImpact *impact, TiaModule *module, guint class_unit, TiaMark mark);
void tia_rule_constructor(TiaImpact *impact, TiaModule *module, guint constructor,
			  const TiaCause *cause);
void tia_rule_subclasses(TiaImpact *impact, TiaMark mark);
/* Who looks at its members: 0 for a plain class, else TIA_HAS_FIELDS and perhaps TIA_IS_OPEN. */
TiaMask tia_class_traits(TiaImpact *impact, TiaPlace class);
/* Whether it is known to derive from unittest.TestCase. */
gboolean tia_is_test_case(TiaImpact *impact, TiaPlace class);

void tia_rule_annotated(TiaImpact *impact, const TiaReader *reader, const TiaCause *cause);
void tia_rule_metadata(TiaImpact *impact, TiaModule *module, guint unit, const TiaCause *cause);

void tia_rule_effects(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark);
void tia_rule_old_effects(TiaImpact *impact, TiaModule *module, guint old_unit, TiaMark mark);
void tia_rule_new_imports(TiaImpact *impact, TiaModule *module, guint unit, const TiaCause *cause);
void tia_rule_lost_imports(TiaImpact *impact, TiaModule *module, guint old_unit,
			   const TiaCause *cause);
void tia_rule_import_order(TiaImpact *impact, TiaModule *module, const TiaCause *cause);
/* For a new module in a directory that is listed, perhaps in order to import all of it. */
void tia_rule_scanned_module(TiaImpact *impact, const char *path, const TiaCause *cause);
void tia_rule_confirm(TiaImpact *impact, const TiaMap *recorded);
void tia_rule_written_facts(TiaImpact *impact, const GArray *written);
/* Returns whether the recorded tests left a global changed that tests used to leave alone. */
gboolean tia_rule_leaks(TiaImpact *impact, const TiaMap *recorded);
/* Whether importing a file changes something outside it. */
gboolean tia_has_foreign_effects(const TiaMap *map, const TiaFile *file);

void tia_rule_pytest_name(TiaImpact *impact, TiaSymbol *symbol, TiaMark mark);
void tia_rule_pytest_fixture(TiaImpact *impact, TiaModule *module, const char *name,
			     guint unit_flags, const TiaCause *cause);
void tia_rule_pytest_collection(TiaImpact *impact, TiaModule *module, guint unit, TiaMark mark);
void tia_reopen(TiaImpact *impact, guint file, const TiaCause *cause, gboolean may_hold_new_tests);

/* Returns whether it marked anything. */
gboolean tia_rule_import_checks(TiaImpact *impact);
void tia_rule_keep_effects(TiaImpact *impact);
/* Whether collection is sure to import a file, through imports that have not changed. */
gboolean tia_is_still_imported(TiaImpact *impact, guint file);

void tia_rule_steps(TiaImpact *impact);
void tia_rule_prerequisites(TiaImpact *impact);

/* rule-facts.c: whether the project's files have changed in what decides a fact of the machine. */
gboolean tia_is_repinned(TiaImpact *impact, guint fact);

/* rule-red.c */
void tia_rule_red_runs(TiaImpact *impact);

/* excuses.c */
/* The same impact without the settings that leave tests out. NULL if they have made no difference.
 */
TiaImpact *tia_impact_strict(TiaImpact *impact);
/* Whether a pending test is one that the present settings leave out. */
gboolean tia_is_excused(const TiaImpact *impact, const TiaTest *test);
/* What a test's excuse becomes once only the strict impact has selected it. */
guint64 tia_add_excuse(const TiaImpact *impact, const TiaTest *test);
void tia_note_excused(TiaImpact *impact);

/* verdicts.c */
void tia_judge_tests(TiaImpact *impact);
void tia_list_collects(TiaImpact *impact);

#endif
