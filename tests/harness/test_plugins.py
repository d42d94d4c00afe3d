import tomllib
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdabench.harness import InputError, Method, hookimpl, list_plugins
from mdabench.harness.registry import registry
from mdabench.harness.spec import format_spec, parse_spec
from support import ROOT


@pytest.fixture
def fresh_registry():
    registry.cache_clear()
    yield registry
    registry.cache_clear()


def offering(methods):
    return SimpleNamespace(mdabench_methods=hookimpl(lambda: methods))


def test_a_broken_plugin_hides_no_other(fresh_registry, tmp_path, monkeypatch):
    (tmp_path / "broken-1.dist-info").mkdir()
    (tmp_path / "broken-1.dist-info" / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (tmp_path / "broken-1.dist-info" / "entry_points.txt").write_text(
        "[mdabench]\nx = no_such_plugin\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    fresh_registry().manager.register(offering({"lost": "no_such_module:Lost"}))
    listing = list_plugins("methods")
    assert "No module named 'no_such_plugin'" in listing["no_such_plugin"]["error"]
    assert "No module named 'no_such_module'" in listing["lost"]["error"]
    assert listing["katz"]["parameters"]["beta"]["default"] == 0.01


def test_a_plugin_cannot_quietly_replace_another(fresh_registry):
    fresh_registry().manager.register(offering({"katz": Method}), "stranger")
    with pytest.raises(InputError, match="stranger each offer"):
        fresh_registry().load("methods", "katz")


def test_fields_are_inherited_validated_and_shown_in_the_label():
    class Base(Method):
        depth: int = 1

    class ThreeHopGCN(Base):
        rate: float = 0.5

    assert ThreeHopGCN().label == "three-hop-gcn"
    assert ThreeHopGCN(rate="0.25", depth=1).label == "three-hop-gcn[rate=0.25]"
    with pytest.raises(InputError, match="depth"):
        ThreeHopGCN(depth=1.5)


values = st.one_of(
    st.integers(), st.booleans(), st.none(), st.text(), st.lists(st.text(), max_size=3)
)


@given(st.dictionaries(st.sampled_from(["a", "b_c", "d1"]), values))
def test_specifications_round_trip(parameters):
    assert parse_spec(format_spec("my dir/name.py", parameters)) == ("my dir/name.py", parameters)


def test_specifications_may_be_written_loosely():
    assert parse_spec("m[ a-b = 1e-3, c=True,d=[x, 2], e='u,v' ]") == (
        "m",
        {"a_b": 0.001, "c": True, "d": ["x", 2], "e": "u,v"},
    )


def test_every_package_is_listed_for_installation():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {
        ".".join(["mdabench", *path.parent.relative_to(ROOT).parts])
        for folder in ("harness", "datasets", "protocols", "methods", "reports")
        for path in (ROOT / folder).rglob("*.py")
    }
    assert set(listed) == found
