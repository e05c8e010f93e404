import re
import subprocess
import sys
import xml.etree.ElementTree
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import composite_widget as cw

COMPLETION = "customer_agent_task_completion"
SECRET = "sk-not-for-files"


@pytest.fixture
def library():
    return cw.Library()


def judge(instructions="Is {{output}} kind?"):
    return cw.Judge("kind", instructions)


def stored_text():
    return "".join(path.read_text() for path in Path("evals").rglob("*") if path.is_file())


def test_versions_never_change(library):
    assert library.save(judge()).version == 1
    first = Path("evals/kind/v1.yaml").read_text()
    assert first.startswith("format: 2\n")
    assert library.save(judge()).version == 1
    assert library.save(judge("Is {{output}} warm?")).version == 2
    assert Path("evals/kind/v1.yaml").read_text() == first
    assert library.get("kind", version=1) == judge()
    assert "+instructions: Is {{output}} warm?" in library.diff("kind", 1, 2)
    assert library.restore("kind", 1).version == 3
    assert library.get("kind") == judge()
    with pytest.raises(ValueError, match="it has 1, 2, 3"):
        library.get("kind", 4)


def test_two_writers_lose_no_version(library):
    script = (
        "import sys, composite_widget as cw\n"
        "for n in range(5): cw.Library().save(cw.Judge('kind', f'{sys.argv[1]}{n} {{{{output}}}}'))"
    )
    with ThreadPoolExecutor() as pool:
        processes = pool.map(lambda who: subprocess.run([sys.executable, "-c", script, who]), "ab")
        list(pool.map(lambda n: library.save(judge(f"{n} {{{{output}}}}")), range(5)))
        assert [process.returncode for process in processes] == [0, 0]
    assert len({library.get("kind", v).instructions for v in library.versions("kind")}) == 15


def test_a_composite_pins_its_children_and_updates_on_request(library):
    library.save(judge())
    library.save(cw.Composite("c", ["kind"]))
    library.save(judge("Is {{output}} warm?"))
    saved = library.get("c")
    assert saved.children[0].eval == judge()
    assert library.newer_children(saved) == {"kind": 2}
    assert library.update_children(saved).children[0].eval.version == 2


def test_an_unsaved_child_is_kept_inside_and_replaces_nothing(library):
    library.save(judge())
    library.save(cw.Composite("c", [judge("Is {{output}} other?")]))
    assert library.versions("kind") == [1]
    assert "other" in library.get("c").children[0].eval.instructions


def test_a_built_in_rubric_and_defaults_are_copied(library):
    library.save(cw.Composite("c", [COMPLETION, cw.Child("contains", params={"text": "a"})]))
    path = Path("evals/c/v1.yaml")
    older = path.read_text().replace("{{conversation}}", "{{conversation}} (as it was)")
    path.write_text(older.replace("case_sensitive: true", "case_sensitive: false"))
    rubric, contains = library.get("c").children
    assert "as it was" in rubric.eval.instructions
    assert contains.params == {"text": "a", "case_sensitive": False}


def test_names_that_are_taken_or_unsafe(library):
    library.save(judge())
    with pytest.raises(ValueError, match="built-in"):
        library.save(cw.Composite("is_json", ["one_line"]))
    with pytest.raises(ValueError, match="taken by a saved judge"):
        library.save(cw.Composite("kind", ["one_line"]))
    with pytest.raises(ValueError, match="No eval is named"):
        library.get("../evals/kind")


