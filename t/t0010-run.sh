#!/bin/sh

test_description='record and run'

. ./test-lib.sh

test_expect_success 'with no map, run says so, runs everything and makes one' '
	new_project first &&
	git tia run >../out 2>../err &&
	grep "no map" ../err &&
	grep "2 passed" ../out &&
	git notes --ref tia/default list HEAD &&
	git status --porcelain >../status &&
	test_must_be_empty ../status
'

test_expect_success 'with nothing changed, run starts no Python' '
	mkdir ../bin &&
	write ../bin/counted <<-EOF &&
		#!/bin/sh
		echo started >>"$PWD/../starts"
		exec pytest "\$@"
	EOF
	chmod +x ../bin/counted &&
	git config tia.command "\"$PWD/../bin/counted\"" &&
	git tia run &&
	rm ../starts &&
	git tia run 2>../err &&
	grep "nothing to run" ../err &&
	test ! -e ../starts &&
	git config --unset tia.command
'

test_expect_success 'an edit runs the tests that ran that function, once' '
	edit_add &&
	git tia run --list >../out &&
	lines_are ../out test_calc.py::test_add &&
	git tia run >../out 2>../err &&
	grep "running 1 of 2 tests" ../err &&
	grep "1  calc.py: add changed" ../err &&
	grep "1 passed" ../out &&
	selects
'

test_expect_success 'a pass survives a commit and a switch of branches' '
	git checkout -q -b topic &&
	commit_all &&
	selects &&
	git checkout -q main &&
	selects
'

test_expect_success 'a failure gives the status of pytest, and stays selected' '
	break_add &&
	test_expect_code 1 git tia run &&
	test_expect_code 1 git tia run 2>../err &&
	grep "failed last time" ../err &&
	git checkout -q . &&
	git tia run
'

test_expect_success '-k narrows the selection, and what it leaves out stays pending' '
	swap calc.py "a + b" "0 + a + b" &&
	swap calc.py "a * b" "1 * a * b" &&
	git tia run -- -k mul >../out &&
	grep "1 passed" ../out &&
	selects test_calc.py::test_add &&
	git tia run -- -k mul &&
	selects test_calc.py::test_add
'

test_expect_success 'what -x does not reach stays pending' '
	git checkout -q . &&
	break_add &&
	swap calc.py "a * b" "b * a" &&
	test_expect_code 1 git tia run -- -x &&
	selects test_calc.py::test_add test_calc.py::test_mul
'

test_expect_success 'naming one test does not make the others of its file unknown' '
	git checkout -q . &&
	swap calc.py "a + b" "a + b + 0" &&
	swap calc.py "a * b" "a * b + 1" &&
	git tia run -- test_calc.py::test_add &&
	test_expect_code 1 git tia run
'

test_expect_success '--since runs what the change affects, even if it has passed' '
	git checkout -qf topic &&
	git tia run --since main >../out &&
	grep "1 passed" ../out
'

test_expect_success 'comments count only with --all-changes' '
	echo "# a remark" >>calc.py &&
	git tia select --format json >../out &&
	grep "\"selected\": 0" ../out &&
	git tia run --all-changes >../out &&
	grep "2 passed" ../out
'

test_expect_success '--map goes by the note of one commit' '
	git checkout -q . &&
	git tia run --map main --list >../out &&
	lines_are ../out test_calc.py::test_add
'

test_expect_success 'run works from a subdirectory, with paths as typed there' '
	new_project nested &&
	write sub/test_sub.py <<-\EOF &&
		def test_sub(): pass
	EOF
	commit_all &&
	(cd sub && git tia run -- test_sub.py >../../out) &&
	grep "1 passed" ../out &&
	(cd sub && git tia run >../../out) &&
	grep "2 passed" ../out
'

test_expect_success '-m reaches tests that the project deselects' '
	new_project marked &&
	printf "[pytest]\nmarkers = slow\naddopts = -m \"not slow\"\n" >pytest.ini &&
	printf "import pytest\n@pytest.mark.slow\ndef test_slow(): assert False\n" >test_slow.py &&
	commit_all &&
	git tia record &&
	selects &&
	test_expect_code 1 git tia run -- -m slow &&
	git tia run
'

test_expect_success 'a file with CRLF, a BOM, spaces and accents selects as a clean one does' '
	new_repo "un dépôt" &&
	printf "\357\273\277def one():\r\n    return 1\r\n\r\ndef two():\r\n    return 2\r\n" |
	write "mes tests/café.py" &&
	printf "import café\r\ndef test_1(): assert café.one()\r\ndef test_2(): assert café.two()\r\n" \
		>"mes tests/test_é.py" &&
	commit_all &&
	git tia record &&
	swap "mes tests/café.py" "return 2" "return 3" &&
	selects "mes tests/test_é.py::test_2"
'

test_expect_success 'an edit that was tried and undone does not weigh on the next' '
	recorded_project undone && break_add && test_expect_code 1 git tia run &&
	git checkout -q . && git tia run && swap calc.py "a * b" "b * a" && selects test_calc.py::test_mul
'

test_done
