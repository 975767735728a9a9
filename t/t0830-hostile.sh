#!/bin/sh

test_description='notes come from other people, and sources can be of any size'

. ./test-lib.sh

escape=$(printf '\033')

put_note() {
	git notes --ref tia/default add -f -C "$(git hash-object -w --stdin)" HEAD 2>/dev/null &&
		rm -rf .git/tia
}

# forge EXPRESSION: replaces the note with one whose body is that, and whose checksum is right.
forge() {
	python3 "$TIA_SOURCE_DIR/t/t0830/forge.py" "$1" | put_note
}

# capped COMMAND...: with 1 GB and 20 s of CPU. The sanitizers reserve terabytes.
# shellcheck disable=SC3045 # every shell has these limits
capped() (
	{ test -n "$TIA_TEST_SANITIZED" || ulimit -v 1000000; } && ulimit -t 20 && "$@"
)

# is_refused WORDS: the note is not used, for that reason, and so everything is selected.
is_refused() {
	capped git tia select --format args >../out 2>../err && lines_are ../out :all && grep "$1" ../err
}

test_expect_success 'setup' '
	new_project forged && echo 1 >rate.txt &&
	echo "def test_rate(): assert open(\"rate.txt\").read()" >>test_calc.py &&
	echo "def test_far(): assert __import__(\"calc\").add(1, 1)" | write zz/test_far.py &&
	commit_all && git tia record && git tag genuine "$(git notes --ref tia/default list HEAD)"
'

test_expect_success 'a path cannot lead out of the repository' '
	forge "body.replace(b\"zz/test_far.py\", b\"zz/../../ar.py\")" && is_refused damaged &&
	forge "b\"/etc/pwd\".join(body.rsplit(b\"rate.txt\", 1))" && is_refused damaged &&
	forge "b\"../a.txt\".join(body.rsplit(b\"rate.txt\", 1))" && is_refused damaged
'

test_expect_success 'no command passes on a terminal escape' '
	forge "body.replace(b\"test_far\", b\"\\x1b[2J\\xc2\\x9b2J\").replace(b\"test_mul\", b\"test\\x1b[2J\")" &&
	for command in "select --all" "select --all --format list" "select --format args" "status" \
		"select --all --format json" "run --list" "explain calc.py" "explain test_calc.py" report \
		"run --list --report -"; do
		git tia $command >>../said 2>&1 || return 1
	done &&
	grep -F "\\x1b[2J" ../said && ! grep "$escape" ../said && ! grep "$(printf "\302\233")" ../said
'

test_expect_success 'a file that is named like an option stays a file' '
	new_project dashed && printf "[pytest]\npython_files = *.py\n" >pytest.ini &&
	cp test_calc.py ./--co.py && cp test_calc.py @list.py && commit_all && git tia record && break_add &&
	git tia select --format args >../out && ! grep "^[-@]" ../out &&
	test_expect_code 1 pytest $(cat ../out) >../log && grep "3 failed" ../log &&
	git tia select --format list >../out && ! grep "^[-@]" ../out
'

test_expect_success 'a note over 512 MiB is not read, and loses to any other' '
	cd ../forged && git clone -q . ../victim && git -C ../victim tia record &&
	head -c 537000000 /dev/zero | (git config core.compression 1 && put_note) &&
	is_refused "larger than 512 MiB" &&
	git -C ../victim fetch -q origin refs/notes/tia/default && capped git -C ../victim tia fetch &&
	(cd ../victim && rm -r .git/tia && selects)
'

test_expect_success 'counts that the body cannot hold, a huge record, and deep nesting' '
	forge "b\"\\xdd\\xff\\xff\\xff\\xff\" + body" && is_refused malformed &&
	forge "b\"\\x97\" + b\"\\xce\\xff\\xff\\xff\\xff\" * 7" && is_refused malformed &&
	forge "b\"\\xdd\\x04\\x00\\x00\\x00\" + bytes(1 << 26)" && is_refused malformed &&
	forge "b\"\\x91\" * 1000000" && is_refused malformed
'

# One fact, a set that holds it, and DEPTH sets that each hold the one before.
chain_of_sets() {
	forge "(bytes([0x97, 0, 1, $1 + 2, 0, $1 + 1, 0, 0, 0x90, 0x90, 0x93, 13, 0, 0xa0, 0x92, 0, 0]) +
		b''.join(bytes([0x92, 1, inner + 1]) for inner in range($1)))"
}

test_expect_success 'sets nest 64 deep, and no deeper' '
	chain_of_sets 64 && git tia status >../out && grep "map from" ../out &&
	chain_of_sets 65 && is_refused malformed
'

test_expect_success 'a source past the limits counts as a whole' '
	recorded_project large && cp calc.py ../calc &&
	for text in "\"#\" * 17000000" "\"x = \" + \"(\" * 100000 + \")\" * 100000" "\"x = \" + \"-\" * 100000 + \"1\""; do
		{ cat ../calc && python3 -c "print($text)"; } >calc.py &&
		capped git tia select >../out && grep "cannot be outlined" ../out || return 1
	done
'

test_expect_success 'a coverage report past the limits is refused' '
	git checkout -q . && python3 -c "print(\"<coverage>\" + \"<a>\" * 1000000)" >../deep.xml &&
	test_expect_code 128 capped git tia coverage add ../deep.xml 2>../err && grep "deep" ../err &&
	python3 -c "print(\"{\\\"files\\\":\" + \"[\" * 1000000)" >../deep.json &&
	test_expect_code 128 capped git tia coverage add ../deep.json 2>../err && grep "depth" ../err &&
	printf "SF:calc.py\nDA:4000000000,1\nend_of_record\n" >../far.info &&
	test_expect_code 128 capped git tia coverage add ../far.info 2>../err && grep "far.info" ../err
'

test_done
