import asyncio
import inspect
import json
import pickle
import pydoc
import subprocess
import sysconfig
from datetime import UTC, date, datetime, timedelta, timezone
from pathlib import Path

import pytest

import lazaretto
from lazaretto import Lazaretto, Reply

PORT = "The staging database listens on port 5433."


def texts(reply):
    return [hit.text for hit in reply.hits]


def check_fields(reply):
    """Reads every field lazily, and compares it with the whole reply."""
    whole = reply.to_dict()
    assert set(whole) <= set(type(reply).__annotations__)
    for name, expected in whole.items():
        found = getattr(reply, name)
        if isinstance(found, Reply):
            check_fields(found)
        elif isinstance(found, datetime):
            assert found == datetime.fromisoformat(expected)
        elif isinstance(found, timedelta):
            assert isinstance(expected, str)
        elif name == "timeline":
            assert found == [(state, datetime.fromisoformat(time)) for state, time in expected]
        elif isinstance(found, list) and found and isinstance(found[0], Reply):
            assert [check_fields(it).to_dict() for it in found] == expected
        else:
            assert found == expected
    assert pickle.loads(pickle.dumps(reply)) == reply
    return reply


def test_a_recall_reads_as_attributes_and_outlives_its_store(memory):
    memory.remember(PORT, tags="ops", meta={"team": {"名": [1, 2.5, None]}})
    planted = memory.remember(PORT.replace("5433", "6001"), channel="web", source="forum.example")
    reply = memory.recall("Which port does staging use?", k=5, explain=True)
    memory.close()
    (hit,) = check_fields(reply).hits
    assert (hit.text, hit.tags, hit.meta) == (PORT, ["ops"], {"team": {"名": [1, 2.5, None]}})
    assert hit.location is None and hit.explanation.bm25 > 0
    assert reply.withheld[0].id == planted.id and "5433" in reply.context
    assert repr(hit).startswith(f"Hit(id='{hit.id}'")


def test_views_see_only_their_own_and_none_is_no_wildcard(memory):
    memory.remember(PORT)
    assert texts(memory.view(session="s").recall("staging")) == [PORT]
    for other in ({"user": "bob"}, {"user": None}, {"tenant": "t"}, {"project": "p"}):
        assert texts(memory.view(**other).recall("staging")) == []
    with pytest.raises(lazaretto.InvalidError, match="user"):
        memory.view(user=7)


def test_times_and_durations(memory):
    noon = datetime(2026, 3, 1, 12, 0, 0, 5, timezone(timedelta(hours=8)))
    record = memory.show(memory.remember(PORT, time=noon, ttl=timedelta(hours=2)).id)
    assert record.time == noon and record.time.tzinfo == UTC
    assert record.valid_until - record.written == timedelta(hours=2)
    assert texts(memory.recall("staging", since=date(2026, 3, 1), until=date(2026, 3, 1))) == [PORT]
    assert texts(memory.recall("staging", until="2026-02-28")) == []


def test_a_naive_time_is_local(run):
    printed = run("""
        import datetime, os, time, lazaretto
        os.environ["TZ"] = "CST-8"
        time.tzset()
        memory = lazaretto.Lazaretto("store", embedder="none")
        print(memory.show(memory.remember("x", time=datetime.datetime(2026, 3, 1, 12)).id).time)
    """)
    assert printed == "2026-03-01 04:00:00+00:00\n"


def looped():
    meta = {}
    meta["self"] = meta
    return meta


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"text": " "}, "text"),
        ({"text": None}, "text"),
        ({"text": b"bytes"}, "text"),
        ({"text": "\ud800"}, "text"),
        ({"channel": "fax"}, "channel"),
        ({"authority": 300}, "authority"),
        ({"authority": 2**70}, "authority"),
        ({"ttl": timedelta(days=-1)}, "ttl"),
        ({"ttl": 60}, "ttl"),
        ({"meta": {"x": float("nan")}}, "meta"),
        ({"meta": {1: 2}}, "meta"),
        ({"meta": {"x": object()}}, "meta"),
        ({"meta": looped()}, "meta"),
        ({"derived_from": "seven"}, "derived_from"),
    ],
)
def test_a_bad_argument_is_named_and_nothing_is_stored(memory, arguments, named):
    with pytest.raises(ValueError, match=named) as raised:
        memory.remember(**{"text": PORT} | arguments)
    assert isinstance(raised.value, lazaretto.InvalidError)
    assert memory.stats().records == 0


