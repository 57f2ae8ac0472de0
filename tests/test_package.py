"""The wheel, and the agreement of pyproject.toml, environment.yml, the locks and the Dockerfile."""

import os
import re
import subprocess
import sys
import tomllib
import zipfile

import pytest
import yaml
from conftest import ROOT
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from cage_audit import __version__

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def locked(name, pattern):
    lines = (ROOT / "locks" / name).read_text().splitlines()[1:]
    pins = [re.fullmatch(pattern, line).groups() for line in lines]
    return {canonicalize_name(package): version for package, version in pins}


CONDA = locked("conda.txt", r"([\w.-]+)==([\w.]+)=[\w.]+\[sha256=[0-9a-f]{64}\]")
PIP = locked("pip.txt", r"([\w.-]+)==([\w.]+) --hash=sha256:[0-9a-f]{64}")


def test_the_locks_satisfy_the_project():
    versions = CONDA | PIP | {"torch": CONDA["pytorch-cpu"]}
    extras = PROJECT["optional-dependencies"]
    in_image = [line for name in ("study", "train", "image", "slurm") for line in extras[name]]
    for wanted in map(Requirement, PROJECT["dependencies"] + in_image):
        if wanted.name != PROJECT["name"]:
            assert versions[canonicalize_name(wanted.name)] in wanted.specifier, wanted
    assert not set(CONDA) & set(PIP) - {"tzdata"}  # conda's tzdata is no Python package
    assert not [name for name in versions if re.search("cuda|nvidia", name)]


def test_environment_yml_agrees_with_the_locks():
    environment = yaml.safe_load((ROOT / "environment.yml").read_text())
    assert environment["channels"] == ["conda-forge", "nodefaults"]
    *conda, pip = environment["dependencies"]
    assert dict(spec.split("=") for spec in conda).items() <= CONDA.items()
    assert dict(spec.split("==") for spec in pip["pip"]).items() <= PIP.items()


def test_the_image_is_pinned_and_not_root():
    text = (ROOT / "Dockerfile").read_text()
    (base,) = re.findall(r"^FROM .*", text, re.MULTILINE)
    assert re.search(r"@sha256:[0-9a-f]{64}$", base)
    assert re.findall(r"^USER (.*)", text, re.MULTILINE)[-1] != "root"
    assert re.search(r"^ENV .*\bUSER=\w", text, re.MULTILINE), "an unknown user id needs a name"


def test_the_image_installs_only_by_the_steps_that_ci_takes():
    commands = re.findall(r"^RUN (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    assert commands == [
        "bash locks/install.sh libraries /opt/study"
        " && micromamba clean --all --force-pkgs-dirs --yes",
        "bash locks/install.sh project /opt/study",
        "mkdir --mode=777 /study",
    ]


def test_the_language_models_environment_has_the_locks_python_and_torch():
    *conda, _ = yaml.safe_load((ROOT / "workflow/envs/llm.yml").read_text())["dependencies"]
    pinned = dict(spec.split("=") for spec in conda if "=" in spec)
    assert pinned == {name: CONDA[name] for name in ("python", "pytorch-cpu")}


def test_the_citation_is_for_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == __version__


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs Python, from an empty folder, with the wheel's copy of the package."""
    site, folder = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("empty")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(site), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(site)

    def python(code, *arguments):
        check = f"import cage_audit; assert cage_audit.__file__.startswith({str(site)!r})"
        command = [sys.executable, "-c", f"{check}\n{code}", *arguments]
        variables = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)

    return python


def test_the_engine_needs_neither_torch_nor_snakemake(installed):
    assert not re.search("torch|snakemake", " ".join(PROJECT["dependencies"]))
    done = installed(
        "import sys, cage_audit.cli.main\n"
        "import cage_audit.play.cage2, cage_audit.play.cage4, cage_audit.play.vector\n"
        "print({'torch', 'snakemake', 'pandas', 'pydantic', 'docker'} & set(sys.modules))"
    )
    assert done.stdout == "set()\n", done.stderr


def test_the_wheel_plans_the_study_from_an_empty_folder(installed):
    main = "from cage_audit.cli.main import run; run()"
    done = installed(main, "run", "archive", "--smoke", "--config", "episodes=2", "--dry-run")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "output/smoke/archive/traces.tar" in done.stdout + done.stderr
