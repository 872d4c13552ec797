"""Every GraphQL query is valid on GitHub's published schema."""

import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import graphql
import pytest
from graphql.execution import get_variable_values
from platformdirs import user_cache_path

from collector.github.graphql import queries
from collector.records.thread import Ref
from tests.support.needs import lacking

VERSION = "16.0.0"
REF = Ref("acme/widgets", 1)


def download_schema(target):
    if not (npm := shutil.which("npm")):
        lacking("npm is needed to fetch GitHub's schema")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        command = [npm, "pack", "--silent", "--fetch-retries=0", f"@octokit/graphql-schema@{VERSION}"]
        try:
            subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=60)
        except subprocess.SubprocessError:
            lacking("npm could not fetch GitHub's schema")
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            (Path(folder) / "schema").write_bytes(archive.extractfile("package/schema.graphql").read())
        (Path(folder) / "schema").replace(target)


@pytest.fixture(scope="module")
def schema():
    file = user_cache_path("partof-tests") / f"github-schema-{VERSION}.graphql"
    if not file.exists():
        download_schema(file)
    text = re.sub(r'(?s)""".*?"""', "", file.read_text(encoding="utf-8"))  # descriptions are slow to parse
    # The published schema breaks a newer rule about deprecated fields, hence `assume_valid`.
    return graphql.build_schema(text, assume_valid=True, no_location=True)


def problems(schema, text, variables):
    document = graphql.parse(text)
    values = get_variable_values(schema, document.definitions[0].variable_definitions or (), variables)
    return [*graphql.validate(schema, document), *(values if isinstance(values, list) else [])]


def test_every_query_that_can_be_built_is_valid(schema):
    asks = [queries.tracker(REF, sub_issues=True), queries.linked(REF), queries.pull(REF)]
    asks += [queries.next_page(REF, name, "cursor", weight=1) for name in queries.LISTS]
    asks += [queries.citing_pulls(REF)]
    alone = [queries.build([ask], 2) for ask in (asks[1], *asks[3:])]  # these leave fragments out
    for query in (queries.build(asks, 100), *alone, (queries.VIEWER, {})):
        assert problems(schema, *query) == []


def test_a_wrong_field_or_variable_would_be_caught(schema):
    text, variables = queries.build([queries.pull(REF)], 100)
    assert problems(schema, text.replace("isDraft", "draft"), variables)
    assert problems(schema, text, {**variables, "number0": "one"})
