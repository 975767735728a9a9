#include "inputs/pytest.h"

#include "base/strings.h"

#include <string.h>

static const struct {
	const char *names;
	guint traits;
} known[] = {
	{" -l -q -v --disable-warnings --ff --failed-first --force-short-summary --full-trace"
	 " --new-first --nf --no-cov-on-fail --no-header --no-summary --pdb --quiet --setup-show"
	 " --showlocals --verbose --xfail-tb --disable-pytest-warnings --fulltrace "
	 "--no-fold-skipped"
	 " --no-showlocals --no-tia --self-contained-html --tia --trace-config --traceconfig ",
	 0},
	{" -r --code-highlight --color --cov-context --cov-report --durations --durations-min "
	 "--html"
	 " --junit-prefix --junit-xml --junitxml --report-log --show-capture --tb --verbosity"
	 " --junitprefix --log-cli-date-format --pdbcls ",
	 TIA_OPTION_TAKES_VALUE},
	{" --cov-append --cov-branch --cov-reset --no-cov ", TIA_OPTION_JUDGES},
	{" -n --cov-config --cov-fail-under --dist --maxprocesses --numprocesses ",
	 TIA_OPTION_TAKES_VALUE | TIA_OPTION_JUDGES},
	{" --cov ", TIA_OPTION_MAY_TAKE_VALUE | TIA_OPTION_JUDGES},
	{" -k -m --deselect ", TIA_OPTION_TAKES_VALUE | TIA_OPTION_FILTERS},
	{" --ignore --ignore-glob ", TIA_OPTION_TAKES_VALUE | TIA_OPTION_NARROWS},
	{" --last-failed --lf --stepwise --stepwise-skip --sw --sw-skip ",
	 TIA_OPTION_NARROWS | TIA_OPTION_FILTERS | TIA_OPTION_STOPS},
	{" -h -V --co --collect-only --fixtures --help --markers --setup-only --setup-plan "
	 "--version ",
	 TIA_OPTION_NARROWS | TIA_OPTION_FILTERS | TIA_OPTION_STOPS},
	{" -x --exitfirst ", TIA_OPTION_STOPS},
	{" --maxfail ", TIA_OPTION_TAKES_VALUE | TIA_OPTION_STOPS},
	{" -W -c -o -p --import-mode --override-ini --rootdir ",
	 TIA_OPTION_TAKES_VALUE | TIA_OPTION_COUNTS},
	{" -s ", TIA_OPTION_CAPTURES},
	{" --capture ", TIA_OPTION_TAKES_VALUE | TIA_OPTION_CAPTURES},
	{" --doctest-modules --runxfail --strict-markers ", TIA_OPTION_COUNTS},
};

guint tia_pytest_option_traits(const char *name)
{
	g_autofree char *word = g_strconcat(" ", name, " ", NULL);
	for (gsize i = 0; i < G_N_ELEMENTS(known); i++)
		if (strstr(known[i].names, word))
			return known[i].traits;
	return TIA_OPTION_UNKNOWN;
}

GStrv tia_pytest_option_values(char *const *words, const char *name)
{
	g_autoptr(GStrvBuilder) values = g_strv_builder_new();
	gboolean is_short = name[1] != '-';
	for (char *const *word = words; *word; word++) {
		const char *rest = g_str_has_prefix(*word, name) ? *word + strlen(name) : NULL;
		if (rest && !*rest && word[1])
			g_strv_builder_add(values, word[1]);
		else if (rest && (*rest == '=' || (*rest && is_short)))
			g_strv_builder_add(values, rest + (*rest == '='));
	}
	return g_strv_builder_end(values);
}

GStrv tia_pytest_collection_options(char *const *words)
{
	g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
	for (const char *const *name = TIA_STRV("--import-mode", "--doctest-glob", "-p", "-m");
	     *name; name++) {
		g_auto(GStrv) values = tia_pytest_option_values(words, *name);
		for (char **value = values; *value; value++)
			g_strv_builder_add_many(kept, *name, *value, NULL);
	}
	if (tia_pytest_has_doctest_modules(words))
		g_strv_builder_add(kept, "--doctest-modules");
	return g_strv_builder_end(kept);
}

gboolean tia_pytest_has_doctest_modules(char *const *words)
{
	return g_strv_contains((const char *const *)words, "--doctest-modules");
}

GStrv tia_pytest_doctest_globs(char *const *words)
{
	g_auto(GStrv) globs = tia_pytest_option_values(words, "--doctest-glob");
	return *globs ? g_steal_pointer(&globs) : g_strdupv((char **)TIA_STRV("test*.txt"));
}

const TiaPytestPlace tia_pytest_places[] = {
	{"pytest.toml", "pytest", TRUE},
	{".pytest.toml", "pytest", TRUE},
	{"pytest.ini", "pytest", TRUE},
	{".pytest.ini", "pytest", TRUE},
	{"pyproject.toml", "tool/pytest/ini_options", FALSE},
	{"pyproject.toml", "tool/pytest", FALSE},
	{"tox.ini", "pytest", FALSE},
	{"setup.cfg", "tool:pytest", FALSE},
	{NULL, NULL, FALSE},
};

const char *const tia_pytest_files[] = {
	".pytest.ini", ".pytest.toml", "pyproject.toml", "pytest.ini",
	"pytest.toml", "setup.cfg",    "tox.ini",	 NULL};
