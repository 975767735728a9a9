#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness reads these later

test_description='selection by the per-test map of a report'

. ./test-lib.sh
# shellcheck source=lib-coverage.sh
. "$TIA_SOURCE_DIR/t/lib-coverage.sh"
load_pytest_cov

# selects ITEM...: then undoes the edits.
selects() {
	git tia select --format list >../out && lines_are ../out "$@" && git checkout -q . &&
		git clean -qf
}

is_unknown() {
	git tia select --format json >../out && json_is ../out 'it["run_all"]' True &&
		grep -F "$1" ../out && git checkout -q . && git clean -qf
}

test_expect_success 'a report without test names gives no answer by lines' '
	new_repo c && write calc.c <<-\END &&
	int add(int a, int b) {
	    a += 0;
	    return a + b;
	}
	static int zero = 0;
	int mul(int a, int b) {
	    if (!a)
	        return zero;
	    return a * b;
	}
	END
	echo data >table.txt && commit_all &&
	record_of calc.c 1,1 2,1 3,1 >../plain && git tia coverage add ../plain &&
	swap calc.c "a + b" "b + a" && git tia select >../out && ! grep "line coverage" ../out &&
	git checkout -q .
'

test_expect_success 'TN blocks select the tests that ran a changed line, and say on what basis' '
	{
		echo TN:adds && record_of calc.c 1,1 2,1 3,1 6,0 7,0 8,0 9,0 &&
		echo TN:multiplies && record_of calc.c 6,1 7,1 9,1 &&
		echo TN:both && record_of calc.c 1,1 2,1 3,1 6,1 7,1 9,1
	} >../named && git tia coverage add --replace ../named >../out && grep "a map of 3 tests" ../out &&
	swap calc.c "a * b" "b * a" &&
	git tia select >../out 2>&1 && grep "line coverage alone" ../out && ! grep measured ../out &&
	git tia select --format json >../out && json_is ../out "it[\"basis\"]" "\"line-coverage\"" &&
	selects multiplies both
'

test_expect_success 'a new line between two that ran selects their tests' '
	sed -i "2a\\    b += 0;" calc.c && selects adds both
'

test_expect_success 'a line that no test ran selects none' '
	swap calc.c "return zero" "return 0" && selects
'

test_expect_success 'lines and files that the report does not list are unknown' '
	swap calc.c "zero = 0" "zero = 1" && is_unknown "cannot vouch for a changed line" &&
	sed -i "2a} int other(int a, int b) {" calc.c && is_unknown "cannot vouch for a changed line" &&
	echo more >>table.txt && is_unknown "cannot vouch for this file" &&
	echo "int x;" >new.c && is_unknown "cannot vouch for this file" &&
	rm calc.c && is_unknown "cannot vouch for this file"
'

test_expect_success 'a clean work tree is not taken to have passed' '
	is_unknown "which tests passed"
'

test_expect_success 'the rules in the settings apply' '
	git config tia.always adds && git config tia.ignore "*.md" &&
	git config tia.table.path table.txt && git config tia.table.test both &&
	echo text >notes.md && echo more >>table.txt && selects adds both &&
	git config --remove-section tia && git config --remove-section tia.table
'

test_expect_success 'a range counts what changed since the note, at both of its ends' '
	swap calc.c "a + b" "b + a" && commit_all && swap calc.c "b + a" "a + b" && commit_all &&
	git tia select --format list HEAD >../out && lines_are ../out adds both
'

test_expect_success 'a line that ran in a report without names is unknown' '
	git tia coverage add ../named && record_of calc.c 8,1 >../plain && git tia coverage add ../plain &&
	swap calc.c "return zero" "return 0" && is_unknown "no report says which tests ran"
'

test_expect_success PYTEST_COV 'contexts of coverage.py select by line, and by function between lines' '
	new_project python && cat >>calc.py <<-\END &&


	LIMIT = 3


	def sign(a):
	    if a < 0:
	        return -1
	    return 1
	END
	write test_sign.py <<-\END &&
	import calc
	def test_minus(): assert calc.sign(-1) == -1
	def test_plus(): assert calc.sign(1) == 1
	END
	commit_all && pytest -q --cov=. --cov-context=test && git tia coverage add &&
	swap calc.py "return -1" "return -2" && selects test_sign.py::test_minus &&
	echo "    print(a)" >>calc.py && selects test_sign.py::test_minus test_sign.py::test_plus
'

test_expect_success PYTEST_COV 'code that runs at import is unknown' '
	swap calc.py "LIMIT = 3" "LIMIT = 4" && is_unknown "cannot vouch" &&
	swap calc.py "def mul(a, b)" "def mul(a, b, c)" && is_unknown "cannot vouch" &&
	echo "add = mul" >>calc.py && is_unknown "cannot vouch"
'

test_expect_success PYTEST_COV 'changed and new test files run' '
	echo "def test_new(): pass" | tee -a test_sign.py >test_new.py &&
	git tia select --format args >../out && lines_are ../out test_new.py test_sign.py &&
	git checkout -q . && git clean -qf
'

test_expect_success PYTEST_COV 'the names of dynamic_context become ids' '
	printf "[run]\ndynamic_context = test_function\n" >../rc &&
	pytest -q --cov=. --cov-config=../rc && git tia coverage add --replace &&
	swap calc.py "a + b" "b + a" && selects test_calc.py::test_add
'

test_expect_success 'many tests that share no line are not trusted' '
	new_repo truncated && sources a.c && commit_all &&
	contexts=$(seq 10 | sed "s/.*/\"&\": [\"test&\"]/" | paste -sd,) &&
	echo "{\"meta\": {\"show_contexts\": true}, \"files\": {\"a.c\": {\"missing_lines\": [],
		\"executed_lines\": [$(seq -s, 10)], \"contexts\": {$contexts}}}}" >../report &&
	git tia coverage add ../report && swap a.c "a.c 3" "a.c three" && is_unknown "look truncated"
'

test_expect_success PYTEST_COV 'tia.coverage.autoAdd stores only a report of the whole suite' '
	new_project auto && git config tia.command "pytest --cov=." && git tia record &&
	test_must_fail git rev-parse -q --verify refs/notes/tia-coverage/default &&
	git config tia.coverage.autoAdd true && git tia record && totals_are 7/7 0/0 &&
	git rev-parse -q --verify refs/notes/tia-coverage/default &&
	swap calc.py "a + b" "b + a" && git tia run && totals_are 7/7 0/0 &&
	git tia record -- -k add && totals_are 7/7 0/0 &&
	git -c tia.command=pytest tia record 2>../err && grep "this run wrote no report" ../err
'

test_done
