#!/bin/sh

test_description='the wheel; `make check-install` runs this with a Python that has all its tools'

. ./test-lib.sh

PATH=${PATH#"$TIA_BUILD_DIR/git-tia:"}
unset GIT_TIA_DATADIR GIT_TIA_BYTECODE MAKEFLAGS MAKELEVEL
load_plugins
export PIP_NO_INDEX=1 UV_OFFLINE=1 UV_PYTHON="$python_bin/python3"
for tool in auditwheel uv; do
	if command -v "$tool" >/dev/null; then test_set_prereq "$tool"; fi
done
# Its Python and its git then need nothing of the system but the C library.
if test -d "$python_bin/../conda-meta" && test -x "$python_bin/git" && bwrap --ro-bind / / true; then
	test_set_prereq BARE
fi

# bare COMMAND...: runs on a system with that prefix, the C library, a shell, and nothing else.
bare() {
	prefix=${python_bin%/bin}
	for file in /bin/sh /lib64/ld-linux* /lib/ld-linux* $(dpkg -L libc6 | grep '/lib[^/]*\.so\.[0-9]$'); do
		if test -e "$file"; then set -- --ro-bind "$file" "$file" "$@"; fi
	done
	bwrap --dev /dev --proc /proc --tmpfs /tmp --ro-bind "$prefix" "$prefix" --bind "$HOME" "$HOME" \
		--setenv PATH "$HOME/venv/bin:$python_bin" "$@"
}

test_expect_success 'make builds it, with the manual and the licences of its libraries' '
	WHEEL_DIR=$PWD make -s -C "$TIA_BUILD_DIR" wheel && wheel=$(echo "$PWD"/git_tia-*-manylinux_*.whl) &&
	python3 -m zipfile -e "$wheel" unpacked && test -f unpacked/*.data/data/share/man/man1/git-tia.1 &&
	grep -i "Lesser General" unpacked/*.dist-info/licenses/LIBRARIES >/dev/null
'

test_expect_success auditwheel 'auditwheel finds the tag that it has' '
	tag=${wheel##*-} && auditwheel show "$wheel" | tr "\n" " " >audit &&
	grep -F "platform tag: \"${tag%.whl}\"" audit
'

test_expect_success BARE 'pip installs it on a bare system, where pytest --tia selects from toolz' '
	bare /bin/sh -c "! command -v cc && test ! -e /usr/include" &&
	bare python3 -m venv --system-site-packages --without-pip venv && bare python3 -m pip install -q "$wheel" &&
	new_repo toolz && cp -R /usr/lib/python3/dist-packages/toolz . && commit_all &&
	set -- bare python3 -m pytest --tia -q toolz/tests/test_itertoolz.py toolz/tests/test_dicttoolz.py &&
	"$@" >../out && grep "^[0-9][0-9] passed" ../out &&
	swap toolz/itertoolz.py "return seq[-n:]" "return seq[n:]" &&
	test_expect_code 1 "$@" >../out && grep "^[12] failed.* 95 deselected" ../out
'

test_expect_success uv 'uv tool install gives git its subcommand' '
	cd "$HOME" && UV_TOOL_BIN_DIR=$HOME/tools uv tool install -q "$wheel" &&
	(PATH=$HOME/tools:$PATH && recorded_project tool && break_add && selects test_calc.py::test_add)
'

test_expect_success uv 'uvx runs it' '
	cd "$HOME/tool" && test_expect_code 1 uv tool run --from "$wheel" git-tia run -- -q >../out &&
	grep "^1 failed, 1 deselected" ../out
'

test_expect_success uv 'installing it in the environment leaves the map as it is' '
	cd "$HOME" && uv venv -q --system-site-packages own && new_project both &&
	git config tia.command "../own/bin/python -m pytest" && ../tools/git-tia record &&
	uv pip install -q --python ../own "$wheel" &&
	../own/bin/python -m pytest --tia 2>../err && grep "nothing to run" ../err
'

test_done
