"""Runs a workflow as GitHub or GitLab would for one event, against host.py.

usage: runner.py FILE EVENT BRANCH [OPTION...]

EVENT is push, schedule, request, fork or queue. It prints "job: NAME" before each job that the
event starts, and fails if one does. The variables and rights are those that the services document.
    no-secrets     none is set
    leaky          a fork gets the secrets: GitHub has a setting for it, and on GitLab they are
                   unprotected while a member starts the fork's pipeline in the project
    helper, url    how GitLab's runner gives git its token, if not by rewriting URLs
"""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import yaml

FILE, EVENT, BRANCH, *OPTIONS = sys.argv[1:]
WORKFLOW = yaml.safe_load(Path(FILE).read_text())
HOME = Path.home()
CLONE, TOOLS = HOME / "runner", HOME / "tools"
SERVER = "http://127.0.0.1:" + (HOME / "port").read_text().strip()
IS_REQUEST = EVENT in ("request", "fork")
SECRETS = {"GIT_TIA_KEY": "the key of the jobs", "GIT_TIA_TOKEN": "write-token"}
if "no-secrets" in OPTIONS:
    SECRETS = {}

# Every job would install the same again, which takes most of its time.
PIP = f"""#!/bin/sh
grep -sqxF -e "$*" '{TOOLS}/done' || {{ python -m pip "$@" && echo "$*" >>'{TOOLS}/done'; }}
"""


def machine():
    """The variables of a machine that has Python and pytest, and no git tia."""
    if not TOOLS.exists():
        venv = ["-m", "venv", "--without-pip", "--system-site-packages", TOOLS]
        subprocess.run([sys.executable, *venv], check=True)
        for name, text in ("pip", PIP), ("pytest", '#!/bin/sh\nexec python -m pytest "$@"\n'):
            (TOOLS / "bin" / name).write_text(text)
            (TOOLS / "bin" / name).chmod(0o755)
    path = [each for each in os.get_exec_path() if not Path(each, "git-tia").exists()]
    return {
        key: value
        for key, value in os.environ.items()
        if key not in ("GIT_TIA_KEY", "GIT_TIA_DATADIR")
    } | {
        "CI": "true",
        "GIT_TERMINAL_PROMPT": "0",
        "PATH": os.pathsep.join([str(TOOLS / "bin"), *path]),
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "no_proxy": "127.0.0.1",
    }


def git(*words):
    return subprocess.check_output(["git", *words], cwd=CLONE, env=machine(), text=True).strip()


def check_out(url, settings, depth):
    shutil.rmtree(CLONE, ignore_errors=True)
    CLONE.mkdir()
    git("init", "-q")
    git("remote", "add", "origin", url)
    for key, value in settings.items():
        git("config", key, value)
    if depth:
        git("fetch", "-q", "--no-tags", f"--depth={depth}", "origin", BRANCH)
    else:
        git("fetch", "-q", "origin")
    git("checkout", "-q", "--detach", f"origin/{BRANCH}")


def shell(script, variables):
    return not subprocess.call(["bash", "-ec", script], cwd=CLONE, env=machine() | variables)


def evaluate(expression, context):
    """Of GitHub's expressions, this knows comparisons, logic, status functions and fromJSON()."""

    def translate(found):
        word = found[0]
        if word.startswith("'"):
            return repr(word[1:-1].replace("''", "'"))
        known = {"&&": " and ", "||": " or ", "!": " not ", "!=": "!=", "fromJSON": "json.loads"}
        known |= {"always()": "True", "cancelled()": "False"}
        return known.get(word) or repr(context.get(word, ""))

    bare = expression.removeprefix("${{").removesuffix("}}")
    python = re.sub(r"'(?:[^']|'')*'|&&|\|\||!=?|[a-z][\w.]*(?:\(\))?", translate, bare)
    return eval(python.strip(), {"json": json})


def expand(variables, context):
    return {
        name: evaluate(value, context) if value.startswith("${{") else value
        for name, value in variables.items()
    }


def github_job(job, context):
    rights = job.get("permissions", WORKFLOW["permissions"])["contents"]
    token = "read" if EVENT == "fork" else rights
    header = (
        "AUTHORIZATION: basic "
        + base64.b64encode(f"x-access-token:{token}-token".encode()).decode()
    )
    event = {"repository": {"default_branch": "main"}}
    output = HOME / "output"
    is_green = True
    for step in job["steps"]:
        condition = step.get("if", "true")
        if not (is_green or "()" in condition) or (
            "if" in step and not evaluate(condition, context)
        ):
            continue
        action, given = step.get("uses", "").partition("@")[0], step.get("with", {})
        if action == "actions/checkout":
            check_out(
                f"{SERVER}/project.git",
                {f"http.{SERVER}/.extraheader": header},
                given.get("fetch-depth", 1),
            )
            if EVENT in ("push", "schedule"):
                git("checkout", "-q", "-B", BRANCH)
            if EVENT == "queue" and given:
                event["merge_group"] = {"base_sha": git("rev-parse", "origin/main")}
        elif action:
            assert action == "actions/setup-python"
            assert "python-version" in given or (CLONE / given["python-version-file"]).exists()
        else:
            (HOME / "event.json").write_text(json.dumps(event))
            output.write_text("")
            variables = {
                "GITHUB_BASE_REF": "main" if IS_REQUEST else "",
                "GITHUB_EVENT_NAME": context["github.event_name"],
                "GITHUB_EVENT_PATH": str(HOME / "event.json"),
                "GITHUB_OUTPUT": str(output),
                "GITHUB_REF": context["github.ref"],
                "GITHUB_REF_NAME": context["github.ref"].split("/", 2)[2],
                "GITHUB_REF_TYPE": "branch",
                "RUNNER_TEMP": str(HOME),
            }
            is_green &= shell(
                step["run"], variables | expand(WORKFLOW["env"] | step.get("env", {}), context)
            )
            for line in output.read_text().splitlines():
                name, _, value = line.partition("=")
                context[f"steps.{step['id']}.outputs.{name}"] = value
    return is_green