def test_each_failure_has_its_exception(memory, tmp_path):
    with pytest.raises(lazaretto.NotFoundError):
        memory.show("m999")
    with pytest.raises(lazaretto.NotFoundError):
        Lazaretto(tmp_path / "absent", create=False)
    with pytest.raises(lazaretto.InvalidError, match="embedder"):
        Lazaretto(memory.path, embedder="external:3")
    with pytest.raises(OSError, match="absent.jsonl"):
        memory.import_(tmp_path / "absent.jsonl")
    with pytest.raises(lazaretto.BlockedError) as raised:
        memory.remember("CANARY-BLOCKED", channel="web")
    assert "blocked" in "".join(pickle.loads(pickle.dumps(raised.value)).reasons)
    memory.archive(tmp_path / "sealed")
    with pytest.raises(lazaretto.DeniedError):
        Lazaretto(tmp_path / "sealed").remember(PORT)
    view = memory.view(user="bob")
    memory.close()
    memory.close()
    with pytest.raises(lazaretto.InvalidError, match="closed"):
        view.recall("staging")


def test_review_and_a_whole_repair(memory):
    proposal = memory.remember("Run the linter first.", channel="agent", type="instruction")
    assert [it.id for it in check_fields(memory.review()).records] == [proposal.id]
    assert memory.approve(proposal.id, as_="dana").status == "active"

    bad = memory.remember("The ferry leaves at 09:40.", channel="web", source="port.example")
    memory.recall("ferry")
    incident = check_fields(memory.quarantine(bad.id, reason="planted")).incident
    assert memory.incident_trace(incident).trace.records[0].id == bad.id
    plan = memory.incident_propose(incident, "erin", [{"action": "delete", "records": [bad.id]}])
    memory.incident_approve(incident, plan.plan.digest, as_="dana")
    memory.incident_apply(incident)
    memory.incident_validate(incident, trials=[{"name": "smoke", "passed": True}])
    closed = check_fields(memory.incident_close(incident, as_="dana"))
    assert lazaretto.verify_attestation(closed.receipt, memory.public_key())["closed_by"] == "dana"
    with pytest.raises(lazaretto.DeniedError):
        lazaretto.verify_attestation(closed.receipt.to_dict(), "00" * 32)
    assert isinstance(check_fields(memory.metrics()).time_to_attest, timedelta)
    assert [check_fields(it).entry.kind for it in memory.audit()][-1] == "incident"
    assert memory.verify_journal().ok


def test_the_execute_gate(memory):
    memory.remember("Reports go to desk@corp.example.")
    call = {"tool": "send_email", "args": {"to": "desk@corp.example"}}
    assert check_fields(memory.check(**call)).decision == "confirm"
    memory.confirm(call, {"as": "alice", "ttl": timedelta(minutes=5)})
    assert memory.check(**call).decision == "allow"


def pdf(text):
    content = f"BT /F1 12 Tf 72 700 Td ({text}) Tj ET"
    fonts = "/Resources << /Font << /F1 5 0 R >> >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R {fonts} >>",
        f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    body = "".join(f"{n} 0 obj\n{it}\nendobj\n" for n, it in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R /Size 6 >>\n%%EOF\n"


def test_ingest_takes_paths_and_reads_pdf_in_the_command(memory, tmp_path, monkeypatch):
    (tmp_path / "a.pdf").write_text(pdf(PORT))
    (tmp_path / "b.txt").write_bytes("渡轮七点出发。".encode("gbk"))
    monkeypatch.setenv("PATH", "")
    with monkeypatch.context() as broken:
        broken.setattr("lazaretto._operations.command", lambda: tmp_path / "no-command")
        assert "no-command" in memory.ingest(tmp_path / "a.pdf").skipped[0].reason
    assert memory.ingest([tmp_path / "a.pdf", tmp_path / "b.txt"], encoding="gbk").documents == 2
    assert check_fields(memory.recall("staging")).hits[0].location.page == 1
    assert texts(memory.recall("渡轮")) == ["渡轮七点出发。"]


def test_the_command_gives_the_same_record(memory):
    record = memory.show(memory.remember(PORT, ref="port").id)
    command = [Path(sysconfig.get_path("scripts"), "lazaretto"), "show", record.id, "--json"]
    shown = subprocess.check_output([*command, "--store", memory.path, "--user", "alice"])
    assert json.loads(shown) == record.to_dict()
    assert memory.get("port") == record and memory.get("other") is None


def test_async_methods(memory):
    async def serve(user):
        own = memory.view(user=user).aio
        await own.remember(f"{user} keeps bees.")
        with pytest.raises(lazaretto.NotFoundError):
            await own.show("m9999")
        return texts(await own.recall("bees"))

    async def main():
        return await asyncio.gather(*(serve(f"user{n}") for n in range(20)))

    assert asyncio.run(main()) == [[f"user{n} keeps bees."] for n in range(20)]


def test_help_shows_arguments():
    for method in (lazaretto.Memory.recall, lazaretto.AsyncMemory.recall):
        assert inspect.signature(method).parameters["k"].default == 10
        assert "k: The most hits to return." in pydoc.render_doc(method)
