#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness reads these later

test_description='coverage check: the coverage of changed lines'

. ./test-lib.sh
# shellcheck source=lib-coverage.sh
. "$TIA_SOURCE_DIR/t/lib-coverage.sh"

check() {
	git tia coverage check "$@" >../out
}

test_expect_success 'a missing report is fatal' '
	new_repo gate && sources src/a.c src/b.c tests/a_test.c README && commit_all &&
	git checkout -q -b topic &&
	sed -i "2,5s/$/ changed/" src/a.c && sed -i "1s/$/ changed/" src/b.c tests/a_test.c README &&
	commit_all &&
	refused "no coverage report found" check --fail-under 1 &&
	refused "cannot open" check --report absent --fail-under 1
'

test_expect_success 'so is one that matches no file' '
	record_of other/z.c 1,1 >../report && refused "none of its paths" check --report ../report
'

test_expect_success 'only executable changed lines outside tests count' '
	{ record_of src/a.c 1,0 2,1 3,1 5,0 6,0 && record_of tests/a_test.c 1,0; } >../report &&
	check main..topic --report ../report &&
	lines_are ../out \
		"patch coverage: 66.6% (2 of 3 changed lines)" \
		"  for $(git rev-parse --short=7 main)..$(git rev-parse --short=7 topic), by report" \
		"not covered:" "  src/a.c:5: extend tests/a_test.c" \
		"not in the report:" "  src/b.c"
'

test_expect_success 'the threshold is compared unrounded' '
	check --report ../report --fail-under 66.66 && grep "66.6% .* meets" ../out &&
	test_expect_code 1 check --report ../report --fail-under 66.67 && grep below ../out
'

test_expect_success 'tia.coverage.failUnder is the default threshold' '
	test_expect_code 1 git -c tia.coverage.failUnder=80 tia coverage check --report ../report &&
	git -c tia.coverage.failUnder=80 tia coverage check --report ../report --fail-under 50 &&
	refused tia.coverage.failUnder git -c tia.coverage.failUnder=most tia coverage check --report ../report
'

test_expect_success 'bad options are usage errors' '
	for bad in --fail-under=101 --fail-under=nan --fail-under=-1 --format=xml "--since=main HEAD"; do
		test_expect_code 129 check --report ../report $bad || return 1
	done
'

test_expect_success 'nothing to judge passes' '
	check HEAD..HEAD --report ../report --fail-under 100 && grep "nothing to judge" ../out
'

test_expect_success 'tia.coverage.tests says which files are tests' '
	git -c tia.coverage.tests=src/ tia coverage check --report ../report >../out &&
	grep "0 of 1 changed line" ../out
'

test_expect_success 'JSON, from a subdirectory' '
	(cd src && git tia coverage check --report ../../report --fail-under 50 --format json) >../out &&
	json_is ../out "it[\"lines\"], it[\"passed\"], it[\"absent\"], it[\"uncovered\"]" \
		"dict(covered=2, total=3, percent=66.6), True, [\"src/b.c\"],
		[dict(path=\"src/a.c\", first_line=5, last_line=5, tests_to_extend=[\"tests/a_test.c\"])]"
'

test_expect_success 'the tests to extend are those that got nearest' '
	{
		echo TN:near && record_of src/a.c 2,1 3,1 5,0 && echo TN:far && record_of src/a.c 2,1
	} >../named &&
	check --report ../named && grep "src/a.c:5: extend near$" ../out
'

test_expect_success 'a stored note serves, even if it was added before the commit' '
	sed -i "6s/$/ changed/" src/a.c && git tia coverage add ../report && commit_all &&
	test_expect_code 1 check main..topic --fail-under 51 && grep "src/a.c:5-6" ../out
'

test_expect_success 'a note about another version of a file passes no gate' '
	sed -i 1d src/a.c && sources src/new.c &&
	refused "no report was measured on this version" check --fail-under 0 &&
	check --format json && json_is ../out "it[\"outdated\"]" "[\"src/a.c\", \"src/new.c\"]"
'

test_expect_success 'a newer report at a usual path comes before the note' '
	{ record_of src/a.c 1,1 && record_of src/new.c 1,1 2,1; } >lcov.info &&
	check --fail-under 100 && grep "3 of 3" ../out
'

test_expect_success 'but it says nothing of a file that was edited after it' '
	touch -t 209901010000 src/new.c && refused "src/new.c" check --fail-under 100
'

test_expect_success 'a renamed file counts by its changed lines, and line ends do not count' '
	new_repo renames && sources old.c dos.c && commit_all && git mv old.c new.c &&
	sed -i "3s/$/ changed/" new.c && sed -i "s/$/\r/" dos.c &&
	{ record_of new.c 1,0 3,1 && record_of dos.c 1,0; } >../report &&
	check --report ../report && grep "1 of 1" ../out &&
	commit_all && check HEAD --report ../report && grep "1 of 1" ../out
'

test_expect_success 'by default it judges what has not been pushed' '
	git clone -q . ../clone && cd ../clone && sed -i "1s/$/ changed/" new.c && commit_all &&
	check --report ../report && grep "0 of 1" ../out &&
	check --report ../report --since HEAD~2 && grep "1 of 2" ../out
'

test_expect_success 'paths stay text in Markdown and in annotations' '
	new_repo odd && commit_all && name="a|b\`c,50%.c" && sources "$name" && commit_all &&
	record_of "$name" 1,1 2,0 4,0 >../report &&
	check HEAD --report ../report --format markdown &&
	grep -F "| \`\` a\\|b\`c,50%.c \`\` | 1 of 3 (33.3%) |" ../out &&
	test_expect_code 1 check HEAD --report ../report --format github --fail-under 90 &&
	lines_are ../out \
		"::error title=Patch coverage::33.3%25 (1 of 3 changed lines), below the required 90%25" \
		"::warning file=a|b\`c%2C50%25.c,line=2,endLine=4,title=Not covered::add a test"
'

# judged FILE OLD NEW COVERED TOTAL: what counts as changed after that edit.
judged() {
	git checkout -q . && swap "$1" "$(printf %b "$2")" "$(printf %b "$3")" &&
		check --report ../report --format json &&
		json_is ../out 'it["lines"]["covered"], it["lines"]["total"]' "$4, $5"
}

test_expect_success 'an edit to a later line of a statement counts for that statement' '
	new_repo statements && write app.py <<-\END && write app.c <<-\END && commit_all &&
		def used():
		    return f"{"(":>{10}}" + \
		        "one"
		def unused():
		    """Its
		    docstring."""
		    print("""two
		        # three
		    """)
		    return max(
		        4,  # (
		        # five
		        6,
		        7,
		    )
	END
		int unused(void)
		{
			return max(1, /* ) */
				   ")eight");
		}
	END
	{ record_of app.py 1,1 2,1 4,1 7,0 10,0 && record_of app.c 1,0 3,0; } >../report &&
	judged app.py one 1 1 1 && judged app.py three 3 0 1 && judged app.c eight 8 0 1 &&
	judged app.py "6,\n        7" "0,\n        0" 0 1 &&
	test_expect_code 1 check --report ../report --fail-under 100 && grep "app.py:10: " ../out
'

test_expect_success 'so does taking a line out of it, but no comment and no docstring' '
	judged app.py "\n        6," "" 0 1 && judged app.py "6," "# 6" 0 1 &&
	judged app.py five 5 0 0 && judged app.py "\n        # five" "" 0 0 && judged app.py docstring text 0 0
'

test_done
