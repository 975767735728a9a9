/* The rules of selection that git-tia-evidence(7) describes. */

#include "project.h"

#include "base/strings.h"

#define TESTS "import app\ndef test_a(): pass\ndef test_b(): pass\n"
#define A "test_app.py::test_a"
#define B "test_app.py::test_b"

/* A module, and two tests that use those parts of it. */
static void project_of(const char *source, const char *a_uses, const char *b_uses)
{
	file("app.py", source);
	file("test_app.py", TESTS);
	test(A, a_uses);
	test(B, b_uses);
}

static void calculator(void)
{
	project_of("def add(a, b): return a + b\ndef mul(a, b): return a * b\n", "app.py:add",
		   "app.py:mul");
}

static void limits(void)
{
	project_of("LIMIT = 60\ndef limit(): return LIMIT\ndef other(): pass\n", "app.py:limit",
		   "app.py:other");
}

/* Both tests touch Box, and only the first runs code that asks for its weight. */
static void boxes(void)
{
	project_of("class Box:\n    size = 1\n    def fill(self): pass\n"
		   "def weigh(box): return box.weight()\ndef fill(box): box.fill()\n",
		   "class=app.Box app.py:weigh", "class=app.Box app.py:fill");
}

RULE(no_change_selects_nothing)
{
	calculator();
	g_assert_false(tia_plan_has_work(plan()));
}

RULE(a_body_selects_the_tests_that_ran_it_without_a_survey)
{
	calculator();
	edit("app.py", "a + b", "a - b");
	assert_selects("test_a");
	g_assert_cmpuint(count_surveys(), ==, 0);
}

RULE(comments_and_layout_select_nothing)
{
	calculator();
	edit("app.py", "return a + b", "\n    # The sum.\n    return (a +\n        b)");
	assert_selects("");
}

RULE(a_plain_new_function_selects_nothing_and_needs_no_survey)
{
	calculator();
	edit("app.py", "def mul", "def sub(a, b): return a - b\ndef mul");
	assert_selects("");
	g_assert_cmpuint(count_surveys(), ==, 0);
}

RULE(a_constructor_selects_the_users_of_its_objects)
{
	project_of(
		"class Box:\n    def __init__(self): self.n = 1\n    def get(self): return self.n\n"
		"    @staticmethod\n    def unit(): pass\n",
		"app.py:Box.get", "app.py:Box.unit");
	edit("app.py", "= 1", "= 2");
	assert_selects("test_a");
}

RULE(a_global_that_differs_selects_its_readers)
{
	limits();
	slot("Mapp.py", "LIMIT", 60, 61, 0);
	edit("app.py", "60", "61");
	assert_selects("test_a");
}

RULE(a_global_that_is_equal_selects_nothing)
{
	limits();
	slot("Mapp.py", "LIMIT", 60, 60, 0);
	edit("app.py", "60", "6 * 10");
	assert_selects("");
	g_assert_cmpuint(count_surveys(), ==, 1);
}

RULE(a_volatile_global_has_changed_if_what_binds_it_has)
{
	limits();
	slot("Mapp.py", "LIMIT", 60, 60, TIA_SLOT_VOLATILE);
	edit("app.py", "60", "6 * 10");
	assert_selects("test_a");
}

RULE(a_global_selects_the_tests_that_looked_it_up)
{
	project_of("LIMIT = 60\n", "lookup=app.py:LIMIT", "lookup=app.py:OTHER");
	slot("Mapp.py", "LIMIT", 60, 61, 0);
	edit("app.py", "60", "61");
	assert_selects("test_a");
}

RULE(what_a_library_looked_up_selects_the_later_tests_that_use_a_library)
{
	project_of("LIMIT = 60\n", "lookup=app.py:LIMIT: ran=routes", "lookup=app.py:LIMIT:");
	slot("Mapp.py", "LIMIT", 60, 61, 0);
	edit("app.py", "60", "61");
	assert_selects("test_a");
}

RULE(an_entry_of_a_table_selects_the_tests_that_used_it)
{
	project_of("app = 60\n", "entry=app.py:app:A", "entry=app.py:app:B");
	slot("Mapp.py", "app", 1, 1, 0);
	slot("Qapp.py:app", "A", 60, 61, 0);
	slot("Qapp.py:app", "B", 1, 1, 0);
	edit("app.py", "60", "61");
	assert_selects("test_a");
}

