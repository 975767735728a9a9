#!/bin/sh
test_description='ready workflows'
. ./test-lib.sh

command -v actionlint >/dev/null && test_set_prereq ACTIONLINT
command -v check-jsonschema >/dev/null && test_set_prereq SCHEMA

python=$(dirname "$(command -v pytest)")/python3

wheel="https://example.com/a%20b/git_tia-1-py3-none-any.whl?x=@PYTHON@&y#sha256=00"

# query FILE EXPRESSION: prints a Python expression, in which `y` is the file's YAML.
query() {
	"$python" -c 'import sys, yaml; y = yaml.safe_load(open(sys.argv[1])); print(eval(sys.argv[2]))' "$@"
}

test_expect_success 'set up' '
	new_project project && git config tia.fullBranch "release/v1.[0-9]*" &&
	git config tia.wheel "$wheel" &&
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

test_expect_success 'only the job of the default branch can write' '
	test "$(query ../github.yml "y[\"permissions\"], y[\"jobs\"][\"select\"].get(\"permissions\")")" = \
		"({'\''contents'\'': '\''read'\''}, None)" &&
	query ../github.yml "y[\"jobs\"][\"record\"][\"if\"]" >../out &&
	lines_are ../out "github.ref == '\''refs/heads/main'\''" &&
	query ../gitlab.yml "y[\"select\"]" >../out && ! grep push ../out
'

test_expect_success 'each step that uses notes gets the key from a secret, and no other does' '
	query ../github.yml "sorted({(\"git tia \" in step.get(\"run\", \"\"), \"secrets.GIT_TIA_KEY\" in str(step))
		for job in y[\"jobs\"].values() for step in job[\"steps\"]})" >../out &&
	lines_are ../out "[(False, False), (True, True)]" && ! grep secrets ../github-mono.yml &&
	grep "^# Set GIT_TIA_KEY, masked and protected" ../gitlab.yml
'

test_expect_success "the wheel's URL stands in the file, since a fork gets no variables" '
	for name in github github-mono gitlab gitlab-mono; do
		query ../$name.yml "y.get(\"env\", y.get(\"variables\"))[\"GIT_TIA_WHEEL\"]" >../out &&
		lines_are ../out "$wheel" && ! grep "vars\." ../$name.yml || return 1
	done &&
	git tia ci init github --wheel http://localhost:80/x.whl | grep "WHEEL: .http://localhost:80/x.whl.$"
'

test_expect_success 'a missing URL is mentioned, and one with a password or an expression is refused' '
	git config --unset tia.wheel && git tia ci init gitlab 2>../err >/dev/null && grep -e --wheel ../err &&
	for url in https://me:secret@example.com/x.whl "https://example.com/\${{ x }}.whl" x.whl ""; do
		test_expect_code 129 git tia ci init github --wheel "$url" 2>../err &&
		grep "bad value for --wheel" ../err && ! grep secret ../err || return 1
	done
'

test_expect_success 'by default it is the URL that git tia was installed from' '
	version=$(git tia --version | cut -d" " -f3) &&
	echo "{\"url\": \"$wheel\", \"archive_info\": {}}" |
		write "../env/lib/python3.13/site-packages/git_tia-$version.dist-info/direct_url.json" &&
	mkdir -p ../env/share/git-tia &&
	GIT_TIA_DATADIR=../env/share/git-tia git tia ci init gitlab | grep -F "$wheel"
'

# pin_gives TEXT STEP IMAGE
pin_gives() {
	printf %b "$1" >.python-version && git tia ci init github | grep -x " *python-version$2" &&
		git tia ci init gitlab | grep -x "  image: python:$3"
}

test_expect_success 'the jobs get the Python of .python-version' '
	pin_gives "3.14\n" "-file: .python-version" 3.14 &&
	pin_gives "\0357\0273\02773.12.4\r\n" "-file: .python-version" 3.12.4 &&
	pin_gives "# not 3.9\ncpython@3.11\n3.10\n" ": .3.11." 3.11 &&
	pin_gives "3.15.0rc1" ": .3.15." 3.15 && pin_gives system ": .3.13." 3.13 && rm .python-version
'

test_expect_success 'the branches of tia.fullBranch start a pipeline' '
	query ../github.yml "y[True][\"push\"][\"branches\"]" >../out &&
	grep -F "release/v1.**" ../out && grep -F "=~ /^release\\\\/v1\\\\..*\$/" ../gitlab.yml
'

test_expect_success 'the default branch and the installer come from the repository' '
	git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/c++,\"x\"" && touch uv.lock &&
	git tia ci init github >../other.yml && rm uv.lock && grep "uv sync" ../other.yml &&
	grep "venv/bin.*GITHUB_PATH" ../other.yml &&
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
