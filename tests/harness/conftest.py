import pytest

from faults import Project


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("undisturbed"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FITS", str(project.folder / "fits"))
        project.run(bypass_store=True)
    return project.metrics


@pytest.fixture
def project(tmp_path, empty_store, monkeypatch):
    monkeypatch.setenv("FITS", str(tmp_path / "fits"))
    return Project(tmp_path)
