import re
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

TEXTURE = np.random.default_rng(1).integers(0, 256, (30, 80, 3), dtype=np.uint8)


def test_the_built_in_scene_is_mostly_matched(stereo, tmp_path):
    assert float(re.search(r"([\d.]+)% of the pixels", stereo())[1]) > 80
    assert len(Image.open(tmp_path / "disparity.png").getcolors()) > 10


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "P"])
def test_finds_a_known_shift_in_any_kind_of_png(stereo, tmp_path, mode):
    picture = Image.fromarray(TEXTURE).convert(mode)
    picture.crop((0, 0, 70, 30)).save(tmp_path / "left.png")
    picture.crop((7, 0, 77, 30)).save(tmp_path / "right.png")
    stereo("left.png", "right.png", "--grey", "--disparities", 16, "-o", "out.png")
    assert (np.array(Image.open(tmp_path / "out.png"))[:, 12:-4] == 7).all()


def grey_png_16(samples, interlaced):
    """Pillow writes no interlaced files."""

    def chunk(tag, data):
        return struct.pack(">I", len(data)) + tag + data + struct.pack(">I", zlib.crc32(tag + data))

    adam7 = [(0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4), (2, 4, 0, 2), (0, 2, 1, 2), (1, 2, 0, 1)]
    passes = (
        [samples[top::down, left::across] for top, down, left, across in adam7] if interlaced else [samples]
    )
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for each in passes for row in each)
    header = chunk(b"IHDR", struct.pack(">IIB3xB", *samples.shape[::-1], 16, interlaced))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def test_16_bits_are_read_whole_whether_interlaced_or_not(stereo, tmp_path):
    faint = 30000 + TEXTURE[..., 0].astype(int) % 50
    (tmp_path / "left.png").write_bytes(grey_png_16(faint[:, :70], interlaced=True))
    (tmp_path / "right.png").write_bytes(grey_png_16(faint[:, 7:77], interlaced=False))
    stereo("left.png", "right.png", "--grey", "--disparities", 16, "-o", "out.png")
    assert (np.array(Image.open(tmp_path / "out.png"))[:, 12:-4] == 7).all()


def test_bad_pictures_are_named(stereo, tmp_path):
    Image.fromarray(TEXTURE).save(tmp_path / "left.png")
    Image.fromarray(TEXTURE[1:]).save(tmp_path / "short.png")
    Image.fromarray(TEXTURE).save(tmp_path / "photo.png", "JPEG")
    assert "short.png is 80x29" in stereo("left.png", "short.png", status=2)
    assert "photo.png" in stereo("left.png", "photo.png", status=2)
    assert not (tmp_path / "disparity.png").exists()
