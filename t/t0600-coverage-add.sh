#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness reads these later

test_description='coverage add and status: formats, paths, merging and notes'

. ./test-lib.sh
# shellcheck source=lib-coverage.sh
. "$TIA_SOURCE_DIR/t/lib-coverage.sh"

reports=$TIA_SOURCE_DIR/t/t0600
notes=refs/notes/tia-coverage/default

add() {
	git tia coverage add --replace "$@" >../out
}

test_expect_success 'status has no data before a report is added' '
	new_repo formats && sources src/a.x src/b.x && commit_all &&
	git tia coverage status >../out && grep "^no data" ../out &&
	refused "no coverage report found" git tia coverage add
'

for report in lcov.info cobertura.xml clover.xml istanbul.xml jacoco.xml plain.json; do
	test_expect_success "$report is recognised, also with CRLF and a BOM" '
		add "$reports/$report" && totals_are 3/5 1/2 &&
		grep "no map was built" ../out &&
		{ printf "\357\273\277" && sed "s/\$/\r/" "$reports/$report"; } >../saved &&
		add ../saved && totals_are 3/5 1/2
	'
done

test_expect_success 'a line of a Go profile has run if any of its blocks has' '
	add "$reports/go.out" && totals_are 4/6 0/0
'

test_expect_success 'reports of one run in several formats count nothing twice' '
	add "$reports"/*.xml "$reports/lcov.info" "$reports/plain.json" && totals_are 3/5 1/2
'

test_expect_success 'a line or branch that any report ran counts as run' '
	printf "SF:src/a.x\nDA:3,2\nDA:1,0\nDA:9,0\nBRDA:2,0,1,4\nBRDA:2,0,0,-\nend_of_record\n" >../more &&
	add "$reports/lcov.info" ../more && totals_are 4/6 2/2
'

test_expect_success 'an LCOV branch that is marked unreachable is not counted' '
	printf "BRDA:1,%s\n" 0,0,1 U0,1,0 eU0,2,- fU1,0,3 e0,3,0 "0,x == U,1" >../branches &&
	{ echo SF:src/a.x && echo DA:1,1 && cat ../branches && echo end_of_record; } >../marked &&
	add ../marked && totals_are 1/1 2/3
'

test_expect_success 'a second add merges with the note, unless told to replace it' '
	add "$reports/lcov.info" && git tia coverage add ../more && totals_are 4/6 2/2 &&
	add ../more && totals_are 1/3 1/2
'

test_expect_success 'coverage of other content replaces the note' '
	add "$reports/lcov.info" && echo edit >>src/a.x &&
	git tia coverage add ../more >../out 2>../err && totals_are 1/3 1/2 &&
	grep "replacing the coverage" ../err && grep "with uncommitted changes" ../out &&
	grep "modified after the report was written" ../err &&
	git checkout -q . && sources src/a.x
'

test_expect_success 'lines may come in any order, and counts in any size' '
	{
		echo SF:src/a.x && seq 5000 -1 1 | sed "s/.*/DA:&,0/" &&
		printf "DA:%s\n" 7,99999999999999999999999 8,1.5e+06 9,3,checksum 10,-1 0,1 &&
		echo end_of_record
	} >../odd && add ../odd && totals_are 3/5000 0/0
'

test_expect_success '--format overrides what the content suggests' '
	{ echo VER:2 && cat "$reports/lcov.info"; } >../headed &&
	refused "headed:1: not a coverage report" add ../headed &&
	add --format lcov ../headed && totals_are 3/5 1/2 &&
	refused "unexpected root element" add --format jacoco "$reports/clover.xml" &&
	test_expect_code 129 add --format gcov ../headed
'

test_expect_success 'a truncated report names its file and line, and nothing is stored' '
	git rev-parse $notes >../before &&
	for report in lcov.info cobertura.xml jacoco.xml plain.json; do
		head -n 4 "$reports/$report" >../cut &&
		refused "../cut:" add "$reports/go.out" ../cut && grep "cut:[45]: " ../err || return 1
	done &&
	printf "mode: set\nsrc/a.x:1.1,2" >../cut && refused "cut:2: expected FILE" add ../cut &&
	git rev-parse $notes | diff ../before -
'