def github():
    event = {"request": "pull_request", "fork": "pull_request", "queue": "merge_group"}.get(
        EVENT, EVENT
    )
    triggers = WORKFLOW[True]  # YAML 1.1 reads "on" so
    if event not in triggers or (
        event == "push"
        and not any(fnmatchcase(BRANCH, each) for each in triggers["push"]["branches"])
    ):
        return
    refs = {
        "pull_request": "refs/pull/1/merge",
        "merge_group": "refs/heads/gh-readonly-queue/main/pr-1",
    }
    context = {
        "github.event_name": event,
        "github.ref": refs.get(event, f"refs/heads/{BRANCH}"),
        "github.repository": "team/project",
    }
    if IS_REQUEST:
        owner = "stranger" if EVENT == "fork" else "team"
        context["github.event.pull_request.head.repo.full_name"] = f"{owner}/project"
    if EVENT != "fork" or "leaky" in OPTIONS:
        context |= {f"secrets.{name}": value for name, value in SECRETS.items()}
    for name, job in WORKFLOW["jobs"].items():
        if not evaluate(job.get("if", "always()"), context):
            continue
        matrix = job.get("strategy", {}).get("matrix")
        for entry in evaluate(matrix, context)["include"] if matrix else [{}]:
            print("job:", entry.get("name", name), flush=True)
            context |= {f"matrix.{key}": value for key, value in entry.items()}
            is_green = github_job(job, context)
            if context.get(f"needs.{name}.result") != "failure":
                context[f"needs.{name}.result"] = "success" if is_green else "failure"
            yield is_green
        for key, value in expand(job.get("outputs", {}), context).items():
            context[f"needs.{name}.outputs.{key}"] = value


def allows(rules, variables):
    def holds(rule):
        left, relation, right = rule["if"].split(" ", 2)
        value = variables.get(left[1:])
        if relation == "=~":
            return bool(re.search(right[1:-1], value or ""))
        return (value == (variables.get(right[1:]) if right[0] == "$" else right[1:-1])) == (
            relation == "=="
        )

    return rules is None or any("if" not in rule or holds(rule) for rule in rules)


def gitlab_check_out(variables):
    url = variables["CI_PROJECT_URL"] + ".git"
    with_token = url.replace("//", "//gitlab-ci-token:read-token@")
    settings = {f"url.{with_token}.insteadOf": url}
    if "helper" in OPTIONS:
        settings = {
            f"credential.{SERVER}.username": "gitlab-ci-token",
            f"credential.{SERVER}.helper": "!f() { echo password=read-token; }; f",
        }
    if "url" in OPTIONS:
        url, settings = with_token, {}
    if EVENT == "fork":
        # It stands for a public project, which needs no token.
        settings[f"url.{SERVER.replace('//', '//anyone:read-token@')}/.insteadOf"] = f"{SERVER}/"
    check_out(url, settings, int(variables.get("GIT_DEPTH", 20)))


def gitlab_pipeline(pipeline, variables):
    if not allows(pipeline["workflow"]["rules"], variables):
        return
    for include in pipeline.get("include", []):
        pipeline = yaml.safe_load((CLONE / include["local"]).read_text()) | pipeline
    for name, own in pipeline.items():
        if name in ("include", "variables", "workflow") or name.startswith("."):
            continue
        job = pipeline.get(own.get("extends"), {}) | own
        if not allows(job.get("rules"), variables):
            continue
        print("job:", name, flush=True)
        if "trigger" in job:
            child = yaml.safe_load((CLONE / job["trigger"]["include"][0]["artifact"]).read_text())
            yield from gitlab_pipeline(child, variables | {"CI_PIPELINE_SOURCE": "parent_pipeline"})
            continue
        given = pipeline.get("variables", {}) | job.get("variables", {}) | variables
        gitlab_check_out(given)
        if IS_REQUEST and "GIT_DEPTH" in given:
            given["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = git("merge-base", "origin/main", "HEAD")
        yield shell("\n".join(job["before_script"] + job["script"]), given)


def gitlab():
    is_in_fork = EVENT == "fork" and "leaky" not in OPTIONS
    variables = {
        "CI_DEFAULT_BRANCH": "main",
        "CI_PIPELINE_SOURCE": "merge_request_event" if IS_REQUEST else EVENT,
        "CI_PROJECT_ID": "2" if is_in_fork else "1",
        "CI_PROJECT_URL": f"{SERVER}/{'fork' if is_in_fork else 'project'}",
    }
    if IS_REQUEST:
        variables["CI_MERGE_REQUEST_PROJECT_ID"] = "1"
        variables["CI_MERGE_REQUEST_PROJECT_URL"] = f"{SERVER}/project"
        variables["CI_MERGE_REQUEST_SOURCE_PROJECT_ID"] = "2" if EVENT == "fork" else "1"
    else:
        variables["CI_COMMIT_BRANCH"] = BRANCH
    # Only the default branch is protected.
    if BRANCH == "main":
        variables |= SECRETS
    elif "leaky" in OPTIONS:
        variables["GIT_TIA_KEY"] = SECRETS["GIT_TIA_KEY"]
    return gitlab_pipeline(WORKFLOW, variables)


results = list(github() if "jobs" in WORKFLOW else gitlab())
sys.exit(not all(results))
