#!/bin/sh

test_description='bad input, and runs that end badly'

. ./test-lib.sh

# Gives HEAD the note on standard input, and forgets all local maps.
replace_note() {
	git notes --ref tia/default add -f -C "$(git hash-object -w --stdin)" HEAD && rm -r .git/tia
}

test_expect_success 'no repository, and no commit yet' '
	test_expect_code 128 git tia run 2>err &&
	grep "not a git repository" err &&
	new_repo empty &&
	test_expect_code 128 git tia run 2>../err &&
	grep "no commit yet" ../err
'

test_expect_success 'an unknown revision, option or command' '
	recorded_project bad &&
	test_expect_code 128 git tia run --since nowhere 2>../err &&
	grep "unknown revision .nowhere." ../err &&
	test_expect_code 128 git tia select HEAD..nowhere &&
	test_expect_code 129 git tia select --format xml &&
	test_expect_code 129 git tia run --nonsense &&
	test_expect_code 129 git tia nonsense
'

test_expect_success 'a missing pytest is an error even when nothing has changed' '
	test_expect_code 128 git -c tia.command=no-such-pytest tia run 2>../err &&
	grep "cannot run .no-such-pytest." ../err &&
	! grep "nothing to run" ../err
'

test_expect_success 'a command that does not start pytest is an error' '
	test_expect_code 128 git -c "tia.command=true" tia run 2>../err &&
	grep "has to run pytest" ../err
'

test_expect_success 'a damaged note is named, and everything runs' '
	git notes --ref tia/default show HEAD | head -c 200 | replace_note &&
	git tia run >../out 2>../err &&
	grep "is damaged" ../err &&
	grep "2 passed" ../out &&
	rm -r .git/tia &&
	selects
'

test_expect_success 'a note from a newer version is named, and kept' '
	echo "git-tia-map 99 anything" | replace_note &&
	git tia run >../out 2>../err &&
	grep "newer version" ../err &&
	grep "2 passed" ../out &&
	git notes --ref tia/default show HEAD | grep "map 99" &&
	test_expect_code 128 git tia run --map HEAD
'

test_expect_success 'a damaged SQLite file costs no evidence that a note has' '
	recorded_project ending &&
	echo "this is no database, however long it is" >.git/tia/state.sqlite &&
	selects
'

for ending in "os.kill(os.getpid(), 2)" "os.kill(os.getpid(), 9)" "os._exit(0)"; do
	test_expect_success "$ending leaves the tests pending and the note intact" '
		git rev-parse refs/notes/tia/default >../before &&
		git checkout -q . &&
		swap calc.py "a + b" "[__import__(\"os\") for os in [__import__(\"os\")] if $ending]" &&
		swap calc.py "a * b" "b * a" &&
		! git tia run &&
		selects test_calc.py::test_add test_calc.py::test_mul &&
		git rev-parse refs/notes/tia/default | cmp - ../before &&
		git status --porcelain >../status &&
		lines_are ../status " M calc.py"
	'
done

test_expect_success 'a file that is edited while the tests run vouches for nothing' '
	new_project edited &&
	write test_zz.py <<-\EOF &&
		import os
		def test_edit():
		    if os.path.exists("../edit"):
		        os.remove("../edit")
		        os.utime("calc.py")
	EOF
	commit_all &&
	>../edit &&
	git tia record &&
	git tia select --format list >../out &&
	grep test_add ../out &&
	git tia run &&
	selects
'

test_done
