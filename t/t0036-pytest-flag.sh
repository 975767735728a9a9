#!/bin/sh

test_description='pytest --tia; install.sh has it with the wheel'

. ./test-lib.sh

mkdir plugin && cp "$TIA_SOURCE_DIR/lib/python/pytest_tia.py" plugin
export PYTHONPATH="$PWD/plugin" PYTEST_PLUGINS=pytest_tia
python=$(sed -n '1s/^#!//p' "$(command -v pytest)")
export python

test_expect_success 'it records into the map of git tia run, and exits with 0 if nothing is needed' '
	new_project flag && pytest --tia -q >../out && grep "^2 passed" ../out && selects &&
	pytest --tia 2>../err && grep "nothing to run" ../err
'

test_expect_success 'it selects, and exits as pytest does' '
	break_add && test_expect_code 1 pytest --tia -q >../out && grep "^1 failed, 1 deselected" ../out &&
	git checkout -q .
'

test_expect_success 'a test that is named by its id always runs' '
	pytest --tia -q test_calc.py::test_mul >../out && grep "^1 passed" ../out &&
	test_expect_code 4 pytest --tia test_calc.py::test_absent
'

test_expect_success 'addopts may hold it, whatever tia.command is' '
	printf "[pytest]\naddopts = --tia -q\n" >pytest.ini && git tia run &&
	git config tia.command false && edit_add && pytest >../out && grep "^1 passed" ../out
'

test_expect_success '--no-tia turns it off, and an editor still finds all tests' '
	pytest --no-tia >../out && grep "^2 passed" ../out &&
	pytest --collect-only >../out && grep "^2 tests collected" ../out
'

test_expect_success 'the runner of an editor, which calls pytest.main(), selects too' '
	write ../editor/run.py <<-\EOF &&
		import sys, pytest
		print("status", int(pytest.main(["-p", "reporter", *sys.argv[1:]])))
	EOF
	echo "def pytest_runtest_call(item): print(\"reported\", item.name)" >../editor/reporter.py &&
	$python ../editor/run.py && swap calc.py "b + a" "b - a" &&
	$python ../editor/run.py >../out && grep "^1 failed, 1 deselected" ../out &&
	grep "reported test_add" ../out && grep "^status 1" ../out && git checkout -q .
'

test_expect_success 'all tests run under a debugger, and outside a repository' '
	echo "import sys; sys.settrace(lambda *_: None)" >../plugin/debugger.py &&
	pytest -p debugger >../out 2>../err && grep "^2 passed" ../out && grep "a debugger" ../err &&
	rm -rf .git && pytest >../out 2>../err && grep "^2 passed" ../out && grep "no commit" ../err
'

test_done
