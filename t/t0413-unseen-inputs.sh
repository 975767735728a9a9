#!/bin/sh
test_description='inputs that are easily overlooked'
. ./test-lib.sh

selects_all() {
	git tia select --format args "$@" >../out && lines_are ../out :all
}

test_expect_success 'the name of a variable does not hide it from code that reads them all' '
	new_repo all && printf "import os\ndef test_a(): dict(os.environ)\ndef test_b(): pass\n" >test_a.py &&
	commit_all && names="APP_AUTH_ENABLED APP_SESSION APP_PID SSH_TARGET CI_JOB_MODE GIT_TIA_MINE COV_CORE_X" &&
	for name in $names; do export "$name=1"; done && git tia record && selects &&
	for name in $names; do (export "$name=2" && selects test_a.py::test_a) || return 1; done &&
	(export CI_JOB_ID=7 GITHUB_RUN_ID=8 && selects)
'

test_expect_success 'tests do not get the key' '
	new_repo key && printf "import os\ndef test_a(): assert \"GIT_TIA_KEY\" not in os.environ\n" >test_a.py &&
	commit_all && git tia record
'

pytest -VV 2>&1 | grep -qE "version (8\.[2-9]|9)" && test_set_prereq ARGUMENT_FILES

test_expect_success ARGUMENT_FILES 'a file of arguments counts, in addopts and through another' '
	new_project addopts && printf "[pytest]\naddopts = @outer.txt\n" >pytest.ini &&
	echo @inner.txt >outer.txt && echo -q >inner.txt && commit_all && git tia record && selects &&
	echo -Werror >inner.txt && selects_all
'

test_expect_success ARGUMENT_FILES 'so it does as an argument, in PYTEST_ADDOPTS and in tia.command' '
	recorded_project arguments && printf -- "-q\r\n-W\r\nerror\r\n" >"../a é.txt" && echo -q >../quiet.txt &&
	git tia run -- @../quiet.txt 2>&1 | grep "nothing to run" &&
	git tia run --list -- "@../a é.txt" 2>&1 | grep "options changed" &&
	(PYTEST_ADDOPTS="\"@../a é.txt\"" && export PYTEST_ADDOPTS && selects_all) &&
	echo -q >args.txt && git config tia.command "pytest @args.txt" && commit_all && git tia record &&
	echo -Werror >args.txt && selects_all
'

test_expect_success ARGUMENT_FILES 'a filter in such a file leaves the other tests pending' '
	recorded_project filters && edit_add && swap calc.py "a * b" "b * a" &&
	printf -- "-k\nadd\n" >../some.txt && git tia run -- @../some.txt && selects test_calc.py::test_mul &&
	echo test_calc.py::test_add >../some.txt && git tia run -- @../some.txt &&
	git tia select --format list | grep -x test_calc.py::test_mul
'

test_expect_success 'a file of arguments that names itself is left to pytest' '
	recorded_project loop && echo @loop.txt >loop.txt && git tia run --list -- @loop.txt @absent.txt
'

test_expect_success 'a library that is named like a package or module of the project selects everything' '
	new_repo shadowed && printf "[pytest]\npythonpath = .\n" >pytest.ini && mkdir ../site &&
	echo "def expected(): return 4" | write tests/helpers.py &&
	printf "from tests.helpers import expected\ndef test_four(): assert expected() == 4\n" >tests/test_calc.py &&
	PYTHONPATH=$SHARNESS_TRASH_DIRECTORY/site && export PYTHONPATH && commit_all && git tia record &&
	touch ../site/unrelated.py && selects &&
	touch ../site/test_calc.py && selects_all && rm ../site/test_calc.py &&
	write ../site/tests/__init__.py </dev/null && test_expect_code 2 git tia run 2>../err &&
	grep "module named like the project.s tests is new" ../err
'

test_done
