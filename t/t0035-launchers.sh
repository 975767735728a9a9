#!/bin/sh

test_description='tia.command may be anything that starts pytest; launchers.sh has tox and the like'

. ./test-lib.sh

bwrap --ro-bind / / true 2>/dev/null && test_set_prereq BWRAP

# launched NAME: a project whose tia.command is the script on standard input.
launched() {
	new_project "$1" && { echo '#!/bin/sh' && cat; } >launch && chmod +x launch &&
		git config tia.command ./launch && commit_all
}

test_expect_success 'make, which hands on no arguments, runs only the selected test' '
	new_project make && printf "test:\n\tpytest --version\n\tpytest -q\n" >Makefile && commit_all &&
	git config tia.command "make test" && git tia record && edit_add &&
	git tia run >../out && grep "^1 passed" ../out && selects
'

test_expect_success 'pytest gets the arguments all the same, and its status counts' '
	git checkout -q . && break_add && test_expect_code 1 git tia run -- --junitxml="../a report" &&
	grep test_add "../a report" && git tia run -- -k mul && selects test_calc.py::test_add
'

test_expect_success 'a step that fails after pytest fails the run, and the next' '
	git checkout -q . && printf "\ttest ! -e ../broken\n" >>Makefile && : >../broken &&
	test_expect_code 1 git tia record && test_expect_code 1 git tia run
'

test_expect_success 'a script may set PYTHONPATH, clear the environment and hide a failure' '
	launched cleared <<-\EOF &&
		env -i PATH="$PATH" PYTHONPATH=. PYTHONDONTWRITEBYTECODE=1 \
			PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest || true
	EOF
	git tia record && git tia run 2>../err && grep "nothing to run" ../err &&
	break_add && test_expect_code 1 git tia run >../out && grep "1 failed, 1 deselected" ../out
'

test_expect_success 'a seed that is drawn anew selects nothing, and one that is chosen everything' '
	launched seed <<-\EOF &&
		PYTHONHASHSEED=$(cat ../chosen || echo $$) pytest
	EOF
	git tia record && (export OTHER=1 && selects) &&
	echo 7 >../chosen && selects test_calc.py::test_add test_calc.py::test_mul
'

test_expect_success 'each of two sessions runs its part of the selection' '
	launched parts <<-\EOF &&
		pytest -q -k add && pytest -q -k mul
	EOF
	git tia record && swap calc.py "a * b" "b * a" &&
	git tia run >../out && grep "^2 deselected" ../out && grep "^1 passed" ../out && selects
'

test_expect_success 'a pass does not count if a failure keeps a later session from starting' '
	launched twice <<-\EOF &&
		pytest -q && pytest -q -W error
	EOF
	git tia record && break_add &&
	swap calc.py "a * b" "__import__(\"warnings\").warn(\"!\") or a * b" &&
	test_expect_code 1 git tia run && git tia select --format list >../out && grep test_mul ../out
'

test_expect_success 'sessions in different environments vouch for nothing' '
	launched matrix <<-\EOF &&
		DB=a pytest -q && DB=b pytest -q
	EOF
	git tia record 2>../err && grep "several environments" ../err &&
	selects test_calc.py::test_add test_calc.py::test_mul
'

test_expect_success 'so does one beside a Python that cannot be recorded' '
	cp "$(command -v cat)" ~/python3.9 && write ~/_pytest/__init__.py </dev/null &&
	launched old <<-\EOF &&
		../python3.9 ../_pytest/__init__.py && pytest -q
	EOF
	git tia record && selects test_calc.py::test_add test_calc.py::test_mul
'

test_expect_success 'so does a script that calls pytest twice' '
	new_project main && echo "import pytest; pytest.main([]); pytest.main([])" >both.py &&
	git config tia.command "$(sed -n "1s/^#!//p" "$(command -v pytest)") both.py" && commit_all &&
	git tia record && selects test_calc.py::test_add test_calc.py::test_mul
'

test_expect_success '-s selects the tests that can tell' '
	new_project capture && write test_streams.py <<-\EOF &&
		import os, subprocess, sys
		def test_child(): subprocess.run(["true"])
		def test_descriptor(): os.isatty(1)
		def test_input(): assert not sys.stdin.readable()
		def test_option(pytestconfig): assert pytestconfig.getoption("capture")
		def test_own_capture(capsys): print("a"); assert capsys.readouterr().out
		def test_print(): print("a")
	EOF
	commit_all && git tia record -- -q && git tia select --format list -- -s >../out &&
	sed s/.*::test_// ../out >../names && lines_are ../names child descriptor input option print &&
	git tia run -- -s test_calc.py -k "not add" </dev/null >../out && ! grep passed ../out
'

test_expect_success 'a pass under -s says nothing of a run without it' '
	git rm -q test_streams.py && commit_all && git tia record -- -q && git tia run -- -s 2>../err &&
	grep "nothing to run" ../err && edit_add && git tia run -- -s && selects test_calc.py::test_add
'

test_expect_success 'the arguments of select survive xargs' '
	new_project xargs && write "it'\''s here/test_odd.py" <<-\EOF &&
		import calc, pytest
		@pytest.mark.parametrize("x", ["it'\''s", "\"", "a\\b", "a b", "\n", "no"])
		def test_odd(x): x == "no" or calc.add(1, 1)
		def test_other(): pass
	EOF
	: >conftest.py && commit_all && git tia record -- -q && edit_add &&
	git tia select --format args | xargs pytest -q >../out && grep "^7 passed" ../out
'

# contained NAME OPTION...: a project that bubblewrap shows at /mnt, and hides at its own path.
contained() {
	new_project "$1" && echo 1 >data.txt && echo 1 >../outside && write test_data.py <<-EOF &&
		import os
		def test_data(): assert os.getcwd() == "/mnt" and open("data.txt").read() == "1\n"
		def test_outside(): open("$HOME/outside").close()
	EOF
		commit_all && shift && git config tia.command \
		"bwrap --dev-bind / / --unshare-pid --proc /proc --bind . /mnt --tmpfs '$PWD' $* --chdir /mnt pytest"
}

test_expect_success BWRAP 'pytest may run in a container, with the repository at another path' '
	contained container && git tia record && selects &&
	edit_add && git tia run >../out && grep "1 passed" ../out &&
	echo 2 >data.txt && selects test_data.py::test_data && git checkout -q data.txt &&
	echo "ZERO = 0" >>calc.py && selects
'

test_expect_success BWRAP 'a test always runs if it reads a file that only the container has' '
	echo 2 >../other && contained overlaid "--bind ../other \"$HOME/outside\"" &&
	git tia record && selects test_data.py::test_outside
'

test_expect_success BWRAP 'and all do if it has other libraries' '
	mkdir ../empty ../shown && : >../shown/module.py &&
	contained libraries "--bind ../shown \"$HOME/empty\" --setenv PYTHONPATH \"$HOME/empty\"" &&
	git tia record 2>../err && grep "other libraries" ../err && git tia run >../out && grep "4 passed" ../out
'

test_done
