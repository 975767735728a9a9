#!/bin/sh

test_description='tox, nox, hatch and poetry; `make check-launchers` runs this with a Python that has them'

. ./test-lib.sh

# The environments that these make get pytest and setuptools from that Python, and fetch nothing.
export PIP_NO_INDEX=1 VIRTUALENV_SYSTEM_SITE_PACKAGES=true
for tool in hatch nox poetry tox; do
	if test -x "$python_bin/$tool"; then test_set_prereq "$tool"; fi
done

# selects_under COMMAND: it records, has nothing to do, and then runs just the test that is broken.
selects_under() {
	printf '%s\n' .nox .tox .venv build '*.egg-info' >>.gitignore && commit_all &&
		git config tia.command "$1" && git tia record &&
		git tia run 2>../err && grep "nothing to run" ../err && break_add &&
		test_expect_code 1 git tia run -- -q >../out && grep "^1 failed, 1 deselected" ../out
}

test_expect_success tox 'tox, with its own variables and its random seed' '
	new_project tox && write tox.ini <<-\EOF &&
		[testenv]
		skip_install = true
		commands = python -m pytest
	EOF
	selects_under "tox -e py"
'

test_expect_success tox 'what imports build is compared under tox too' '
	git checkout -q . && echo "NAMES = list({\"a\", \"b\", \"c\", \"d\", \"e\"})" >>calc.py &&
	swap calc.py "a * b" "NAMES and a * b" && commit_all && git tia record &&
	echo "ZERO = 0" >>calc.py && selects
'

test_expect_success tox 'a copy of the project that tox installs is tested after each edit' '
	new_project installed && mkdir src && git mv calc.py src && write pyproject.toml <<-\EOF &&
		[build-system]
		requires = []
		build-backend = "setuptools.build_meta"
		[project]
		name = "calc"
		version = "1"
		[tool.tox.env_run_base]
		package = "wheel"
		commands = [["python", "-m", "pytest"]]
	EOF
	printf "%s\n" .tox build "*.egg-info" >>.gitignore && commit_all &&
	git config tia.command "tox -e py" && git tia record && selects &&
	swap src/calc.py "a + b" "a - b" && test_expect_code 1 git tia run
'

test_expect_success tox 'an editable one is selected from' '
	git checkout -q . && swap pyproject.toml \"wheel\" \"editable\" && rm -rf .tox && commit_all &&
	git tia record && swap src/calc.py "a + b" "a - b" && selects test_calc.py::test_add
'

test_expect_success nox 'nox' '
	new_project nox && write noxfile.py <<-\EOF &&
		import nox
		@nox.session
		def pytest(session): session.run("python", "-m", "pytest")
	EOF
	selects_under "nox -s pytest"
'

test_expect_success hatch 'hatch' '
	new_project hatch && write hatch.toml <<-\EOF &&
		[envs.default]
		detached = true
		system-packages = true
		scripts.test = "python -m pytest"
	EOF
	selects_under "hatch run test"
'

test_expect_success poetry 'poetry' '
	new_project poetry && printf "[tool.poetry]\npackage-mode = false\n" >pyproject.toml &&
	printf "[virtualenvs]\nin-project = true\noptions.system-site-packages = true\n" >poetry.toml &&
	selects_under "poetry run python -m pytest"
'

test_done
