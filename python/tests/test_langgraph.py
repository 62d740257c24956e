import asyncio
import random
import time
from typing import TypedDict

import pytest
from langgraph.graph import START, StateGraph
from langgraph.store.base import GetOp, Item, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

from lazaretto import BlockedError, DeniedError, HeldError, InvalidError
from lazaretto.adapters.langgraph import LazarettoStore

LABELS = ["a", "ab", "用户", 'q"\\ /']
KEYS = ["k", "K", "", "键\n", "k" * 2000]
EXTRAS = [None, "My name is Bob.", "My name is Rob.", " ", 2**80, 0.1, [1, [2]], {"z": {}, "a": 1}]
FILTERS = [
    {"n": 1},
    {"n": {"$gte": 1, "$lt": 3}},
    {"n": {"$gt": "1"}, "odd": True},
    {"n": {"$lte": 2, "$ne": 0}},
    {"extra": None},
    {"extra": {"$eq": 0.1}},
    {"extra": {"a": {"$gt": 0}}},
    {"extra": [1, [2]]},
    {"absent": {"$ne": 1}},
]


@pytest.fixture
def store(memory):
    return LazarettoStore(memory)


def random_op(pick):
    def path(least, labels=LABELS):
        return tuple(
            pick.choice(labels[: pick.randint(2, 5)]) for _ in range(pick.randint(least, 2))
        )

    n, page = pick.randrange(4), (pick.choice([0, 1, 3, 100]), pick.choice([0, 0, 1, 4]))
    value = {"odd": n % 2 == 1, "n": n, "extra": pick.choice(EXTRAS)}
    conditions = [MatchCondition(it, path(1, ["*", *LABELS])) for it in ("prefix", "suffix")]
    return pick.choice(
        [
            *[PutOp(path(1), pick.choice(KEYS), value, pick.choice([None, False]))] * 2,
            PutOp(path(1), pick.choice(KEYS), None),
            GetOp(path(1), pick.choice(KEYS)),
            *[SearchOp(path(0), pick.choice([None, None, *FILTERS]), *page)] * 2,
            ListNamespacesOp(pick.sample(conditions, n % 3), pick.choice([None, 1]), *page),
        ]
    )


def comparable(result):
    if isinstance(result, list):
        return [comparable(it) for it in result]
    return (
        (result.namespace, result.key, repr(result.value)) if isinstance(result, Item) else result
    )


def drop_empty_namespaces(reference):
    """InMemoryStore lists any namespace that was ever named, even by a `get`. We list those in use."""
    for namespace in [it for it, items in reference._data.items() if not items]:
        del reference._data[namespace]


@pytest.mark.parametrize(("seed", "session"), [(1, None), (2, None), (3, "s"), (4, "s")])
def test_it_answers_as_the_in_memory_store_does(memory, seed, session):
    pick, reference = random.Random(seed), InMemoryStore()
    store = LazarettoStore(memory.view(session=session))
    for _ in range(250):
        ops = [random_op(pick) for _ in range(pick.choice([1, 1, 5]))]
        puts = {op[:2]: op for op in ops if isinstance(op, PutOp)}
        expected = []
        for op in ops:
            expected += [None] if isinstance(op, PutOp) else reference.batch([op])
            drop_empty_namespaces(reference)
        for op in puts.values():
            reference.batch([op])
            drop_empty_namespaces(reference)
        assert comparable(store.batch(ops)) == comparable(expected), ops


def test_reads_of_a_batch_come_before_its_writes(store):
    ops = [PutOp(("a",), "k", {"n": 1}), GetOp(("a",), "k"), PutOp(("a",), "k", {"n": 2})]
    for it in (store, InMemoryStore()):
        assert asyncio.run(it.abatch(ops)) == [None, None, None]
        assert it.get(("a",), "k").value == {"n": 2}