def test_delete_is_refused_while_needed_and_can_be_undone(library):
    library.save(judge())
    library.save(cw.Composite("c", ["kind"]))
    with pytest.raises(ValueError, match="while c depends"):
        library.delete("kind")
    library.delete("c")
    library.delete("kind")
    assert library.deleted() == ["c", "kind"]
    assert "kind" not in library
    with pytest.raises(ValueError, match="Recover kind first"):
        library.undelete("c")
    library.undelete("kind")
    library.undelete("c")
    assert library.copy("c", "d").children[0].eval == judge()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: [", "not valid YAML"),
        ("", "format: 2"),
        ("format: 3", "upgrade"),
        ("format: 1\na: &a [1]\nb: *a", "alias"),
        ("[" * 100 + "]" * 100, "nested"),
        ("format: 1\nkind: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("format: 1\nkind: judge\nname: bad\ninstrutions: x", "Did you mean 'instructions'"),
        ("format: 1\nkind: judge\nname: bad\nname: bad", "repeated"),
        ("format: 1\nkind: judge\nname: bad", "instructions"),
        ("format: 1\nkind: check\nname: bad\nfile: ../x.py", "same folder"),
        (
            "format: 1\nkind: composite\nname: bad\nchildren: [eval: {saved: bad, version: 1}]",
            "itself",
        ),
        ("format: 1\nkind: composite\nname: bad\nchildren: [3]", "A child must be"),
    ],
    ids=lambda value: value[-20:],
)
def test_one_corrupt_file_hides_nothing_else(library, text, cause):
    library.save(judge())
    Path("evals/bad").mkdir()
    Path("evals/bad/v1.yaml").write_text(text)
    assert {"kind", "is_json", COMPLETION} <= {found.name for found in library.list()}
    assert cause in library.problems()["bad"]
    with pytest.raises(ValueError, match=r"v1\.yaml"):
        library.get("bad")


def test_a_file_as_people_type_and_save_it(library):
    Path("evals/typed").mkdir(parents=True)
    text = "format: 1\nkind: judge\nname: typed\ninstructions: Café {{output}}\noutput: choices\n"
    text += "choices: {yes: 1, no: 0, 3: 0.5}  # a comment\n"
    Path("evals/typed/v1.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert library.get("typed").choices == {"yes": 1, "no": 0, "3": 0.5}


@pytest.mark.parametrize(
    "text", ["no", "1e3", " a\n\n b \n", "a\r\nb", "\x85\u2028", "\0", "😀 #: '"]
)
def test_any_text_survives_a_save(library, text):
    library.save(cw.Judge("j", text + "{{output}}", description=text))
    assert library.get("j").description == text


def test_a_check_is_saved_beside_the_yaml_with_its_imports(library):
    @cw.check
    def repeats(output: str) -> bool:
        heading = """two
        lines"""
        tag = xml.etree.ElementTree.fromstring("<a/>").tag
        return max(Counter(re.findall(tag, output)).values()) > 1, heading

    library.save(cw.Composite("c", [repeats]))
    assert "findall" not in Path("evals/c/v1.yaml").read_text()
    script = (
        "import composite_widget as cw; r = cw.Library().get('c').run([{'output': 'a a'}]);"
        "print(r.score[0], repr(r.reasons.iloc[0, 0]))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed == "1.0 'two\\n        lines'\n"


def test_listing_and_showing_run_no_code(library):
    source = "open('ran', 'w').close()\ndef f(output) -> bool:\n    return True\n"
    library.save(cw.Check.from_source(source))
    assert "f" in {found.name for found in library.list()}
    assert "def f" in library.show("f")
    assert not Path("ran").exists()
    assert library.get("f").run([{"output": ""}]).passed[0]
    assert Path("ran").exists()


def test_a_check_that_needs_its_notebook_is_refused_and_leaks_nothing(library):
    limit = 3

    @cw.check
    def needy(output: str) -> bool:
        return SECRET not in output and len(output) < limit and bool(judge())

    with pytest.raises(ValueError, match="uses SECRET, judge, limit"):
        library.save(cw.Composite("c", [needy]))
    with pytest.raises(ValueError, match="Write it with def"):
        library.save(cw.check(lambda output: True, name="unnamed"))
    assert not Path("evals").exists()


def test_no_address_is_stored(library):
    model = cw.Model("openai:m", base_url="http://127.0.0.1:9/private")
    library.save(cw.Composite("c", [cw.Child(COMPLETION, model=model)]))
    assert "127.0.0.1" not in stored_text()
    assert "private_endpoint: true" in stored_text()
