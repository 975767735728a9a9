#!/bin/sh
test_description='the jobs of the ready workflows, against a host on loopback

TIA_TEST_WHEEL names a real wheel for them to install.'
. ./test-lib.sh

helpers=$TIA_SOURCE_DIR/t/t0530
host=$SHARNESS_TRASH_DIRECTORY/host
if ! python3 -c 'import pip, yaml' 2>/dev/null; then
	skip_all='this Python lacks pip or PyYAML'
	test_done
fi

# on FILE EVENT BRANCH [OPTION...]: see runner.py.
on() {
	workflow=$1 && shift && python3 "$helpers/runner.py" "../$workflow.yml" "$@" >../out 2>&1
	verdict=$?
	cat ../out
	return $verdict
}

jobs_are() {
	sed -n 's/^job: //p' ../out >../jobs && lines_are ../jobs "$@"
}

has_map() {
	git -C "$host/project.git" notes --ref tia/default list "$1"
}

forget_maps() {
	git -C "$host/project.git" update-ref -d refs/notes/tia/default
}

# publish BRANCH COMMAND...: a commit on main with what the command changes.
publish() {
	branch=$1 && shift && git checkout -q -B "$branch" main && "$@" && commit_all &&
		git push -q -f "$host/project.git" "$branch" && git checkout -q main
}

mkdir host
python3 "$helpers/host.py" host >port 2>host.log &
cleanup "kill $!"

# test_pin depends on a variable, so it runs wherever the key is missing. No recorder sees what
# test_limit depends on, since the project has said that it does not matter.
test_expect_success 'set up' '
	if test -n "$TIA_TEST_WHEEL"; then cp "$TIA_TEST_WHEEL" host; else python3 "$helpers/stand-in-wheel.py" host; fi &&
	while ! test -s port; do sleep 0.1; done &&
	wheel=http://127.0.0.1:$(cat port)/$(ls host) && new_project project &&
	CARD_PIN=73915582 && export CARD_PIN && echo 10 >limit.txt && echo 3.12 >.python-version &&
	write test_more.py <<-\EOF &&
		import os
		def test_pin(): assert os.environ["CARD_PIN"]
		def test_limit(): assert int(open("limit.txt").read()) == 10
	EOF
	printf "[tia]\nignore = *.txt\nfullBranch = release/*\nwheel = %s\n" "$wheel" >.gittia &&
	mkdir .gitlab && git tia ci init gitlab --template >.gitlab/tia.yml &&
	commit_all && git clone -q --bare . "$host/project.git" &&
	publish topic edit_add && publish broken break_add && publish release/1/x edit_add &&
	git clone -q --bare "$host/project.git" "$host/fork.git" &&
	for service in github gitlab; do
		git tia ci init $service >../$service.yml &&
		git tia ci init $service --monorepo >../$service-mono.yml || return 1
	done
'

test_expect_success 'GitHub: a push installs the wheel, and publishes a map' '
	on github push main && jobs_are record && grep "4 passed" ../out && has_map main
'

test_expect_success 'GitHub: a pull request and a merge queue run what is affected' '
	on github request topic && jobs_are select && grep " 1 passed" ../out &&
	test_expect_code 1 on github queue broken && jobs_are select && grep " 1 failed, 1 desel" ../out &&
	test_must_fail has_map broken
'

test_expect_success 'GitHub: a fork selects too, without the key even where it could have it' '
	on github fork topic && grep " 2 passed" ../out &&
	on github fork topic leaky && grep " 2 passed" ../out && grep "withholds.*CARD_PIN" ../out
'

test_expect_success 'GitHub: a branch that tia.fullBranch matches runs everything' '
	on github push release/1/x && jobs_are select && grep " 4 passed" ../out &&
	on github push topic && jobs_are
'

test_expect_success 'GitLab: the map is published, however the runner hands git its own token' '
	for way in rewriting helper url; do
		forget_maps && on gitlab push main $way && jobs_are record && has_map main || return 1
	done
'

test_expect_success 'GitLab: a merge request selects, and has the key only if it is no fork' '
	test_expect_code 1 on gitlab request broken && jobs_are select && grep " 1 failed, 1 passed" ../out &&
	on gitlab request topic leaky && grep " 1 passed" ../out &&
	on gitlab fork topic leaky && grep " 2 passed" ../out
'

test_expect_success "GitLab: a pipeline in a fork takes the project's map" '
	on gitlab fork topic && grep " 2 passed" ../out
'

test_expect_success 'GitLab: a branch that tia.fullBranch matches runs everything' '
	on gitlab push release/1/x && jobs_are select && grep " 4 passed" ../out &&
	on gitlab push topic && jobs_are
'

test_expect_success 'a failure escapes a pull request, and is published with the map of the push' '
	publish escape swap limit.txt 10 11 && on github request escape && grep "nothing to run" ../out &&
	publish main git merge -q escape --no-ff --no-commit && culprit=$(git rev-parse main | cut -c1-7) &&
	test_expect_code 1 on gitlab push main && has_map main &&
	publish main edit_add && test_expect_code 1 on github push main && has_map main
'

for service in github gitlab; do
	test_expect_success "$service: the nightly audit names it, and the commit that it came in with" '
		test_expect_code 1 on $service schedule main && jobs_are record &&
		grep -x "escaped: test_more.py::test_limit, from the plan for $culprit" ../out &&
		grep "^audit: 1 of 1 failure escaped" ../out
	'
done

test_expect_success 'with no secret set, GitHub still publishes, and GitLab says that it cannot' '
	publish main swap limit.txt 11 10 && on gitlab push main no-secrets &&
	grep "GIT_TIA_TOKEN is not set" ../out && test_must_fail has_map main &&
	on github push main no-secrets && has_map main
'

test_expect_success 'a monorepo gets a job for the affected package, in a queue and from a fork' '
	git rm -q ./*.py && for name in a b; do
		printf "[project]\nname = \"%s\"\n" $name | write $name/pyproject.toml &&
		echo "X = 1" >$name/$name.py &&
		printf "import %s\ndef test_x(): assert %s.X == 1\n" $name $name >$name/test_$name.py || return 1
	done && publish main true && publish topic swap a/a.py 1 2 && load_plugins &&
	git push -q -f "$host/fork.git" main topic &&
	test_expect_code 1 on github-mono queue topic && jobs_are plan lint smoke "test a" passed &&
	grep "1 failed" ../out && test_expect_code 1 on gitlab-mono fork topic &&
	jobs_are plan packages lint smoke "test a" && grep "1 failed" ../out
'

test_expect_success 'and one for every package on a branch that tia.fullBranch matches' '
	publish release/2 touch a/README && on gitlab-mono push release/2 &&
	jobs_are plan packages lint smoke "test a" "test b" &&
	git checkout -q release/2 && GITHUB_REF_NAME=release/2 GITHUB_EVENT_PATH=../event.json git tia ci github >../out &&
	grep "tia.fullBranch names this branch" ../out
'

test_done
