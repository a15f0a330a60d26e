import threading

import pytest

from vsr_shootout import hardware
from vsr_shootout.media.parallel import mapped
from vsr_shootout.media.prefetch import prefetched


@pytest.fixture(params=[lambda items: prefetched(items, 3), lambda items: mapped(int, items)], ids=["prefetch", "map"])
def ahead(request, monkeypatch):
    monkeypatch.setattr(hardware, "cores", lambda: [0, 1, 2])
    return request.param


def test_order_is_kept(ahead):
    assert list(ahead(range(50))) == list(range(50))


def test_only_a_few_items_are_taken_ahead_and_closing_ends_the_threads(ahead):
    before, source = set(threading.enumerate()), iter(range(1000))
    stream = ahead(source)
    assert next(stream) == 0
    stream.close()
    assert next(source) <= 4
    assert set(threading.enumerate()) <= before


def test_an_error_comes_in_its_place():
    for stream in (prefetched(map(int, "12x4"), 3), mapped(int, "12x4")):
        assert (next(stream), next(stream)) == (1, 2)
        with pytest.raises(ValueError, match="x"):
            next(stream)


def test_closing_a_prefetch_closes_its_source():
    source = (number for number in range(100))
    stream = prefetched(source, 2)
    next(stream)
    stream.close()
    assert list(source) == []
