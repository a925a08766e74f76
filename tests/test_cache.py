import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from saltpan._cache import cached
from saltpan.catalog import OPERATIONS
from saltpan.targets.implementation import Implementation
from support import ready


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("SALTPAN_CACHE", str(folder))
    return folder / "builds"


def test_parallel_requests_build_once_and_never_see_a_part():
    builds = []

    def make(folder):
        builds.append(folder)
        (folder / "product").write_text("half")
        time.sleep(0.2)
        (folder / "product").write_text("whole")

    with ThreadPoolExecutor(8) as pool:
        texts = list(pool.map(lambda _: cached("product", ["key"], make).read_text(), range(8)))
    assert (texts, len(builds)) == (["whole"] * 8, 1)


def test_an_interrupted_build_leaves_nothing_behind(cache):
    def interrupted(folder):
        (folder / "product").write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("product", ["key"], interrupted)
    assert not [path for path in cache.iterdir() if path.is_dir()]
    assert (
        cached("product", ["key"], lambda f: (f / "product").write_text("whole")).read_text()
        == "whole"
    )


def test_what_a_killed_build_left_is_cleared():
    def make(folder):
        (folder / "product").touch()

    product = cached("product", ["key"], make)
    leftover = product.parent.rename(f"{product.parent}.partial")
    assert cached("product", ["key"], make).exists()
    assert not leftover.exists()


@pytest.mark.parametrize("target", ["host", "avr"])
def test_a_build_follows_the_content_of_headers_and_not_their_age(target, tmp_path):
    (tmp_path / "mine.c").write_text(
        '#include "value.h"\nvoid saltpan_sqr256(char *o) { *o = V; }\n'
    )
    setup = ready(target, code=Implementation((tmp_path / "mine.c",)))
    paths = []
    for value in (1, 2, 1):
        (tmp_path / "value.h").write_text(f"#define V {value}\n")
        paths.append(setup.build(OPERATIONS["sqr256"]).path)
    assert paths[0] == paths[2] != paths[1]
