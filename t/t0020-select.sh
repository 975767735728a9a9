#!/bin/sh

test_description='select, explain and status'

. ./test-lib.sh

test_expect_success 'with no map and no code to go by, the arguments are :all' '
	new_project select &&
	git tia select --format args >../out 2>../err &&
	lines_are ../out :all &&
	grep "no subset" ../err
'

test_expect_success 'each format gives the selection' '
	git tia record &&
	edit_add &&
	git tia select >../out &&
	grep "calc.py: add changed" ../out &&
	git tia select --format args >../out &&
	lines_are ../out test_calc.py::test_add &&
	git tia select --format list -z >../out &&
	printf "test_calc.py::test_add\0" | cmp - ../out &&
	git tia select --format json | python3 -c "
import json, sys
answer = json.load(sys.stdin)
print(answer[\"status\"], answer[\"run_all\"], *(t[\"reason\"] for t in answer[\"tests\"]))" >../out &&
	lines_are ../out "some False calc.py: add changed"
'

test_expect_success 'explain gives the changed line, or says why a test is safe' '
	git tia explain test_calc.py::test_add >../out &&
	grep "calc.py:1: add changed" ../out &&
	git tia explain test_mul >../out &&
	grep "safe to skip" ../out &&
	git tia explain calc.py >../out &&
	grep "test_calc.py::test_add" ../out &&
	test_expect_code 128 git tia explain nowhere.py
'

test_expect_success '--staged sees the index and not the work tree' '
	git add calc.py &&
	swap calc.py "a * b" "b * a" &&
	git tia select --staged --format list >../out &&
	lines_are ../out test_calc.py::test_add
'

test_expect_success 'a commit, A..B and A...B each name a change' '
	git checkout -q -b topic &&
	git commit -q -m add &&
	git checkout -qf main &&
	swap calc.py "a * b" "b * a" &&
	commit_all mul &&
	git tia select --format list topic >../out &&
	lines_are ../out test_calc.py::test_add &&
	git tia select --format list main...topic >../out &&
	lines_are ../out test_calc.py::test_add &&
	git tia select --format args main..topic >../out &&
	lines_are ../out test_calc.py
'

test_expect_success 'arguments suit the directory that they are asked for in' '
	mkdir sub &&
	(cd sub && git tia select --format args >../../out) &&
	lines_are ../out ../test_calc.py::test_mul
'

test_expect_success 'a new test file is named, since its tests are not yet known' '
	git tia run &&
	echo "def test_new(): pass" >test_new.py &&
	selects test_new.py &&
	rm test_new.py
'

test_expect_success 'explain follows a constant to the test' '
	printf "RATE = 2\nDOUBLE = RATE * 2\ndef get(): return DOUBLE\n" >rates.py &&
	printf "import rates\ndef test_get(): assert rates.get()\n" >test_rates.py &&
	git tia run &&
	swap rates.py "RATE = 2" "RATE = 3" &&
	git tia explain test_get >../out &&
	lines_are ../out "test_rates.py::test_get is selected" \
		"  rates.py:1: RATE differs" "  -> rates.py:2: DOUBLE differs" "  -> rates.py:3: get uses DOUBLE"
'

test_expect_success 'status shows what is pending, and --all the recorded maps' '
	git tia status >../out &&
	grep "^pending: *1 of 3 tests" ../out &&
	git tia status --all >../out &&
	test "$(wc -l <../out)" = 2 &&
	grep "^$(git rev-parse --short=7 HEAD)  2 passed" ../out
'

test_done
