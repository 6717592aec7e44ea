import pytest
from playwright.sync_api import sync_playwright

from tests.programs import require


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        arguments = ["--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=require("chromium-headless-shell"), args=arguments)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a project's report, and fails on a script error or a request for anything else."""
    problems, contexts = [], []

    def visit(sandbox, address="", source=True, **options):
        path = tmp_path / "report.html"
        sandbox.project.report(path, source=source)
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "request", lambda request: request.url.startswith(path.as_uri()) or problems.append(request.url)
        )
        page.goto(path.as_uri() + address)
        page.wait_for_function("document.querySelector('#count')?.textContent !== ''")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not problems
