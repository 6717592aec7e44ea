import cas
from tests.sandbox import finding


def test_each_silenced_finding_names_the_region_around_it(folder):
    lines = [f"Name{at} = compute({at})\n" for at in range(40)]
    folder.write("a.py", "".join(lines))
    findings = [finding("a.py", at + 1, "invalid-name", f"Name{at}", tool="pylint") for at in range(40)]
    folder.project.create(audits=cas.Audit("pylint", findings))
    regions = (f"# pylint: disable=invalid-name\n{line}# pylint: enable=invalid-name\n" for line in lines)
    folder.write("a.py", "".join(regions))
    folder.project.create(audits=cas.Audit("pylint", []))
    fixed = folder.project.diff("latest~1", "latest").fixed
    assert [(each.fate, each.silencer.line) for each in fixed] == [
        ("silenced", 1 + 3 * at) for at in range(40)
    ]