test_expect_success 'foreign, empty and absurd files are refused' '
	echo "<html><body/></html>" >../bad && refused "bad:1: not a coverage report" add ../bad &&
	echo "{\"name\": 1}" >../bad && refused "bad:1: not a coverage report" add ../bad &&
	printf "SF:src/a.x\nDA:1,1\nhello\n" >../bad && refused "bad:3: not a line" add ../bad &&
	record_of src/a.x 99999999999,1 >../bad && refused "bad:2: a line number" add ../bad &&
	tr "\n" "\r" <"$reports/lcov.info" >../bad && refused "bad:1: lines end in CR" add ../bad &&
	: >../bad && refused "the report is empty" add ../bad &&
	echo "<coverage clover=\"3\"/>" >../bad && refused "the report is empty" add ../bad &&
	refused "not a whole data file" add --format coveragepy "$reports/lcov.info" &&
	refused "not a regular file" add src &&
	refused "cannot open" add absent
'

test_expect_success 'no external XML entity is loaded' '
	echo "<line number=\"1\" hits=\"1\"/>" >../rows &&
	cat >../entity.xml <<-END &&
	<!DOCTYPE coverage [<!ENTITY rows SYSTEM "rows">]>
	<coverage><class filename="src/a.x"><lines>&rows;</lines></class></coverage>
	END
	refused "entity.xml:1: refusing to expand" add ../entity.xml
'

test_expect_success 'absolute, Windows and shortened paths find their files' '
	new_repo paths && sources src/a.x lib/src/a.x "src/é b.x" one/util.x two/util.x main.x &&
	commit_all &&
	for path in ./src/a.x "$PWD/src/a.x" /ci/work/src/a.x "C:\\ci\\src\\a.x" file:///ci/src/a.x; do
		record_of "$path" 1,1 >../report && add ../report &&
		git tia coverage status -v >../out && grep "  src/a.x\$" ../out || return 1
	done &&
	record_of "é b.x" 1,1 >../report && add ../report &&
	git tia coverage status -v >../out && grep "  src/é b.x\$" ../out
'

test_expect_success 'a tie is reported and never guessed' '
	{ record_of util.x 1,1 && record_of src/a.x 1,0; } >../report &&
	add ../report 2>../err && totals_are 0/1 0/0 &&
	grep "left out as ambiguous" ../err && grep "util.x could be one/util.x or two/util.x" ../err
'

test_expect_success 'a library file is not taken for its namesake' '
	{ record_of /site/other/main.x 1,1 && record_of main.x 1,0 && record_of /site/x/a.x 1,1; } >../report &&
	add ../report 2>../err && totals_are 0/1 0/0 && grep "2 left out as not in this" ../err
'

test_expect_success 'tia.coverage.stripPrefix settles what tails cannot' '
	record_of /build/lib/src/a.x 1,1 >../report &&
	git -c tia.coverage.stripPrefix=/build/lib tia coverage add --replace ../report &&
	git tia coverage status -v >../out && grep "  src/a.x\$" ../out &&
	record_of /nowhere/else.x 1,1 >../report &&
	refused "none of its paths matches" add ../report && grep stripPrefix ../err
'

test_expect_success 'the sources of a Cobertura report tell namesakes apart' '
	cat >../report <<-END &&
	<coverage><sources><source>D:\\ci\\two</source></sources>
	<class filename="util.x"><lines><line number="1" hits="1"/></lines></class></coverage>
	END
	add ../report && git tia coverage status -v >../out && grep "  two/util.x\$" ../out
'

test_expect_success 'reports are found at their usual paths, from any directory' '
	new_repo "found [1]" && sources src/a.x src/b.x && commit_all &&
	write coverage/lcov.info <"$reports/lcov.info" &&
	(cd src && git tia coverage add) && totals_are 3/5 1/2 &&
	write out/unit.cov <"$reports/go.out" &&
	git -c "tia.coverage.report=out/*.cov" tia coverage add --replace && totals_are 4/6 0/0
'

test_expect_success 'notes give a trend, and travel to a clone' '
	git commit -q --allow-empty -m second && git commit -q --allow-empty -m third &&
	add "$reports/lcov.info" && add --rev HEAD^ "$reports/plain.json" &&
	git clone -q . ../clone && cd ../clone && git fetch -q origin $notes:$notes &&
	git tia coverage status --format json >../out &&
	json_is ../out "[point[\"lines\"][\"percent\"] for point in it[\"trend\"]]" "[66.6, 60, 60]" &&
	git tia coverage status >../out && grep "66.6% .* $(git rev-parse --short=7 HEAD~2)" ../out
'

test_expect_success 'each profile has its own notes' '
	git -c tia.profile=other tia coverage status >../out && grep "^no data" ../out
'

test_expect_success 'a damaged note is reported, and the next add repairs it' '
	git notes --ref $notes add -f -m junk &&
	git tia coverage status >../out 2>../err && grep "is damaged" ../err && grep "^no data" ../out &&
	git tia coverage add "$reports/lcov.info" && totals_are 3/5 1/2
'

test_done
