#include "map/fact.h"

#include "git/key.h"

#include <string.h>

gboolean tia_fact_is_observation(const TiaFact *fact)
{
	return fact->kind < TIA_FACT_IMPORTS || fact->kind == TIA_FACT_CYTHON ||
	       fact->kind == TIA_FACT_CHECKOUT || fact->kind == TIA_FACT_LINE;
}

gboolean tia_fact_is_environment(const TiaFact *fact)
{
	return fact->kind >= TIA_FACT_VARIABLE && fact->kind <= TIA_FACT_PYTHON;
}

gboolean tia_fact_names_a_path(const TiaFact *fact)
{
	return fact->kind <= TIA_FACT_CONFIG || fact->kind == TIA_FACT_SITE ||
	       (fact->kind >= TIA_FACT_IMPORTS && fact->kind <= TIA_FACT_RUNS);
}

gboolean tia_fact_holds(const TiaFact *fact, TiaDigest now)
{
	return fact->value == now && now != TIA_DIGEST_UNKNOWN;
}

static const char *verb(const TiaFact *fact, TiaDigest now, const char *came, const char *went)
{
	if (fact->value == TIA_DIGEST_UNKNOWN)
		return "may have changed";
	if (fact->value == TIA_DIGEST_ABSENT)
		return came;
	return now == TIA_DIGEST_ABSENT ? went : "changed";
}

static const char *withheld_thing(TiaFactKind kind)
{
	switch (kind) {
	case TIA_FACT_VARIABLE:
		return "a variable";
	case TIA_FACT_OPTIONS:
		return "pytest's options";
	case TIA_FACT_LIST:
		return "a directory's listing";
	case TIA_FACT_CHECKOUT:
		return "what git said of the checkout";
	default:
		return "a file that git does not track";
	}
}

static char *describe_withheld(const TiaFact *fact)
{
	gboolean is_named = fact->kind == TIA_FACT_VARIABLE && !tia_token_find(fact->key) &&
			    !strpbrk(fact->key, TIA_ALL_VARIABLES TIA_VARIABLE_NAMES);
	return g_strdup_printf("the note withholds %s%s; " TIA_KEY_HINT,
			       is_named ? "the variable " : withheld_thing(fact->kind),
			       is_named ? fact->key : "");
}

char *tia_fact_changed_path(const TiaFact *fact)
{
	const char *line;
	if (fact->kind == TIA_FACT_LINE)
		return tia_touched_path(fact->key, &line);
	if (fact->kind > TIA_FACT_CONFIG || fact->flags & TIA_FACT_WITHHELD ||
	    tia_token_find(fact->key))
		return NULL;
	return g_strconcat(*fact->key ? fact->key : ".", fact->kind == TIA_FACT_LIST ? "/" : "",
			   NULL);
}

char *tia_fact_describe_change(const TiaFact *fact, TiaDigest now)
{
	const char *key = fact->key;
	if (fact->flags & TIA_FACT_WITHHELD)
		return describe_withheld(fact);
	if (tia_token_find(key))
		return g_strdup("a file or variable that the note does not name is missing here");
	switch (fact->kind) {
	case TIA_FACT_LIST:
		return g_strdup("its listing changed");
	case TIA_FACT_MODULE:
		return g_strdup("can now be imported");
	case TIA_FACT_CONFIG:
		return g_strdup("pytest's configuration changed");
	case TIA_FACT_VARIABLE:
		if (g_str_equal(key, TIA_ALL_VARIABLES) || g_str_equal(key, TIA_VARIABLE_NAMES))
			return g_strdup("the environment variables, read as a whole, changed");
		if (g_str_equal(key, TIA_ADDED_ARGUMENTS))
			return g_strdup("the arguments that tia.command gives pytest changed");
		return g_strdup_printf("the variable %s %s", key,
				       verb(fact, now, "is now set", "is no longer set"));
	case TIA_FACT_CHECKOUT:
		return g_strdup_printf("git's %s changed, and git was asked", key);
	case TIA_FACT_LINE:
		return g_strdup("lines have moved, and their numbers were looked at");
	case TIA_FACT_OPTIONS:
		return g_strdup(*key ? "output is captured otherwise, and the streams were used"
				     : "pytest's options changed");
	case TIA_FACT_PACKAGE:
	case TIA_FACT_SITE:
		if (g_str_has_suffix(key, TIA_NAMESAKE))
			return g_strdup_printf(
				"a library's module named like the project's %.*s %s",
				(int)(strlen(key) - strlen(TIA_NAMESAKE)), key,
				verb(fact, now, "is new", "is gone"));
		return g_strdup_printf("the installed %s %s", key,
				       verb(fact, now, "is new", "is gone"));
	case TIA_FACT_CYTHON:
		if (g_str_equal(key, "*"))
			return g_strdup("Cython code that is reached by a computed name changed");
		return g_strdup_printf("%s%s %s", strchr(key, ' ') ? "" : "Cython's ", key,
				       verb(fact, now, "was added", "was removed"));
	case TIA_FACT_PYTHON:
		if (g_str_equal(key, TIA_BLIND_RECORDER))
			return g_strdup("the recorder could not see all that the tests did");
		return g_strdup_printf("Python's %s changed", key);
	default:
		return g_strdup(verb(fact, now, "added", "removed"));
	}
}

char *tia_touched_path(const char *key, const char **name)
{
	const char *colon = strrchr(key, ':');
	if (!colon)
		return NULL;
	*name = colon + 1;
	return g_strndup(key, colon - key);
}

guint64 tia_place_in(const char *key)
{
	const char *detail = strstr(key, TIA_DETAIL);
	return detail && g_ascii_isxdigit(detail[1]) ? g_ascii_strtoull(detail + 1, NULL, 16) : 0;
}
