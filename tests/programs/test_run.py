import io

import numpy as np
import pytest

IMAGE = np.random.default_rng(1).integers(0, 9, (1, 3, 4, 5)).astype(np.float32)
RUN = ("run", "correlation", "pad_size=1", "-i", "a.npy", "-i", "b.npy", "-o", "out.npy")


def correlate(a, b):
    padded = np.pad(b, ((0, 0), (0, 0), (1, 1), (1, 1)))
    return np.stack([(a * padded[..., u : u + 4, v : v + 5]).mean(1) for u in range(3) for v in range(3)], 1)


def saved(array, **options):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, **options)
    return file.getvalue()


@pytest.fixture(autouse=True)
def _images(tmp_path):
    np.save(tmp_path / "a.npy", IMAGE)
    np.save(tmp_path / "b.npy", IMAGE[:, ::-1])


AS_SAVED = {
    **{kind: saved(IMAGE.astype(kind)) for kind in ("<f4", ">f4", "<f2", ">f8", "u1", ">i2", "<i8")},
    "fortran": saved(np.asfortranarray(IMAGE)),
    "version 2": saved(IMAGE, version=(2, 0)),
    "version 3": saved(IMAGE, version=(3, 0)),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_reads_files_as_numpy_saves_them(saltern, tmp_path, form):
    (tmp_path / "a.npy").write_bytes(AS_SAVED[form])
    saltern(*RUN)
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), correlate(IMAGE, IMAGE[:, ::-1]), rtol=1e-6)


@pytest.mark.parametrize(("dtype", "stored"), [("f16", np.float16), ("bf16", np.float32)])
def test_channels_last_in_16_bits(saltern, tmp_path, dtype, stored):
    for name in ("a.npy", "b.npy"):
        np.save(tmp_path / name, IMAGE.transpose(0, 2, 3, 1))
    saltern(*RUN, "layout=nhwc", f"dtype={dtype}")
    result = np.load(tmp_path / "out.npy")
    assert result.dtype == stored
    np.testing.assert_allclose(result.transpose(0, 3, 1, 2), correlate(IMAGE, IMAGE), rtol=2**-8)


def test_an_empty_batch_gives_an_empty_file(saltern, tmp_path):
    for name in ("a.npy", "b.npy"):
        np.save(tmp_path / name, IMAGE[:0])
    saltern(*RUN)
    assert np.load(tmp_path / "out.npy").shape == (0, 9, 4, 5)


BROKEN = {
    "cut short": saved(IMAGE)[:-4],
    "too short": b"",
    ".npz": b"PK\x03\x04" + bytes(100),
    "<c8": saved(IMAGE.astype(np.complex64)),
    "limit": saved(IMAGE).replace(b"(1, 3, 4, 5), }" + b" " * 10, b"(1, 3, 4, 50000000000), }"),
    "1x3x4x4": saved(IMAGE[..., :4]),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_is_named_and_the_old_output_kept(saltern, tmp_path, cause):
    (tmp_path / "b.npy").write_bytes(BROKEN[cause])
    (tmp_path / "out.npy").write_text("earlier")
    message = saltern(*RUN, status=2)
    assert "b.npy" in message
    assert cause in message
    assert (tmp_path / "out.npy").read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((*RUN, "pad_sise=1"), "pad_sise"),
        ((*RUN, "shape=1x3x4x6"), "1x3x4x6"),
        ((*RUN, "-i", "a.npy"), "a, b"),
        ((*RUN, "--impl", "nonesuch"), "nonesuch"),
        ((*RUN, "--threads", "-1"), "threads=-1"),
        ((*RUN[:-1], "missing/out.npy"), "missing/out.npy"),
        ((*RUN[:4], "gone.npy", *RUN[5:]), "gone.npy"),
    ],
)
def test_a_bad_request_names_its_cause(saltern, tmp_path, arguments, cause):
    assert cause in saltern(*arguments, status=2)
    assert not (tmp_path / "out.npy").exists()
