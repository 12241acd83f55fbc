"""The project as a whole: its layers, and the ways to install it."""

import ast
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from toys import layer

ROOT = Path(__file__).parents[1]
LAYERS = ["catalog", "operations", "planner", "interfaces"]


def source_files(pattern="*"):
    found = (path for folder in LAYERS for path in (ROOT / folder).rglob(pattern))
    return [path.relative_to(ROOT) for path in found if path.is_file() and "__pycache__" not in path.parts]


def layers_imported(path):
    for node in ast.walk(ast.parse((ROOT / path).read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level == len(path.parts):
            yield from [node.module.split(".")[0]] if node.module else [alias.name for alias in node.names]
        elif isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            assert not any(name.split(".")[0] == "tensity" for name in names), f"{path} must import relatively"


def test_imports_point_one_way():
    arrows = {(path.parts[0], imported) for path in source_files("*.py") for imported in layers_imported(path)}
    assert ("planner", "operations") in arrows
    assert not [arrow for arrow in arrows if LAYERS.index(arrow[0]) < LAYERS.index(arrow[1])]


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def pip(*arguments):
    return call(sys.executable, "-m", "pip", *arguments, "--quiet", "--no-deps", "--no-build-isolation", "--no-index")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, so that building leaves nothing in the checkout."""
    copy = tmp_path_factory.mktemp("repository")
    for path in [*source_files(), *map(Path, ["pyproject.toml", "README.md", "LICENSE"])]:
        (copy / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, copy / path)
    for command in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        call("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *command, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    pip("wheel", repository, "--wheel-dir", folder := tmp_path_factory.mktemp("wheel"))
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_source_and_data_file(wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if name.startswith("tensity/")}
    assert held == {f"tensity/{path.as_posix()}" for path in source_files()}


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_elsewhere_it_runs_the_main_job(origin, wheel, repository, tmp_path):
    pip("install", wheel if origin == "wheel" else f"git+{repository.as_uri()}", "--target", site := tmp_path / "site")
    layer([(0, 4)], population=[1000]).to_file(tmp_path / "tracts.gpkg")
    layer([(0, 1)]).to_file(tmp_path / "wards.gpkg")
    (tmp_path / "catalog.py").write_text("raise SystemExit('a module of the user was imported')")
    # -S leaves out the editable install, which only a .pth file makes visible.
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")])
    question = "run population --from tracts.gpkg --on wards.gpkg --declare population=extensive -o out.csv".split()  # noqa: SIM905
    call(sys.executable, "-S", site / "bin/tensity", *question, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path})
    assert (tmp_path / "out.csv").read_text(encoding="utf-8-sig").split() == ["population,coverage", "250.0,1.0"]