RULE(a_table_that_no_survey_has_seen_selects_its_users)
{
	project_of("app = 60\n", "entry=app.py:app:A:", "imports=app.py");
	slot("Mapp.py", "app", 1, 1, 0);
	edit("app.py", "60", "61");
	assert_selects("test_a");
}

RULE(a_question_with_another_answer_selects_the_tests_that_asked_it)
{
	project_of("app = 60\n", "question=a", "question=b");
	slot("Mapp.py", "app", 1, 1, 0);
	slot("Qapp.py:app", TIA_ENTRY_OF_ASKERS, 1, 1, 0);
	slot("Qapp.py:app", "route", 0, 1, 0);
	slot(TIA_FAILED_QUESTIONS, "0", 0, 1, 0);
	slot(TIA_FAILED_QUESTIONS, "of 2", 0, 1, 0);
	edit("app.py", "60", "61");
	assert_selects("test_a");
}

RULE(a_body_that_ran_at_import_selects_by_what_it_built)
{
	project_of("def make(): return 1\nLIMIT = make()\ndef limit(): return LIMIT\n",
		   "app.py:limit", "imports=app.py");
	at_import("app.py:LIMIT", "app.py:make");
	slot("Mapp.py", "LIMIT", 11, 12, 0);
	edit("app.py", "return 1", "return 2");
	assert_selects("test_a");
}

RULE(without_a_survey_all_tests_run_and_their_passes_stay)
{
	limits();
	forbid_surveys();
	edit("app.py", "60", "61");
	assert_selects("test_a test_b");
	g_assert_cmpstr(pending(), ==, "");
}

RULE(a_member_selects_the_tests_that_touched_its_class)
{
	project_of("class Box:\n    size = 1\nclass Bag: pass\n", "class=app.Box", "class=app.Bag");
	slot("Capp.Box", "size", 11, 12, 0);
	edit("app.py", "size = 1", "size = 2");
	assert_selects("test_a");
}

RULE(a_new_method_selects_only_the_tests_that_can_ask_for_it)
{
	boxes();
	slot("Capp.Box", "weight", 0, 11, TIA_SLOT_FUNCTION);
	edit("app.py", "size = 1", "size = 1\n    def weight(self): pass");
	assert_selects("test_a");
}

RULE(a_new_special_method_selects_all_that_touched_its_class)
{
	boxes();
	slot("Capp.Box", "__len__", 0, 11, TIA_SLOT_FUNCTION);
	edit("app.py", "size = 1", "size = 1\n    def __len__(self): pass");
	assert_selects("test_a test_b");
}

RULE(an_upgrade_selects_the_tests_that_ran_the_library)
{
	project_of("", "ran=yaml", "ran=toml");
	session("package=yaml named=yaml:");
	set_input("package=yaml");
	assert_selects("test_a");
}

RULE(an_upgrade_of_a_library_that_was_not_watched_selects_everything)
{
	project_of("", "ran=yaml", "ran=toml");
	session("package=yaml");
	set_input("package=yaml");
	assert_selects("test_a test_b");
}

RULE(a_cache_passes_on_what_filled_it)
{
	project_of("def read(): return 1\ndef load(): pass\ndef other(): pass\n", "app.py:load",
		   "app.py:other");
	fills("app.py:load", TIA_UNIT_FILLS_SHARED, "app.py:read");
	edit("app.py", "return 1", "return 2");
	assert_selects("test_a");
}

RULE(a_filled_container_selects_its_readers)
{
	project_of("ROWS = []\ndef make(): return 1\ndef rows(): return ROWS\n", "app.py:rows",
		   "imports=app.py");
	fills("app.py:ROWS", 0, "app.py:make");
	edit("app.py", "return 1", "return 2");
	assert_selects("test_a");
}

RULE(a_cached_property_selects_only_the_tests_that_met_an_old_object)
{
	project_of("def make(): return 1\nclass Box:\n    def size(self): pass\n"
		   "def use(box): return box.size\n",
		   "app.py:use class=app.Box.size", "app.py:use app.py:Box.size class=app.Box");
	fills("app.py:Box.size", TIA_UNIT_LAZY, "app.py:make");
	edit("app.py", "return 1", "return 2");
	assert_selects("test_a");
}

