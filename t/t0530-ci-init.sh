#!/bin/sh
test_description='ready workflows'
. ./test-lib.sh

command -v actionlint >/dev/null && test_set_prereq ACTIONLINT
command -v check-jsonschema >/dev/null && test_set_prereq SCHEMA

python=$(dirname "$(command -v pytest)")/python3

origin=$SHARNESS_TRASH_DIRECTORY/origin

# query FILE EXPRESSION: prints a Python expression, in which `y` is the file's YAML.
query() {
	"$python" -c 'import sys, yaml; y = yaml.safe_load(open(sys.argv[1])); print(eval(sys.argv[2]))' "$@"
}

# github_steps JOB: the commands of a job, after those that install.
github_steps() {
	query ../github.yml "'\n'.join(step['run'] for step in y['jobs']['$1']['steps'][3:])"
}

test_expect_success 'set up' '
	new_project project && git init -q --bare "$origin.git" &&
	git remote add origin "$origin.git" && git push -q origin main &&
	git tia ci init github >../github.yml && git tia ci init github --monorepo >../github-mono.yml &&
	git tia ci init gitlab >../gitlab.yml && git tia ci init gitlab --monorepo >../gitlab-mono.yml &&
	git tia ci init gitlab --template >../gitlab-template.yml
'

test_expect_success ACTIONLINT 'the GitHub workflows pass actionlint' '
	actionlint ../github.yml ../github-mono.yml
'

test_expect_success SCHEMA "the GitLab ones fit GitLab's schema" '
	check-jsonschema --builtin-schema vendor.gitlab-ci ../gitlab*.yml
'

test_expect_success 'a pull request can neither write nor push' '
	test "$(query ../github.yml "y[\"permissions\"], y[\"jobs\"][\"select\"].get(\"permissions\")")" = \
		"({'\''contents'\'': '\''read'\''}, None)" &&
	query ../github.yml "y[\"jobs\"][\"record\"][\"if\"]" >../out &&
	lines_are ../out "github.event_name != '\''pull_request'\''" &&
	query ../gitlab.yml "y[\"select\"]" >../out && github_steps select >>../out && ! grep push ../out
'

# job_in_clone BRANCH SCRIPT: runs it as a CI would, in a fresh depth-1 clone.
job_in_clone() {
	rm -rf ../runner && git clone -q --depth 1 -b "$1" "file://$origin.git" ../runner &&
		(cd ../runner && RUNNER_TEMP=.. CI_PROJECT_URL=$origin sh -e "$2") >../out
}

test_expect_success "GitHub's nightly steps publish a map, and a pull request's use it" '
	github_steps record >../record.sh && job_in_clone main ../record.sh &&
	grep "^audit: 0 of 0" ../out &&
	git checkout -q -b topic && swap calc.py "a * b" "a - b" && commit_all &&
	git push -q origin topic && git checkout -q main &&
	github_steps select >../select.sh && test_expect_code 1 job_in_clone topic ../select.sh &&
	grep "1 failed, 1 deselected" ../out
'

test_expect_success "so do GitLab's, which publish a failure too and then fail" '
	git -C "$origin.git" update-ref -d refs/notes/tia/default &&
	query ../gitlab.yml "y[\"record\"][\"script\"][0]" >../record.sh &&
	query ../gitlab.yml "y[\"select\"][\"script\"][0]" >../select.sh &&
	(CI_PIPELINE_SOURCE=schedule && export CI_PIPELINE_SOURCE && job_in_clone main ../record.sh) &&
	grep "^audit: 0 of 0" ../out &&
	test_expect_code 1 job_in_clone topic ../select.sh && grep "1 failed, 1 deselected" ../out &&
	test_expect_code 1 job_in_clone topic ../record.sh &&
	git -C "$origin.git" notes --ref tia/default list topic
'

test_expect_success 'each step that uses notes gets the key from a secret, and no other does' '
	query ../github.yml "{(\"git tia\" in step.get(\"run\", \"\").split(\"GIT_TIA_URL\")[0], step.get(\"env\", {}).get(\"GIT_TIA_KEY\"))
		for job in y[\"jobs\"].values() for step in job[\"steps\"]} ^ {(False, None)}" >../out &&
	lines_are ../out "{(True, '\''\${{ secrets.GIT_TIA_KEY }}'\'')}" &&
	grep "^# Set GIT_TIA_KEY, masked and protected" ../gitlab.yml
'

test_expect_success 'the key keeps a job precise, and one whose secret is not set still works' '
	git -C "$origin.git" update-ref -d refs/notes/tia/default &&
	printf "import os\ndef test_pin(): os.environ[\"CARD_PIN\"]\n" >test_pin.py && commit_all &&
	git push -q origin main && git checkout -q -b keyed && edit_add && commit_all &&
	git push -q origin keyed && git checkout -q main && CARD_PIN=73915582 && export CARD_PIN &&
	github_steps record >../record.sh && github_steps select >../select.sh &&
	job_in_clone main ../record.sh && job_in_clone keyed ../select.sh && grep " 1 passed" ../out &&
	(GIT_TIA_KEY= && job_in_clone keyed ../select.sh && grep " 2 passed" ../out &&
		job_in_clone main ../record.sh && job_in_clone keyed ../select.sh && grep " 2 passed" ../out)
'

test_expect_success 'the monorepo variant triggers what its generator writes' '
	query ../gitlab-mono.yml "y[\"plan\"][\"script\"][0]" >../script && sh -e ../script &&
	artifact=$(query ../gitlab-mono.yml "y[\"packages\"][\"trigger\"][\"include\"][0][\"artifact\"]") &&
	"$python" "$TIA_SOURCE_DIR/t/lib-pipeline.py" <"$artifact" >../out && rm "$artifact" &&
	lines_are ../out lint smoke "test root"
'

test_expect_success 'the default branch and the installer come from the repository' '
	git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/c++,\"x\"" && touch uv.lock &&
	git tia ci init github >../other.yml && rm uv.lock && grep "uv sync" ../other.yml &&
	query ../other.yml "y[True][\"push\"][\"branches\"][0]" >../out &&
	lines_are ../out "c\\+\\+,\"x\""
'

test_expect_success 'wrong arguments are named' '
	test_expect_code 129 git tia ci init 2>../err && grep "github or gitlab" ../err &&
	test_expect_code 129 git tia ci jenkins &&
	test_expect_code 129 git tia ci init github --template &&
	test_expect_code 129 git tia ci github --monorepo &&
	test_expect_code 128 git tia ci github --since absent 2>../err && grep absent ../err
'

test_done
