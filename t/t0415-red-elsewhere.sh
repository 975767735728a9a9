#!/bin/sh
test_description='no other kind of run, and no other map, undoes a failure'
. ./test-lib.sh
# shellcheck source=lib-hooks.sh
. "$TIA_SOURCE_DIR/t/lib-hooks.sh"

# new_shop NAME: the tests pass, until pollute makes test_victim fail after test_culprit.
new_shop() {
	new_repo "$1" && printf 'import os\ndef tax(): return 20 + os.umask(0o22) - 0o22\n' >shop.py &&
		printf 'import os\ndef test_culprit(): os.umask(0o22)\n' >test_a.py &&
		printf 'import shop\ndef test_victim(): assert shop.tax() == 20\n' >test_b.py &&
		commit_all && umask 022
}

# Nothing observes the umask.
pollute() {
	swap test_a.py 0o22 0o77 && commit_all
}

is_red() {
	test_expect_code 1 git tia run "$@"
}

test_expect_success 'a run with --since or --map does not forget a failure' '
	new_shop edited && git tia record && swap test_a.py 0o22 0o77 && test_expect_code 1 git tia record &&
	git tia run --map HEAD && is_red --since HEAD && is_red
'

test_expect_success 'an inferred plan fails again too' '
	new_shop static && pollute && is_red && is_red --static && is_red
'

test_expect_success 'also if no test did' '
	new_project whole && echo "def pytest_sessionfinish(session): session.exitstatus = 1" >conftest.py &&
	commit_all && is_red && is_red --static
'

test_expect_success 'an input that a note withholds is no change that may have mended a test' '
	new_shop keyed && pollute && swap test_b.py "(): " "(): shop.os.environ[\"RAN\"]; " && commit_all && is_red &&
	git clone -q . ../keyless && git tia push ../keyed.git && cd ../keyless &&
	test_expect_code 1 env GIT_TIA_KEY=other git tia run --remote ../keyed.git
'

test_expect_success 'a shard that does not own the test keeps its company' '
	new_shop shards && pollute && is_red && echo text >README && commit_all &&
	git tia run --shard 2/2 -- -k culprit && git tia run --shard 1/2 -- -k culprit && is_red
'

test_expect_success 'a whole run in other processes or another order does not clear it' '
	new_shop workers && pollute && printf "[pytest]\naddopts = -p xdist.plugin\n" >pytest.ini && write conftest.py <<-\EOF &&
		import os
		def pytest_collection_modifyitems(items):
		    if os.umask(0o22) == 0o27: items.reverse()
	EOF
	commit_all && is_red && test_expect_code 1 git tia record -- -n 2 --dist loadfile &&
	(umask 027 && test_expect_code 1 git tia record)
'

test_expect_success 'a whole run in the order of the files does' '
	new_shop moved && pollute && cat test_a.py test_b.py >test_c.py && git rm -q test_a.py test_b.py && is_red &&
	git show HEAD:test_b.py HEAD:test_a.py >test_c.py && git tia record && selects
'

test_expect_success 'a failure on its own does not replace the one in company' '
	new_shop twice && pollute && is_red && is_red && swap shop.py "20 +" "21 +" && is_red &&
	swap shop.py "21 +" "+20 +" && is_red
'

test_expect_success 'the import of a later file is company too' '
	new_shop imported && git rm -q test_a.py && write test_z.py <<-\EOF && commit_all && is_red && is_red
		import os
		def pytest_generate_tests(metafunc): os.umask(0o77)
		def test_other(): pass
	EOF
'

test_expect_success 'a file that cannot be collected after another is collected after it again' '
	new_shop collected && printf "[pytest]\naddopts = --continue-on-collection-errors\n" >pytest.ini &&
	echo "def pytest_generate_tests(metafunc): os.umask(0o77)" >>test_a.py &&
	echo "assert shop.tax() == 20" >>test_b.py && commit_all && is_red && is_red &&
	git tia run -- test_b.py && is_red &&
	swap test_a.py 0o77 0o22 && git tia run && git tia run 2>&1 | grep "nothing to run"
'

test_expect_success 'so is one whose name another has taken' '
	new_project namesake && printf "[pytest]\naddopts = --continue-on-collection-errors\n" >pytest.ini &&
	echo "def test_a(): pass" | write a/test_x.py && echo "def test_b(): pass" | write b/test_x.py &&
	commit_all && is_red && is_red
'

test_expect_success 'a fetched failure outranks an earlier pass of this clone' '
	new_shop passed && git tia record && pollute && git tia run && git tia push ../passed.git &&
	git clone -q . ../failed && (cd ../failed && git tia fetch ../passed.git &&
		test_expect_code 1 git tia record && git tia push ../passed.git) &&
	git tia fetch ../passed.git && is_red
'

test_expect_success 'so does one that was found beside an untracked file' '
	new_shop stray && git tia record && pollute && git tia run && git tia install && touch notes.txt &&
	test_expect_code 1 git tia record && git init -q --bare ../stray.git && test_must_fail git push ../stray.git main
'

test_expect_success 'a failed test does not hide the status that a plugin sets' '
	new_project status && write conftest.py <<-\EOF && break_add && commit_all && is_red &&
		import pytest
		def pytest_sessionfinish(session):
		    if len(session.items) > 1: session.exitstatus = pytest.ExitCode.TESTS_FAILED
	EOF
	swap calc.py "a - b" "a + b" && is_red
'

test_expect_success 'a test that stood aside for a failed one is tried again' '
	new_project steps && write conftest.py <<-\EOF && break_add && swap calc.py "a * b" 0 && commit_all &&
		import pytest
		def pytest_runtest_makereport(item, call):
		    if call.excinfo: item.parent.has_failed = True
		def pytest_runtest_setup(item):
		    if getattr(item.parent, "has_failed", False): pytest.xfail("an earlier step failed")
	EOF
	is_red && swap calc.py "a - b" "a + b" && is_red
'

test_expect_success 'a run of its file alone lacks the import of a later one' '
	new_shop narrowed && git rm -q test_a.py && write test_z.py <<-\EOF && commit_all && is_red &&
		import os
		def pytest_generate_tests(metafunc): os.umask(0o77)
		def test_other(): pass
	EOF
	git tia run -- test_b.py && is_red && git tia run -- --ignore test_z.py && is_red
'

test_expect_success 'a failed test does not hide a plugin that judges only green runs' '
	new_project lenient && write conftest.py <<-\EOF && break_add && commit_all && is_red &&
		def judge(session):
		    if len(session.items) > 1: session.exitstatus = 1
		def pytest_sessionfinish(session, exitstatus):
		    if exitstatus == 0: judge(session)
	EOF
	swap calc.py "a - b" "a + b" && is_red
'

test_expect_success 'one that only forgives a run selects no more' '
	new_project forgiving && write conftest.py <<-\EOF && break_add && commit_all && is_red &&
		def pytest_sessionfinish(session, exitstatus):
		    if exitstatus == 5: session.exitstatus = 0
	EOF
	selects test_calc.py::test_add
'

test_done
