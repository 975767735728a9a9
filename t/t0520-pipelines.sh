#!/bin/sh
test_description='one CI job for each affected package'
. ./test-lib.sh
load_plugins

for name in $(env | sed -n 's/^\(CI_[A-Z_]*\|GITHUB_[A-Z_]*\)=.*/\1/p'); do unset "$name"; done
command -v uv >/dev/null && test_set_prereq UV
command -v check-jsonschema >/dev/null && test_set_prereq SCHEMA
python=$(dirname "$(command -v pytest)")/python3
UV_OFFLINE=1 UV_PYTHON=$python
export UV_OFFLINE UV_PYTHON

pipeline() {
	"$python" "$TIA_SOURCE_DIR/t/lib-pipeline.py" "$@"
}

# jobs_are [PACKAGE...]: ../pipeline has the baseline jobs, and one for each of these.
jobs_are() {
	for package; do set -- "$@" "test $package" && shift; done
	pipeline <../pipeline >../out && lines_are ../out lint smoke "$@"
}

# plan_for FILE [OPTION...]: writes ../pipeline for a commit that edits the file.
plan_for() {
	git reset -q --hard base && mkdir -p "$(dirname "$1")" && echo '# edit' >>"$1" &&
		commit_all && shift && git tia ci gitlab --since base "$@" >../pipeline
}

run_job() {
	pipeline "$1" <../pipeline >../script && sh -e ../script >../out 2>&1
}

# member DIR NAME MODULE [DEPENDENCY...]: a package whose f() calls those of its dependencies.
member() {
	dir=$1 name=$2 module=$3
	shift 3
	requirements='' sources='' imports='' calls=1
	for each; do
		requirements="$requirements'Acme.$each>=0', "
		sources="${sources}acme-$each = { workspace = true }\n"
		imports="${imports}import acme_$each\n" calls="$calls + acme_$each.f()"
	done
	write "$dir/pyproject.toml" <<-EOF &&
		[project]
		name = '$name'
		version = "1.0"
		dependencies = [$requirements]
		[build-system]
		requires = ["uv_build"]
		build-backend = "uv_build"
		[tool.coverage.report]
		fail_under = 90
		[tool.uv.sources]
		$(printf '%b' "$sources")
	EOF
		printf '%bdef f():\n    return %s\n' "$imports" "$calls" |
		write "$dir/src/$module/__init__.py" &&
		printf 'import %s\ndef test_f(): assert %s.f() > 0\n' "$module" "$module" |
		write "$dir/tests/test_it.py"
}

test_expect_success 'set up a diamond, and two packages apart from it' '
	new_repo workspace && echo .venv >>.gitignore &&
	write pyproject.toml <<-\EOF &&
		[tool.uv.workspace]
		members = ["packages/*"]
		exclude = ["packages/old"]
		[tool.pytest.ini_options]
		addopts = "--cov=packages --cov-fail-under=100 --import-mode=importlib"
	EOF
	member packages/core acme-core acme_core &&
	member packages/left acme-left acme_left core &&
	member packages/right acme-right acme_right core &&
	member packages/app acme-app acme_app left right &&
	member packages/solo acme-solo acme_solo &&
	member packages/tool acme-tool acme_tool &&
	member packages/old acme-old acme_old core &&
	rm -r packages/old/tests &&
	commit_all && git tag base
'

test_expect_success 'a leaf gets its own job' '
	plan_for packages/app/src/acme_app/__init__.py && jobs_are acme-app &&
	plan_for packages/core/tests/test_it.py && jobs_are acme-core
'

test_expect_success 'a shared library gets one for each side of the diamond, and one for its tip' '
	plan_for packages/core/src/acme_core/__init__.py &&
	jobs_are acme-app acme-core acme-left acme-right &&
	git tia ci github --since base >../pipeline && jobs_are acme-app acme-core acme-left acme-right &&
	plan_for packages/left/pyproject.toml && jobs_are acme-app acme-left
'

test_expect_success 'a root file gets them all, and documentation only the baseline' '
	plan_for pyproject.toml &&
	jobs_are acme-app acme-core acme-left acme-right acme-solo acme-tool &&
	plan_for docs/index.md && jobs_are &&
	plan_for packages/core/README.md && jobs_are
'

test_expect_success 'each level goes as far as it says' '
	git reset -q --hard base && touch packages/core/src/acme_core/extra.py &&
	echo "import acme_core.extra" >packages/core/tests/test_extra.py &&
	commit_all && git tag -f base &&
	plan_for packages/core/src/acme_core/extra.py && jobs_are acme-core &&
	git tia ci gitlab --since base --level package >../pipeline &&
	jobs_are acme-app acme-core acme-left acme-right &&
	plan_for packages/core/src/acme_core/__init__.py --level path && jobs_are acme-core
'

test_expect_success UV 'the jobs run, and gate on tests and on their own coverage' '
	git reset -q --hard base &&
	uv venv -q --system-site-packages && uv sync -q --all-packages &&
	git config tia.command "uv run python -m pytest" && commit_all && git tag -f base &&
	plan_for packages/left/src/acme_left/__init__.py &&
	run_job lint && run_job "test acme-app" && run_job "test acme-left" &&
	grep "Required test coverage of 90% reached" ../out && ! grep acme_core ../out &&
	printf "def untested():\n    return 0\n" >>packages/left/src/acme_left/__init__.py &&
	! run_job "test acme-left" && grep "90% not reached" ../out && run_job "test acme-app" &&
	swap packages/left/src/acme_left/__init__.py "return 1" "return -9" &&
	! run_job "test acme-app" && grep "1 failed" ../out &&
	echo "def (" >>packages/solo/src/acme_solo/__init__.py && ! run_job lint
