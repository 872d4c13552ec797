import pytest

from collector.github.closing import closing_refs

PULL = "https://github.com/Acme/widgets/pull/9"
ONE = {"acme/widgets#1"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        *(
            (f"{word} #1", ONE)
            for word in ("close", "Closes", "closed", "FIX", "fixes:", "Fixed", "resolved")
        ),
        ("Partially fixes #1.", ONE),
        ("Fixes #1, #2 and resolves Other/Repo#3", {*ONE, "other/repo#3"}),
        ("Fixes https://github.com/acme/widgets/issues/1#issuecomment-5", ONE),
        ("Fixes GH-1", ONE),
        ("> Fixes #1", ONE),
        ("Fixes https://git.example/acme/widgets/issues/1", set()),
        ("Fixes # (issue)\nPart of #1", set()),
        ("Prefixes #1, fixes\n#2, fixing #3, fixes #4a", set()),
        ("Fixes #0, fixes #9999999999, fixes ../..#1", set()),
        ("<!-- Write\nFixes #2 --> Fixes #1", ONE),
        ("Not `Fixes #2`, nor ``a ` fixes #3``, but fixes #1", ONE),
        ("A stray ` tick\n\nFixes #1 and `code`", ONE),
        ("````\r\n```\r\nFixes #2\r\n````\r\nFixes #1", ONE),
        ("Fixes #1\n~~~\nFixes #2", ONE),
        ("```Fixes #2``` and fixes #1", ONE),
        ("Fixes `x` #1", set()),
    ],
)
def test_closing_keywords_are_read_as_github_reads_them(body, expected):
    assert set(map(str, closing_refs(body, PULL))) == expected


@pytest.mark.parametrize(
    "unit", ["<!--", "` ", "x``", " ", "\n ", "> ", "fix ", "fix a/", "fix https://", "~"]
)
def test_a_long_description_of_any_shape_is_read(unit):
    assert set(map(str, closing_refs("Fixes #1 " + unit * (65_000 // len(unit)), PULL))) == ONE
