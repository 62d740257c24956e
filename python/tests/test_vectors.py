import array

import numpy as np
import pytest

from lazaretto import InvalidError, Lazaretto, NotFoundError

ROWS = np.random.default_rng(7).standard_normal((300, 16), dtype=np.float32)
TEXTS = [f"row {number}" for number in range(len(ROWS))]


class Unlistable(np.ndarray):
    """Can be read only through the buffer protocol."""

    __iter__ = tolist = None


@pytest.fixture
def memory(tmp_path):
    with Lazaretto(tmp_path, embedder="external:16") as store:
        yield store


def nearest(memory, vector):
    return memory.recall("anything", vector=vector, mode="vector", raw=True, k=1).hits[0]


@pytest.mark.parametrize(
    "form",
    [
        lambda it: it.view(Unlistable),
        lambda it: it.astype(np.float64).view(Unlistable),
        lambda it: np.asfortranarray(it).view(Unlistable),
        lambda it: it.astype(">f4"),
        lambda it: it.astype(np.float16),
        lambda it: it.tolist(),
        lambda it: [array.array("f", row) for row in it],
    ],
)
def test_every_form_of_array_finds_its_own_row(memory, form):
    given = form(ROWS)
    rows = [given[number] for number in range(len(ROWS))]
    assert memory.remember_many(iter(TEXTS[1:]), vectors=rows[1:]).written == len(ROWS) - 1
    memory.remember(TEXTS[0], vector=rows[0])
    for number in (0, 1, 299):
        assert nearest(memory, rows[number]).text == TEXTS[number]
        assert nearest(memory, ROWS[number]).text == TEXTS[number]


@pytest.mark.parametrize("vector", [ROWS[0, :8], ROWS[:2, :8], ROWS[0] * np.nan, "text", 3, []])
def test_a_bad_vector_is_refused(memory, vector):
    with pytest.raises(InvalidError, match="vector"):
        memory.remember("text", vector=vector)


@pytest.mark.parametrize(
    ("records", "vectors", "problem"),
    [
        (TEXTS, ROWS[:-1], "record 300"),
        (TEXTS[:-1], ROWS, "more of them"),
        (["fine", ""], None, "record 2"),
        (["fine", {"text": "x", "chanel": "web"}], None, "record 2.*chanel"),
        (["fine", {"text": "x", "supersedes": "m1"}], None, "record 2"),
        (["fine", 7], None, "record 2"),
        ("one text", None, "list"),
    ],
)
def test_a_bulk_write_is_all_or_nothing(memory, records, vectors, problem):
    with pytest.raises(InvalidError, match=problem):
        memory.remember_many(records, vectors=vectors)
    assert memory.stats().records == 0


def test_a_bulk_write_passes_the_gate_as_one_batch(memory):
    memory.set_policy("screening: {rules: [{name: b, pattern: CANARY, tier: block}]}")
    assert memory.remember_many([]).written == 0
    records = [{"text": "first", "channel": None}, *TEXTS[2:], "CANARY"]
    written = memory.remember_many(records, vectors=ROWS, channel="web", tags=iter(["bulk"]))
    assert (written.written, written.held, written.rejected) == (299, 0, 1)
    assert written.rejections[0].startswith("record 300: blocked")
    assert {(it.channel, *it.tags) for it in memory.list(limit=300).records} == {("web", "bulk")}
    assert memory.quarantine(batch=written.batch, reason="test").direct == 299


def test_a_bulk_write_keeps_lineage(memory):
    session = memory.view(session="s")
    session.observe("Herons nest beside the northern weir.", "web", "birds.example")
    session.remember_many(
        ["Herons nest beside the northern weir.", "Tea at four."], channel="agent"
    )
    assert [it.authority for it in memory.list().records] == [50, 20]
    with pytest.raises(NotFoundError, match="record 1"):
        memory.view(user="bob").remember_many(["x"], derived_from=memory.list().records[0].id)