'

test_expect_success UV 'the smoke job runs tia.always, or else collects' '
	plan_for docs/index.md && run_job smoke && grep "1 test collected" ../out &&
	git -c tia.always=packages/solo/tests tia ci github --since base >../pipeline && jobs_are &&
	run_job smoke && grep "1 passed" ../out
'

test_expect_success 'the baseline commands are settings' '
	git -c tia.lintCommand="exit 3 # no" -c tia.smokeCommand="false && true" \
		tia ci gitlab --all >../pipeline &&
	test_expect_code 3 run_job lint && test_expect_code 1 run_job smoke
'

test_expect_success 'dependency groups, extras and paths are dependencies too' '
	git reset -q --hard base &&
	printf "[dependency-groups]\ndev = [\"ACME_solo[x]; os_name != 0\", {include-group = \"y\"}]\n" \
		>>packages/tool/pyproject.toml &&
	echo "vendored = { path = \"../../vendor/lib\" }" >>packages/solo/pyproject.toml &&
	member vendor/lib other-name other && commit_all && git tag -f base &&
	plan_for vendor/lib/src/other/data.json && jobs_are acme-solo acme-tool other-name
'

test_expect_success "a declared dependency adds the end-to-end suite, without the packages' tests" '
	git reset -q --hard base && echo "def test_it(): pass" | write e2e/test_e2e.py &&
	git config -f .gittia tia.app.path packages/app && git config -f .gittia tia.app.test e2e &&
	commit_all && git tag -f base &&
	plan_for packages/app/src/acme_app/__init__.py && jobs_are root acme-app &&
	git -c tia.command=pytest tia ci gitlab --since base >../pipeline &&
	run_job "test root" && grep "1 passed" ../out
'

test_expect_success "GitLab's variables give the base" '
	plan_for packages/tool/src/acme_tool/__init__.py &&
	git update-ref refs/remotes/origin/trunk base &&
	CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse base) git tia ci gitlab >../pipeline &&
	jobs_are acme-tool &&
	CI_DEFAULT_BRANCH=trunk CI_COMMIT_BRANCH=topic git tia ci gitlab >../pipeline &&
	jobs_are acme-tool
'

test_expect_success "GitHub's do too" '
	echo "{\"repository\": {\"default_branch\": \"trunk\"}}" >../event &&
	GITHUB_BASE_REF=trunk git tia ci github >../pipeline && jobs_are acme-tool &&
	GITHUB_EVENT_PATH=../event GITHUB_REF_NAME=topic git tia ci github >../pipeline &&
	jobs_are acme-tool
'

# gets_everything CI REASON VARIABLE=VALUE...
gets_everything() {
	service=$1 reason=$2
	shift 2
	env "$@" git tia ci "$service" >../pipeline 2>../err && grep "$reason" ../err &&
		jobs_are root acme-app acme-core acme-left acme-right acme-solo acme-tool other-name
}

test_expect_success 'the default branch, a schedule and an unknown base get everything' '
	gets_everything gitlab "default branch" CI_DEFAULT_BRANCH=trunk CI_COMMIT_BRANCH=trunk &&
	gets_everything gitlab scheduled CI_DEFAULT_BRANCH=trunk CI_COMMIT_BRANCH=topic \
		CI_PIPELINE_SOURCE=schedule &&
	gets_everything gitlab "lacks the history" CI_MERGE_REQUEST_DIFF_BASE_SHA=0123456789abcdef &&
	gets_everything github "default branch" GITHUB_EVENT_PATH=../event GITHUB_REF_NAME=trunk &&
	gets_everything github scheduled GITHUB_EVENT_NAME=schedule &&
	gets_everything github "name no base"
'

test_expect_success "jobs extend the user's template, which has to exist if it is named" '
	git tia ci init gitlab --template | write .gitlab/tia.yml && commit_all &&
	git tia ci gitlab --all >../pipeline && grep "local: \".gitlab/tia.yml\"" ../pipeline &&
	pipeline <../pipeline &&
	test_expect_code 128 git -c tia.ciTemplate=absent.yml tia ci gitlab --all 2>../err &&
	grep absent.yml ../err
'

test_expect_success 'odd names stay text, in YAML, in JSON and in the shell' '
	new_repo odd && odd="é: \"#\$(touch x)\" \\ *" &&
	member "./-it'\''s \$HOME" "$odd" odd && member a include one && member b include two &&
	member long "$(printf "%0300d" 0)" long && commit_all &&
	for service in github gitlab; do
		git tia ci $service --all >../pipeline &&
		jobs_are "$odd" include "include (2)" "$(printf "%0195d" 0)" || return 1
	done &&
	(PYTHONPATH=src && export PYTHONPATH && run_job "test $odd") && grep "1 passed" ../out
'

test_expect_success SCHEMA "the pipeline fits GitLab's schema" '
	cp ../pipeline ../child.yml && check-jsonschema --builtin-schema vendor.gitlab-ci ../child.yml
'

test_done