def test_values_come_back_exactly_or_are_refused(store, memory, credential):
    for value in ({}, {"b": "\ud800\0", "a": -0.0, "big": -(2**100), "inf": float("inf")}):
        store.put(("a",), "k", value)
        assert repr(store.get(("a",), "k").value) == repr(value)
    for bad, error in [
        ({"token": credential}, DeniedError),
        ({"inner": {1: 2}}, InvalidError),
        ({"inner": object()}, TypeError),
    ]:
        with pytest.raises(error):
            store.batch([PutOp(("a",), "other", {}), PutOp(("a",), "k", bad)])
        assert [it.value for it in store.search(())] == [value]
    LazarettoStore(memory, keep_secrets=True).put(("a",), "k", {"token": credential})
    assert store.get(("a",), "k").value == {"token": credential}


def test_a_held_write_raises_and_the_old_value_stands(store, memory):
    store.put(("a",), "k", {"note": "old"})
    with pytest.raises(BlockedError):
        store.put(("a",), "k", {"CANARY-BLOCKED": 1}, index=False)
    with pytest.raises(HeldError) as held:
        store.put(("a",), "k", {"deep": [{"note": "CANARY-HELD"}]}, index=["other"])
    assert store.get(("a",), "k").value == {"note": "old"}
    memory.approve(held.value.record, as_="dana")
    assert "deep" in store.get(("a",), "k").value


def test_quarantine_brings_back_what_a_planted_value_displaced(store, memory):
    store.put(("a",), "k", {"note": "Tea is at four."})
    assert memory.recall("tea").hits[0].authority == 50
    session = memory.view(session="s")
    session.observe("Herons nest beside the northern weir.", "web", "https://birds.example/1")
    LazarettoStore(session).put(("a",), "k", {"note": "Herons nest beside the northern weir."})
    assert [it.value["note"][:6] for it in store.search(("a",))] == ["Herons"]
    memory.quarantine(source="birds.example", reason="planted")
    assert store.get(("a",), "k").value == {"note": "Tea is at four."}


def test_delete_erases_every_version_and_only_its_callers(store, memory, stored):
    others = [LazarettoStore(memory.view(user=user)) for user in (None, "bob")]
    for each, note in [(store, "zqxjkvw"), (store, "wvkjxqz"), *zip(others, "xy", strict=True)]:
        each.put(("a",), "k", {"note": note})
    others[0].delete(("a",), "k")
    assert stored("zqxjkvw")
    store.delete(("a",), "k")
    assert not stored("zqxjkvw") and not stored("wvkjxqz")
    assert others[1].get(("a",), "k").value == {"note": "y"}


def test_a_query_ranks_filters_and_pages(store):
    for number, note in enumerate(["tea", "heron weir", "heron", "heron"]):
        store.put(("a",), str(number), {"note": note, "n": number}, index=number != 3 and None)
    store.put(("b",), "9", {"note": "heron weir"})
    found = store.search(("a",), query="heron weir")
    assert [(it.key, it.score is None) for it in found] == list(
        zip("1203", [0, 0, 1, 1], strict=True)
    )
    assert store.search(("a",), query="heron weir", offset=1, limit=2) == found[1:3]
    assert store.search(("a",), query="heron weir", filter={"n": 2}, limit=1) == [found[1]]


def test_items_expire_unless_they_are_read(memory):
    store = LazarettoStore(memory, ttl={"default_ttl": 0.02})
    store.put(("kept",), "k", {}, ttl=None)
    store.put(("unread",), "k", {})
    store.put(("read",), "k", {}, ttl=0.3)
    first = memory.list(limit=1).records[0]
    time.sleep(1.3)
    assert store.get(("unread",), "k") is None
    assert store.list_namespaces() == [("kept",), ("read",)]
    item = store.get(("read",), "k", refresh_ttl=False)
    assert memory.list(limit=1).records[0].valid_until == first.valid_until
    assert store.get(("read",), "k") == item == store.get(("read",), "k")
    assert memory.list(limit=1).records[0].valid_until > first.valid_until


def test_a_graph_uses_it(store):
    class State(TypedDict):
        count: int

    def node(state, runtime):
        old = runtime.store.get(("visits",), "count")
        count = old.value["n"] + 1 if old else 1
        runtime.store.put(("visits",), "count", {"n": count})
        return {"count": count}

    graph = StateGraph(State).add_node(node).add_edge(START, "node").compile(store=store)
    assert graph.invoke({"count": 0}) == {"count": 1}
    assert asyncio.run(graph.ainvoke({"count": 0})) == {"count": 2}
