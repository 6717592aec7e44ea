"""A push to a git remote publishes nothing that a message quotes from a file which is not committed."""

import pytest

from tests.sandbox import audit, finding


def published(repo, sandboxes, tool, file, messages):
    """The messages that a clone gets after a push."""
    server = sandboxes("server", git=False)
    server.git("init", "-q", "--bare", "-b", "main")
    repo.git("remote", "add", "origin", str(server.root))
    repo.git("push", "-q", "origin", "main")
    findings = (finding(file=file, message=each, tool=tool) for each in messages)
    repo.project.create(audits=audit(*findings, tool=tool))
    repo.project.push("origin")
    clone = sandboxes("clone", git=False)
    clone.git("clone", "-q", str(server.root), ".")
    clone.project.pull("origin")
    return [each.message for each in clone.project.findings("HEAD")]


@pytest.mark.parametrize("ignored", ["local.py\n", ""], ids=["ignored", "untracked"])
def test_a_message_that_quotes_a_local_file_stays_at_home(repo, sandboxes, ignored):
    messages = [
        'Argument 1 has incompatible type "Literal[\'open sesame\']"; expected "int"',
        'Module "local" has no attribute "KEYS"; maybe "KEY_OF_ACME"?',
        'Incompatible return value type (got "Sized", expected "int")',
    ]
    repo.write("a.py", "import local\n\nopen(sesame)\nx: int = local.KEYS\n")
    repo.write(".gitignore", ignored)
    repo.commit()
    repo.write("local.py", "KEY_OF_ACME: int = 1\nWORD = 'open sesame'\n")
    assert published(repo, sandboxes, "mypy", "a.py", messages) == messages[2:]


def test_the_keys_of_an_imported_json_file_stay_at_home(repo, sandboxes):
    messages = ["Property 'port' does not exist on type '{ acmeMerger: string; }'", "Cannot find name 'port'"]
    repo.write("a.ts", "import keys from './keys.json';\nkeys.port + port;\n")
    repo.write(".gitignore", "keys.json\n")
    repo.commit()
    repo.write("keys.json", '{"acmeMerger": "soon"}')
    assert published(repo, sandboxes, "tsc", "a.ts", messages) == messages[1:]
