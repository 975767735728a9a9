# shellcheck shell=sh
# For the tests of hooks and sharing.

unset CI_COMMIT_BRANCH GITHUB_REF PRE_COMMIT
RAN=$SHARNESS_TRASH_DIRECTORY/ran
export RAN

# new_logged_project NAME: as new_project, but each test that runs adds its name to $RAN.
new_logged_project() {
	new_project "$1" && write conftest.py <<-'EOF' && commit_all log && : >"$RAN"
		import os


		def pytest_runtest_call(item):
		    with open(os.environ["RAN"], "a") as log:
		        print(item.name, file=log)
	EOF
}

# new_pushed_project NAME: the same, recorded, pushed to the origin NAME.git, and with hooks.
new_pushed_project() {
	new_logged_project "$1" && git init -q --bare "../$1.git" &&
		git remote add origin "$PWD.git" && git push -q -u origin main &&
		git tia record && git tia install && : >"$RAN"
}

# ran [TEST...]: exactly these tests have run since the last call, each once.
ran() {
	sort "$RAN" >"$RAN.sorted" && : >"$RAN" && lines_are "$RAN.sorted" "$@"
}

# note_empty_commit MESSAGE: a new commit with a note, for which no test has to run.
note_empty_commit() {
	git -c core.hooksPath=/dev/null commit -q --allow-empty -m "$1" && git tia hook post-commit
}

# has_notes COUNT [REPOSITORY]
has_notes() {
	test "$(git -C "${2:-.}" notes --ref tia/default list | wc -l)" = "$1"
}
