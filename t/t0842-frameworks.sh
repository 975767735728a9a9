#!/bin/sh

test_description='routes and settings; `make check-newest` has the frameworks'

. ./test-lib.sh
. "$TIA_SOURCE_DIR/t/lib-privacy.sh"

for module in django fastapi flask pytest_django; do
	python3 -c "import $module" 2>/dev/null && test_set_prereq $module
done

test_expect_success django,fastapi,flask,pytest_django 'each does what is known of it' '
	python3 -B -m pytest -q -p no:cacheprovider "$TIA_SOURCE_DIR/t/t0842/facts.py"
'

test_expect_success flask 'a watched config behaves as any dict' '
	new_repo unnoticed && write app.py <<-\EOF &&
		import flask
		members = dict(vars(flask.Config)), dict(vars(flask.Flask))
		app = flask.Flask(__name__)
		app.config["A"] = 1
	EOF
	write test_a.py <<-\EOF &&
		import copy, flask, pytest, sys
		from app import app, members
		def test_a():
		    config = app.config
		    assert (dict(vars(flask.Config)), dict(vars(flask.Flask))) == members
		    assert config.get == config.get and type(config.get) is type({}.get)
		    assert config.get.__self__ is config and config.get.__name__ == "get"
		    assert config.setdefault("B", 2) == config.pop("B") == config.get("C", 2)
		    assert "A" in config and 1 not in config and len(config) == len(list(config))
		    assert dict(config) == config == copy.copy(config) and repr(config)[:7] == "<Config"
		    for wrong in config.get, lambda: config[[]]:
		        pytest.raises(TypeError, wrong)
		    assert len(pytest.raises(KeyError, lambda: config["D"]).traceback) == 2
		    calls = []
		    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame))
		    config["A"], app.view_functions
		    sys.setprofile(None)
		    assert not calls
	EOF
	commit_all && python3 -m pytest -q && git tia record && selects
'

test_expect_success flask 'a test that undoes the watch runs after any change' '
	new_repo undone && printf "import flask\napp = flask.Flask(__name__)\n" >app.py &&
	write test_a.py <<-\EOF &&
		from app import app
		def test_a(monkeypatch):
		    monkeypatch.setattr("flask.Config.__getitem__", dict.__getitem__, raising=False)
		    assert not app.config["TESTING"]
		def test_b(): assert not app.config["TESTING"]
		def test_c(): assert app.config["SECRET_KEY"] is None
	EOF
	commit_all && git tia record && echo "app.testing = True" >>app.py && selects_names a b
'

test_expect_success flask 'a note hides the paths of requests, and needs its key only for routes' '
	new_repo paths && write app.py <<-\EOF &&
		import flask
		app = flask.Flask(__name__)
		app.config["RATE"] = 1
		@app.route("/a/<name>")
		def a(name): return name
	EOF
	write test_a.py <<-\EOF &&
		from app import app
		def test_a(): assert app.test_client().get("/a/" + "walrus"[::-1]).text == "surlaw"
		def test_b(): assert app.test_client().get("/b").status_code == 404
		def test_c(): assert app.config["RATE"] == 1
	EOF
	commit_all && git config tia.key made-up-for-this-test && git tia record &&
	git init -q --bare "$PWD.git" && publish && lacks ../dump surlaw &&
	new_reader paths-reader && selects &&
	swap app.py "= 1" "= 2" && selects_names c && git checkout app.py &&
	echo "app.add_url_rule(\"/b\", \"b\", print)" >>app.py && selects_names a b &&
	git config tia.key made-up-for-this-test && selects_names b
'

test_done
