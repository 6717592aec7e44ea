from tests.sharing.git_servers import bare_repository
from tests.sharing.histories import save


def test_the_default_remote_counts_from_the_root(repo, tmp_path):
    assert "No remote was named" in repo.cas("push", status=2).stderr
    repo.write("cas.toml", 'remote = "../remote"\n')
    saved = save(repo, 1)
    done = repo.cas("push", cwd=repo.root / "src")
    assert done.stdout.startswith(f"Pushed {saved.id}  ")
    assert done.stderr == f"Note: This push carries uncommitted files, in {saved.id}\n"

    repo.cas("verify", "--remote")
    (bundle,) = (tmp_path / "remote" / "bundles").iterdir()
    bundle.unlink()
    assert f"{bundle.name} is missing" in repo.cas("verify", "--remote", status=1).stdout


def test_a_ref_is_not_taken_for_a_new_folder(folder):
    save(folder, 1)
    assert "the remote comes first" in folder.cas("push", "latest", status=2).stderr
    assert not (folder.root / "latest").exists()


def test_a_git_remote_gets_derived_checkpoints_or_whole_ones(repo, tmp_path):
    repo.git("remote", "add", "origin", str(bare_repository(tmp_path / "origin.git")))
    saved = save(repo, 1, commit=True)
    assert "1 checkpoint at a commit that origin does not have" in repo.cas("push", "origin").stderr
    assert repo.json("push", "origin", "--whole")["checkpoints"] == [saved.id]
    assert "Checked 1 checkpoint: all whole" in repo.cas("verify", "--remote", "origin").stdout
    assert not (repo.root / "origin").exists()


def test_clones_and_stores_are_not_remotes(repo, sandboxes):
    other = sandboxes("other")
    save(other, 1)
    save(repo, 2)
    for verb, place in (("push", other.root), ("pull", other.root), ("pull", other.database.parent)):
        assert "is a project or a store" in repo.cas(verb, place, status=2).stderr


def test_a_word_that_is_no_git_remote_is_said_to_become_a_folder(folder, two):
    note = f"No git remote is named origin, so this push goes to the folder {folder.root / 'origin'}"
    assert note in folder.cas("push", "origin").stderr
    assert "No git remote" not in folder.cas("push", "origin").stderr
