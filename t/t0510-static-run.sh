#!/bin/sh
test_description='when a plan is inferred, and what running one does'
. ./test-lib.sh

field() {
	python3 -c 'import json, sys; print(json.load(sys.stdin)[sys.argv[1]])' "$1"
}

test_expect_success 'set up' '
	new_project project &&
	echo "def up(text): return text.upper()" >words.py &&
	printf "import words\ndef test_up(): assert words.up(\"a\") == \"A\"\n" >test_words.py &&
	commit_all
'

test_expect_success 'with no map and no change, select vouches for nothing' '
	git tia select --format args >../out && lines_are ../out :all
'

test_expect_success 'with no map, select infers from the edits and says so' '
	swap calc.py "a * b" "a * b + 1" &&
	git tia select >../out && grep "1 of 2 test files, inferred from imports" ../out &&
	test "$(git tia select --format json | field basis)" = inferred &&
	git tia select --format list >../out 2>../err &&
	lines_are ../out test_calc.py && grep inferred ../err
'

test_expect_success 'so does run --since, which leaves no map to vouch for the rest' '
	test_expect_code 1 git tia run --since HEAD -- -q >../out &&
	grep "1 failed, 1 passed" ../out &&
	git tia run --list 2>../err && grep "there is no map yet" ../err
'

test_expect_success 'a test that failed runs until it passes' '
	commit_all &&
	git tia select --static >../out && grep "did not pass last time" ../out &&
	swap calc.py "a * b + 1" "a * b" && commit_all &&
	git tia run --static --since HEAD -- -q >../out && grep "^2 passed" ../out &&
	git tia run --static --since HEAD 2>../err && grep "nothing to run" ../err
'

test_expect_success 'commits, ranges and the index are planned without the work tree' '
	echo "# edit" >>words.py &&
	git tia select --format list HEAD~2..HEAD~ >../out && lines_are ../out test_calc.py &&
	git tia select --format list --staged >../out && lines_are ../out &&
	git commit -qam words &&
	git tia select --format list HEAD >../out && lines_are ../out test_words.py
'

test_expect_success 'a map is preferred, unless --static is given' '
	git tia record -- -q && swap calc.py "a * b" "b * a" &&
	git tia select --format list >../out && lines_are ../out test_calc.py::test_mul &&
	test "$(git tia select --format json | field basis)" = measured &&
	git tia select --static --format list >../out && lines_are ../out test_calc.py &&
	test_expect_code 129 git tia select --static --map HEAD
'

test_expect_success 'a map from another environment can give way to an inferred plan' '
	TZ=Asia/Tokyo git tia select --format args >../out 2>../err &&
	lines_are ../out :all && grep "TZ" ../err && grep "hint: .*tia.environment=static" ../err &&
	git config tia.environment static && commit_all &&
	TZ=Asia/Tokyo git tia run -- -q >../out 2>../err &&
	grep "^2 passed" ../out && grep "another environment.*TZ" ../err && grep inferred ../err &&
	git tia select --format list >../out && lines_are ../out test_calc.py::test_mul
'

test_done
