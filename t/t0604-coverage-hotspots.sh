#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness reads these later

test_description='coverage hotspots'

. ./test-lib.sh
# shellcheck source=lib-coverage.sh
. "$TIA_SOURCE_DIR/t/lib-coverage.sh"

# share FILE RUN: an LCOV record in which so many of 100 lines ran.
share() {
	echo "SF:$1" && seq 100 | awk -v run="$2" '{ print "DA:" $1 "," ($1 <= run) }' &&
		echo end_of_record
}

# found LIST KEY VALUE [OPTION...]: the files of a list, each with one of its fields.
found() {
	query="{spot['path']: spot['$2'] for spot in it['$1']}" value=$3
	shift 3
	git tia coverage hotspots --format json "$@" >../out && json_is ../out "$query" "$value"
}

busy='wide.py used.py lonely.py constants.py'

test_expect_success 'a single commit makes no hotspot' '
	new_repo spots &&
	for name in wide used lonely calm; do echo "def $name(): pass" >$name.py || return 1; done &&
	echo "LIMIT = 1" >constants.py &&
	for i in $(seq 10); do echo "import wide, calm, constants" >user$i.py || return 1; done &&
	for i in 1 2 3 4; do echo "import used" >>user$i.py || return 1; done &&
	for i in 1 2 3; do echo "import lonely" >>user$i.py || return 1; done &&
	commit_all && found hotspots severity "{}"
'

test_expect_success 'with no report, a hotspot is a busy and much used file that no test reaches' '
	for i in 1 2 3; do
		for file in $busy; do echo "# $i" >>$file || return 1; done && commit_all || return 1
	done &&
	found hotspots severity "{\"wide.py\": \"critical\", \"used.py\": \"high\"}" &&
	git tia coverage hotspots >../out &&
	grep "no data  wide.py (no test reaches it)" ../out && grep "coverage gaps: no data" ../out &&
	echo "import user10" >test_user.py && commit_all &&
	found hotspots severity "{\"used.py\": \"high\"}"
'

test_expect_success 'severity goes by coverage and dependents' '
	{ share wide.py 15 && share used.py 15; } >../report &&
	found hotspots severity "{\"wide.py\": \"critical\", \"used.py\": \"high\"}" --report ../report &&
	{ share wide.py 16 && share used.py 39; } >../report &&
	found hotspots severity "{\"wide.py\": \"high\", \"used.py\": \"medium\"}" --report ../report &&
	{ share wide.py 40 && share used.py 40; } >../report &&
	found hotspots severity "{}" --report ../report
'

test_expect_success 'calm, little used and functionless files are gaps at most' '
	{
		share calm.py 0 && share lonely.py 0 && share constants.py 0 && share test_user.py 0 &&
		share used.py 60 && share user1.py 59 && record_of user2.py 1,0
	} >../report && git tia coverage add ../report &&
	found hotspots severity "{}" &&
	found gaps dependents "{\"calm.py\": 10, \"lonely.py\": 3, \"constants.py\": 10, \"user1.py\": 0}"
'

test_expect_success 'the score grows with the uncovered fraction' '
	{ share user5.py 50 && share user6.py 10 && share user7.py 30; } >../report &&
	git tia coverage hotspots --report ../report -n 2 >../out &&
	grep -o "user[0-9]" ../out >../order && lines_are ../order user6 user7 && grep "and 1 more" ../out
'

test_expect_success 'churn follows a rename, and ends with the window' '
	git mv lonely.py moved.py && GIT_COMMITTER_DATE="$(($(date +%s) + 864000)) +0000" git commit -q -m move &&
	share moved.py 0 >../report &&
	found gaps commits "{\"moved.py\": 5}" --report ../report &&
	found gaps commits "{\"moved.py\": 1}" --report ../report --days 5 &&
	test_expect_code 129 git tia coverage hotspots --days 0
'

test_done
