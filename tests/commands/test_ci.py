"""The GitHub action, the GitLab template, the set-ups of docs/ci.md, and the pre-commit hook."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.programs import require

ROOT = Path(__file__).resolve().parents[2]
SET_UPS = re.findall(r"(?s)```yaml\n# (\S+)\n(.*?)```", (ROOT / "docs" / "ci.md").read_text())
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
SPEC, JOBS = yaml.safe_load_all((ROOT / "templates" / "cas-check.yml").read_text())


def shell(sandbox, script, **variables):
    path = os.pathsep.join([os.path.dirname(require("cas")), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, **variables}
    command = [require("bash"), "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=sandbox.root, env=environment, capture_output=True, text=True)


@pytest.fixture
def project(repo):
    repo.write("ruff.toml", 'lint.select = ["F"]\n')
    repo.write("cas.toml", 'forbid = ["silenced"]\n')
    repo.write("a.py", "import os\n")
    repo.commit()
    return repo


@pytest.fixture
def server(project):
    """A request that adds a finding, hides one and loosens the gate. Main has gained a finding since."""
    project.fork = project.git("rev-parse", "HEAD")
    project.git("switch", "-qc", "work")
    project.write("a.py", "import os  # noqa\n\n\ndef f():\n    import sys\n")
    project.write("cas.toml", "")
    for _ in range(5):
        project.head = project.commit()
    project.git("switch", "-q", "main")
    project.write("mains.py", "import re\n")
    project.target = project.commit()
    project.git("switch", "-q", "--detach")
    project.git("merge", "-q", "--no-ff", "-m", "merge", "work")
    project.merge = project.git("rev-parse", "HEAD")
    project.git("update-ref", "refs/pull/1/merge", "HEAD")
    project.git("switch", "-q", "main")
    project.commit("main moves on while the job waits")
    return project


def checkout(sandboxes, server, commit, depth):
    """As both services' runners do: an empty repository, one shallow fetch, and a detached HEAD."""
    runner = sandboxes("runner")
    runner.git("remote", "add", "origin", server.root.as_uri())
    runner.git(
        "fetch", "-q", "--no-tags", f"--depth={depth}", "origin", f"+{commit}:refs/remotes/pull/1/merge"
    )
    runner.git("checkout", "-q", "--force", "refs/remotes/pull/1/merge")
    return runner


def installed_in(folder):
    """In the place of the step that installs cas, which needs a package registry."""
    (folder / "bin").mkdir(parents=True)
    (folder / "bin" / "cas").symlink_to(require("cas"))


def run_action(runner, tmp_path, **variables):
    installed_in(tmp_path / "temp" / "cas")
    step = ACTION["runs"]["steps"][-1]
    given = dict.fromkeys(step["env"], "") | {"DEFAULT_BRANCH": "main", "GITHUB_ACTIONS": "true"}
    places = {"RUNNER_TEMP": str(tmp_path / "temp"), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    return shell(runner, step["run"], **given | places | variables)


def test_the_action_judges_a_pull_requests_merge_commit(server, sandboxes, tmp_path):
    runner = checkout(sandboxes, server, server.merge, 1)
    done = run_action(runner, tmp_path, GITHUB_BASE_REF="main", GITHUB_REF="refs/pull/1/merge")
    assert done.returncode == 1, done.stderr
    assert [line.rpartition("::")[2] for line in done.stdout.splitlines()] == [
        "a.py:5:12: F401 `sys` imported but unused",
        "a.py: F401 silenced: `os` imported but unused",
        "a.py:1: silenced # noqa",
    ]
    assert f"against the merge base with origin/main, {server.target[:7]}" in done.stderr
    assert "The change sets cas's `forbid`" in done.stderr
    assert (tmp_path / "summary").read_text().startswith("### Failed: 1 new finding; 1 finding silenced")


def test_the_action_judges_a_push_to_the_default_branch(server, sandboxes, tmp_path):
    runner = checkout(sandboxes, server, server.target, 1)
    done = run_action(
        runner, tmp_path, BEFORE=server.fork, GITHUB_REF="refs/heads/main", ARGUMENTS="--adopt 'E*'"
    )
    assert (done.returncode, done.stdout.count("\n"), "mains.py:1:8" in done.stdout) == (1, 1, True), (
        done.stderr
    )


@pytest.mark.parametrize("is_merged", [False, True], ids=["detached", "merged-results"])
def test_the_gitlab_template_judges_a_merge_request(server, sandboxes, tmp_path, is_merged):
    runner = checkout(sandboxes, server, server.merge if is_merged else server.head, 2)
    installed_in(tmp_path / "home" / ".cas-check")
    inputs = SPEC["spec"]["inputs"]
    script = re.sub(
        r"\$\[\[ inputs\.(\w+) ]]", lambda name: inputs[name[1]]["default"], JOBS["cas-check"]["script"][0]
    )
    done = shell(
        runner,
        script,
        HOME=str(tmp_path / "home"),
        GITLAB_CI="true",
        CI_MERGE_REQUEST_DIFF_BASE_SHA=server.fork,
        CI_MERGE_REQUEST_TARGET_BRANCH_SHA=server.target if is_merged else "",
    )
    assert (done.returncode, "(--forbid silenced)" in done.stderr) == (1, True), done.stderr
    issues = json.loads(runner.read("code-quality.json"))
    assert [issue["location"]["path"] for issue in issues if issue["check_name"] == "F401"] == ["a.py"]


@pytest.mark.parametrize("variables", [{"GITHUB_BASE_REF": "main"}, {}], ids=["target", "default-branch"])
def test_a_plain_check_finds_its_base_in_ci(server, sandboxes, monkeypatch, variables):
    runner = checkout(sandboxes, server, server.head, 1)
    for name, value in {"CI": "true", **variables}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", os.path.dirname(require("ruff")), prepend=os.pathsep)
    verdict = runner.project.check()
    assert (verdict.baselines[0].commit, len(verdict.failing)) == (server.fork, 1)


def test_actionlint_accepts_the_workflows_and_the_actions_steps(repo):
    """actionlint reads an action only for its inputs, so its steps are also checked as a workflow's."""
    shutil.copy(ROOT / "action.yml", repo.root)
    workflows = [text for name, text in SET_UPS if name.startswith(".github/")]
    assert workflows
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    workflows.append(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}))
    for number, text in enumerate(workflows):
        repo.write(f".github/workflows/{number}.yml", re.sub(r"OWNER/cas@\w+", "./", text))
    done = subprocess.run([require("actionlint")], cwd=repo.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_files_name_and_a_message_stay_text_in_a_log(project):
    project.write("::warning::x.py", "import os  ##[error]\n")
    done = shell(project, "cas check", GITHUB_ACTIONS="true")
    assert (done.returncode, "warning::x.py" in done.stdout) == (1, True)
    assert not re.search(r"(?m)^\s*::|##\[", done.stdout + done.stderr)


def test_the_pre_commit_hook(project, tmp_path):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    config = {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}  # installs nothing
    project.write(".pre-commit-config.yaml", json.dumps(config))
    variables = {"PRE_COMMIT_HOME": str(tmp_path / "home"), "HOOKS": require("pre-commit")}
    first = shell(project, '"$HOOKS" install; git add .; git commit -m old', **variables)
    assert first.returncode == 0, first.stderr
    project.write("a.py", "import sys\nimport os\n")
    second = shell(project, "cas audit; git commit -am new", **variables)
    assert (second.returncode, "| import sys" in second.stderr) == (1, True), second.stderr
