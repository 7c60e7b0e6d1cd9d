import io
import subprocess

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


@pytest.fixture
def convert(build, tmp_path):
    """Passes values through an operator that leaves them as they are. Returns the result and any notice."""

    def through(problem, values):
        np.save(tmp_path / "a.npy", values.reshape(1, 1, -1))
        words = [build / "bin/saltern", "run", problem, "-i", "a.npy", "-o", "out.npy"]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True)
        return np.load(tmp_path / "out.npy").ravel(), done.stderr

    return through


@pytest.mark.parametrize(
    ("values", "computed_in"),
    [
        (np.array([255, 0, 2], np.uint8).view(bool), np.float32),
        (np.array([0.5, np.nan, -np.inf]), np.float32),
        (np.array([0.5, 0.1]), np.float64),
        (np.array([1e300]), np.float64),
        (np.array([2**24 + 1], np.int32), np.float64),
    ],
)
def test_values_are_kept_exactly_where_the_operator_has_f64(convert, values, computed_in):
    result, notice = convert("vol2col kernel=1", values)
    np.testing.assert_array_equal(result, values.astype(computed_in), strict=True)
    assert notice == ""


def test_rounding_that_was_not_asked_for_gets_one_line(convert):
    result, notice = convert("lrn size=1 alpha=0", np.array([0.1]))
    assert result.dtype == np.float32
    assert notice.count("\n") == 1
    assert "a.npy to f32" in notice
    assert "a.npy to f64" in convert("vol2col kernel=1", np.array([2**53 + 1]))[1]
    assert convert("lrn size=1 dtype=f32", np.array([0.1]))[1] == ""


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
    "1e+300, which would overflow f32": saved(np.full(IMAGE.shape, 1e300)),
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
        ((*RUN[:4], "gone\n.npy", *RUN[5:]), "gone .npy"),
    ],
)
def test_a_bad_request_names_its_cause(saltern, tmp_path, arguments, cause):
    assert cause in saltern(*arguments, status=2)
    assert not (tmp_path / "out.npy").exists()
