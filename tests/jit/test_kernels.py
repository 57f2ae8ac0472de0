"""No process runs machine code that differs from its own rules."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from cage_audit.jit import kernel
from toy import by_module
from .relative import doubled

@kernel
def total(number):
    return doubled(number) + by_module.offset() + by_module.TABLE[0]
"""
FILES = {
    "__init__": "",
    "main": KERNEL,
    "relative": "from cage_audit.jit import compiled\nFACTOR = 2\n"
    "@compiled\ndef doubled(number):\n    return FACTOR * number\n",
    "by_module": "import numpy as np\nfrom cage_audit.jit import compiled\n"
    "TABLE = np.array([100])\n@compiled\ndef offset():\n    return 1000\n",
}


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, text in FILES.items():
        (tmp_path / f"toy/{name}.py").write_text(text)

    def run(code):
        variables = os.environ | {"CAGE_AUDIT_CACHE": str(tmp_path), "NUMBA_CACHE_DIR": ""}
        start = "from toy import by_module, relative; from toy.main import total\n"
        command = [sys.executable, "-B", "-c", start + code]
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        return done.stdout.split() + done.stderr.splitlines()[-1:]

    return run


def test_an_edit_is_followed_however_its_module_is_imported(toy, tmp_path):
    assert toy("print(total(1))") == ["1102"]
    (tmp_path / "toy/relative.py").write_text(FILES["relative"].replace("= 2", "= 3"))
    assert toy("print(total(1))") == ["1103"]
    (tmp_path / "toy/by_module.py").write_text(FILES["by_module"].replace("1000", "2000"))
    assert toy("print(total(1))") == ["2103"]


def test_compiling_draws_nothing_from_the_stream_that_cyborg_programs_seed(toy):
    code = "import random; was = random.getstate(); print(total(1), random.getstate() == was)"
    assert toy(code) == ["1102", "True"]


def test_a_changed_constant_counts_in_its_own_process_alone(toy):
    assert toy("relative.FACTOR = 5; by_module.TABLE[0] = 0; print(total(1))") == ["1005"]
    changes = """
for factor in (2, 7, 2):
    relative.FACTOR = factor
    print(total(1))
print(len(total.dispatcher.stats.cache_hits))
by_module.TABLE[0] = 0
"""
    refusal = "ValueError: assignment destination is read-only"
    assert toy(changes) == ["1102", "1107", "1102", "1", refusal]


def test_a_damaged_file_in_the_cache_is_compiled_again(toy, tmp_path):
    hits = "print(total(1), len(total.dispatcher.stats.cache_hits))"
    assert toy(hits) == ["1102", "0"]
    for suffix, damage in (("nbc", lambda old: old[:99]), ("nbi", lambda old: bytes(len(old)))):
        (file,) = tmp_path.glob(f"compiled/**/*.{suffix}")
        file.write_bytes(damage(file.read_bytes()))
        assert toy(hits) == ["1102", "0"]
    assert toy(hits) == ["1102", "1"]


def test_building_one_kernel_keeps_the_others():
    from cage_audit.games.cage4.engine.step import reset_worlds, step_worlds

    first = reset_worlds.dispatcher
    assert step_worlds.dispatcher is not first is reset_worlds.dispatcher
