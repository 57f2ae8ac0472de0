"""Finding, downloading and checking weights."""

import functools
import http.server
import json
import os
import pickle
import shutil
import threading

import numpy as np
import pytest
import safetensors.numpy

from cage_audit.core.errors import InputError
from cage_audit.defenders.cage4.hmarl.defender import Hmarl
from cage_audit.defenders.cage4.keep.defender import Keep
from cage_audit.weights.checkpoint import Checkpoint, WeightsError, read_checkpoint
from cage_audit.weights.finding import WeightsUnavailableError, load_weights
from cage_audit.weights.pickles import read_pickle
from cage_audit.weights.releases import release_of

SMALL = Checkpoint("keep", {"agent0.actor.x": np.arange(6, dtype=np.float32)}, {"update": 3})


@pytest.fixture
def nothing_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("CAGE_AUDIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CAGE_AUDIT_WEIGHTS", raising=False)


@pytest.fixture
def mirror(tmp_path, monkeypatch, released, nothing_cached):
    """A loopback server laid out as GitHub's raw files are. Yields KEEP's folder on it."""
    release, root = release_of("keep"), tmp_path / "served"
    folder = root / release.repository / release.revision / release.folder
    shutil.copytree(released / "keep" / release.folder, folder, copy_function=shutil.copyfile)
    folder.chmod(0o755)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("CAGE_AUDIT_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield folder
        server.shutdown()


def test_a_download_is_checked_converted_and_kept(released, mirror, tmp_path):
    downloaded = load_weights("keep")
    assert sum(tensor.size for tensor in downloaded.under("agent0.actor").values()) == 476_167
    shutil.rmtree(mirror)
    assert load_weights("keep").digest == downloaded.digest
    shutil.rmtree(tmp_path / "cache")
    assert load_weights("keep", released).digest == downloaded.digest


@pytest.mark.parametrize("fault", ["checksum", "HTTPError"])
def test_a_bad_download_is_refused_and_not_kept(mirror, tmp_path, fault):
    file = mirror / "gnn_ppo-3.pt"
    file.write_bytes(file.read_bytes()[:-1]) if fault == "checksum" else file.unlink()
    with pytest.raises(WeightsUnavailableError, match=f"gnn_ppo-3.pt failed.*{fault}"):
        load_weights("keep")
    assert not list(tmp_path.glob("cache/**/*.safetensors"))


def test_a_damaged_cache_is_made_again(mirror, tmp_path):
    digest = load_weights("keep").digest
    (cached,) = tmp_path.glob("cache/weights/*")
    cached.write_bytes(cached.read_bytes()[:-4] + b"junk")
    assert load_weights("keep").digest == digest == read_checkpoint(cached).digest


def test_with_no_source_the_error_says_how_to_get_them(nothing_cached):
    with pytest.raises(WeightsUnavailableError, match=r"Hierarchical-MARL.*CAGE_AUDIT_WEIGHTS=DIR"):
        load_weights("hmarl")


@pytest.mark.parametrize("defender", ["keep", "hmarl"])
@pytest.mark.parametrize("fault", ["missing", "cut off", "altered"])
def test_a_faulty_file_is_named_even_if_a_good_copy_is_cached(
    released, tmp_path, monkeypatch, defender, fault
):
    load_weights(defender, released)
    release = release_of(defender)
    first = next(iter(release.sha256))
    data = (released / defender / release.folder / first).read_bytes()
    file = tmp_path / defender / release.folder / first
    file.parent.mkdir(parents=True)
    if fault != "missing":
        file.write_bytes(data[:1000] if fault == "cut off" else data[:-9] + b"123456789")
    monkeypatch.setenv("CAGE_AUDIT_WEIGHTS", str(tmp_path))
    for folder in (tmp_path, None):
        with pytest.raises(WeightsError, match=f"{first} is.*{fault}") as error:
            load_weights(defender, folder)
        assert not isinstance(error.value, WeightsUnavailableError)


def test_a_pickle_cannot_run_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    assert read_pickle(pickle.dumps({"a": MakesAFolder(), "b": 2}))["b"] == 2
    assert not (tmp_path / "ran").exists()


def test_a_checkpoint_comes_back_whole(tmp_path):
    SMALL.save(tmp_path / "small.safetensors")
    back = load_weights("keep", tmp_path / "small.safetensors")
    assert (back.about, back.under("agent0.actor")["x"].tolist()) == ({"update": 3}, [*range(6)])


@pytest.mark.parametrize(
    ("damage", "defender", "message"),
    [
        (lambda data: data[:-1], "keep", "cut off"),
        (lambda data: b"", "keep", "cut off"),
        (lambda data: data[:-1] + b"x", "keep", "altered"),
        (lambda data: safetensors.numpy.save(SMALL.tensors), "keep", "not a cage-audit"),
        (
            lambda data: safetensors.numpy.save({}, {"cage-audit": json.dumps({"version": 2})}),
            "keep",
            "format 2.*Upgrade",
        ),
        (lambda data: data, "hmarl", "for keep, not for hmarl"),
    ],
)
def test_a_bad_checkpoint_is_refused(tmp_path, damage, defender, message):
    path = tmp_path / "small.safetensors"
    SMALL.save(path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        load_weights(defender, path)


@pytest.mark.parametrize("defender", [Keep, Hmarl])
def test_weights_of_another_shape_never_reach_compiled_code(defender):
    with pytest.raises(WeightsError, match="do not fit"):
        defender(SMALL)
