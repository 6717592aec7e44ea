import asyncio
import os

from mcp import Client, StdioServerParameters

from tests.programs import require


def test_the_sdks_client_drives_every_tool(repo, tmp_path):
    def audited(text):
        repo.write("a.py", text)
        (tmp_path / "ruff.json").write_bytes(repo.ruff())
        return [str(tmp_path / "ruff.json")]

    async def session(client):
        async def call(tool, fails=False, **arguments):
            result = await client.call_tool(tool, arguments)
            assert result.is_error == fails, result
            assert len(result.content[0].text) <= 7000
            return result.content[0].text

        names = [tool.name for tool in (await client.list_tools()).tools]
        assert names == [
            "create",
            "list",
            "show",
            "diff",
            "check",
            "findings",
            "resume",
            "restore",
            "revert",
            "undo",
            "audit",
            "next",
        ]
        assert "(first)" in await call("create", name="first", task="Tidy", audits=audited("import os\n"))
        many = audited("import os\n" + "".join(f"import {'m' * 150}{number}\n" for number in range(500)))
        assert "500 new" in await call("check", audits=many)
        assert "500 new" in await call("check", audits=many, git_base=True)  # there is no commit yet
        await call("create", name="second", audits=many)
        assert "2 of 2 checkpoints" in await call("list")
        assert "Tidy" in await call("show", ref="first")
        assert (await call("diff", patch=True)).endswith("500 new, 0 fixed, 0 moved, 1 unchanged")
        page = await call("findings", rule="F401")
        assert page.endswith(f"of 501 findings: narrow them, or go on with offset={page.count('F401')}")
        assert "1 -> 501" in await call("resume", full=True)
        assert "Did you mean first?" in await call("restore", fails=True, ref="frist")
        assert "1 file would change" in await call("restore", ref="first", dry_run=True)
        assert "no argument 'dryRun'" in await call("restore", fails=True, ref="first", dryRun=True)
        assert repo.read("a.py") != "import os\n"
        assert "F401" in await call("next", rule="F401")
        assert "(second)" in await call("revert", ref="second", dry_run=True)
        assert "Reverted" in await call("revert", ref="second")
        assert repo.read("a.py") == "import os\n"
        await call("undo")
        repo.write("a.py", repo.read("a.py") + "import sys\n")
        assert "No file was changed" in await call("revert", fails=True, ref="second")
        repo.write("cas.toml", f'audits.ruff = "{require("ruff")} check --select F --output-format json"')
        assert "1 new" in await call("audit")
        assert "(first)" in await call("restore", ref="first", dry_run=True)
        assert "Safety checkpoint" in await call("restore", ref="first")
        assert "a restore has left it behind" in await call("show")
        assert "(active)" in await call("list")

    async def run():
        command = StdioServerParameters(
            command=require("cas"), args=["mcp"], cwd=repo.root, env=dict(os.environ)
        )
        async with Client(command) as client:
            await session(client)

    asyncio.run(run())
    assert repo.read("a.py") == "import os\n"