RULE(a_new_fixture_selects_the_tests_that_request_its_name)
{
	project_of("", "fixture=client", "fixture=tmp_path");
	file("conftest.py", "import pytest\n");
	slot("Mconftest.py", "client", 0, 11, 0);
	edit("conftest.py", "pytest\n", "pytest\n@pytest.fixture\ndef client(): pass\n");
	assert_selects("test_a");
}

RULE(a_new_hook_selects_everything)
{
	calculator();
	file("conftest.py", "import pytest\n");
	edit("conftest.py", "pytest\n", "pytest\ndef pytest_configure(config): pass\n");
	assert_selects("test_a test_b");
}

RULE(a_data_file_selects_its_readers)
{
	project_of("", "read=rates.csv", "read=names.csv");
	file("rates.csv", "1");
	file("names.csv", "a");
	edit("rates.csv", "1", "2");
	assert_selects("test_a");
	g_assert_cmpstr(pending(), ==, "test_a");
}

RULE(a_file_that_was_absent_selects_those_that_looked_for_it)
{
	project_of("", "read=local.ini", "imports=app.py");
	put("local.ini", "");
	assert_selects("test_a");
}

RULE(a_variable_selects_its_readers)
{
	project_of("", "variable=MODE", "variable=USER");
	set_input("variable=MODE");
	assert_selects("test_a");
}

RULE(a_child_that_cannot_be_followed_is_selected_by_any_file)
{
	project_of("", "opaque=docker", "imports=app.py");
	assert_selects("");
	put("notes.txt", "");
	assert_selects("test_a");
}

RULE(a_new_module_that_shadows_an_imported_one_selects_everything)
{
	calculator();
	put("app/__init__.py", "");
	assert_selects("test_a test_b");
}

RULE(a_removed_module_selects_its_importers)
{
	project_of("LIMIT = 1\n", "imports=app.py", "variable=MODE");
	put("app.py", NULL);
	assert_selects("test_a");
}

RULE(a_new_file_of_tests_is_collected)
{
	calculator();
	put("test_new.py", "def test_new(): pass\n");
	assert_selects("");
	g_assert_cmpstr(tia_plan_collect(plan(), 0)->path, ==, "test_new.py");
}

RULE(failed_and_unstable_tests_are_always_selected)
{
	file("test_app.py", TESTS);
	test(A, "")->status = TIA_TEST_FAILED;
	test(B, "")->is_unstable = TRUE;
	assert_selects("test_a test_b");
}

RULE(a_test_needs_the_earlier_ones_that_left_something_in_its_class)
{
	file("test_app.py", "class Steps:\n    def one(self): pass\n    def two(self): return 2\n"
			    "    def three(self): pass\n");
	test("test_app.py::Steps::one", "");
	test("test_app.py::Steps::two", "test_app.py:Steps.two");
	test("test_app.py::Steps::three", "");
	fills("test_app.py:Steps", TIA_UNIT_STEPPED, "");
	edit("test_app.py", "return 2", "return 3");
	assert_selects("one two");
}

RULE(tests_with_prerequisites_are_selected_together)
{
	project_of("def add(): return 1\n", "marker=dependency", "marker=dependency app.py:add");
	edit("app.py", "return 1", "return 2");
	assert_selects("test_a test_b");
}

RULE(tia_always_selects_by_marker)
{
	project_of("", "marker=smoke", "marker=slow");
	settings.always = TIA_STRV("mark:smoke");
	assert_selects("test_a");
}

RULE(a_declared_dependency_selects_its_tests)
{
	calculator();
	TiaDeclared declared = {TIA_STRV("*.sql"), TIA_STRV(B)};
	g_array_append_val(settings.declared, declared);
	put("schema.sql", "");
	assert_selects("test_b");
}

RULE(an_ignored_change_selects_nothing_and_is_no_pass)
{
	calculator();
	settings.ignore = TIA_STRV("app.py");
	edit("app.py", "a + b", "a - b");
	assert_selects("");
	g_assert_cmpstr(pending(), ==, "test_a");
}

RULE(warn_lets_the_environment_pass_unless_a_lock_file_changed)
{
	calculator();
	settings.warn_environment = TRUE;
	set_input("variable=TZ");
	assert_selects("");
	put("uv.lock", "");
	assert_selects("test_a test_b");
}

RULE(a_spent_budget_selects_everything)
{
	calculator();
	settings.plan_steps = 1;
	edit("app.py", "a + b", "a - b");
	assert_selects("test_a test_b");
}
