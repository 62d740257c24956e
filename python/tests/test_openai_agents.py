import asyncio
import base64
import random

import pytest
from agents import Agent, RunConfig, Runner, Session, SessionSettings, SQLiteSession, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from lazaretto.adapters.facts import Fact, remember_conversation
from lazaretto.adapters.openai_agents import LazarettoSession

PAGE = "Herons nest beside the northern weir."


def converse(session, page=PAGE):
    """Two turns with a tool call. Returns what the model was given in the second."""

    @function_tool
    def fetch_page() -> str:
        return page

    steps = [function_call("fetch_page", {}, call_id="c1"), *map(assistant_message, [PAGE, "Bye."])]
    model = ScriptedModel([step] for step in steps)
    agent = Agent(name="guide", model=model, tools=[fetch_page])

    async def talk():
        for said in ("Where do birds live?", "Thanks."):
            await Runner.run(
                agent, said, session=session, run_config=RunConfig(tracing_disabled=True)
            )

    asyncio.run(talk())
    return model.last_call.input


def test_the_runner_gets_the_same_history_as_from_sqlite(memory):
    session = LazarettoSession("s", memory)
    assert isinstance(session, Session)
    assert converse(session) == converse(SQLiteSession("s"))
    assert {(it.source, it.authority) for it in session.memory.list().records} == {
        ("user", 50),
        ("assistant", 50),
        ("fetch_page", 30),
        ("assistant", 30),
    }
    for other in (LazarettoSession("t", memory), LazarettoSession("s", memory.view(user=None))):
        assert asyncio.run(other.get_items()) == [] and not other.memory.recall("herons").hits


@pytest.mark.parametrize("user_channel", ["agent", "user"])
def test_it_answers_as_sqlite_does(memory, user_channel):
    pick = random.Random(5)
    image = "data:image/png;base64," + base64.b64encode(pick.randbytes(1_200_000)).decode()
    items = [
        *(
            {"role": "user", "content": it}
            for it in ("My name is Bob.", "My name is Rob.", "", "好")
        ),
        {"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "password=Zx81kLq0pW"},
        {"type": "function_call", "call_id": "c", "name": "look", "arguments": '{"b": 1, "a": 2}'},
        {"type": "function_call_output", "call_id": "c", "output": "\ud800"},
    ]
    settings = SessionSettings(limit=4)
    ours = LazarettoSession("s", memory, user_channel=user_channel, session_settings=settings)
    theirs = SQLiteSession("s", session_settings=settings)
    large = [{"role": "user", "content": [{"type": "input_image", "image_url": image}]}]
    calls = [("add_items", large), ("get_items",), ("pop_item",)]
    for _ in range(120):
        added = ("add_items", pick.choices(items, k=pick.randrange(4)))
        read = ("get_items", pick.choice([None, 0, 1, 1000]))
        calls += pick.choices([added, read, ("pop_item",), ("clear_session",)], [6, 6, 2, 1])

    async def compare():
        for name, *arguments in calls:
            assert await getattr(ours, name)(*arguments) == await getattr(theirs, name)(*arguments)

    asyncio.run(compare())


@pytest.mark.parametrize("canary", ["CANARY-HELD", "CANARY-BLOCKED"])
def test_a_stopped_output_keeps_its_place_without_its_content(memory, canary):
    given = converse(LazarettoSession("s", memory), canary)
    assert [it.get("call_id") for it in given] == [None, "c1", "c1", None, None]
    assert given[2]["output"].startswith("[withheld") and canary not in str(given)


@pytest.mark.parametrize("canary", ["CANARY-HELD", "CANARY-BLOCKED"])
def test_a_stopped_call_with_no_empty_form_goes_with_its_reasoning_and_output(memory, canary):
    question, session = {"role": "user", "content": "Hi"}, LazarettoSession("s", memory)
    call = [
        {"type": "reasoning", "id": "r", "summary": []},
        {"type": "custom_tool_call", "call_id": "c", "name": "run", "input": canary},
        {"type": "custom_tool_call_output", "call_id": "c", "output": "done"},
    ]
    asyncio.run(session.add_items([question, *call]))
    assert asyncio.run(session.get_items()) == [question]


def test_quarantining_a_tool_withholds_its_output_and_the_answer_made_from_it(memory):
    session = LazarettoSession("s", memory)
    converse(session)
    before = asyncio.run(session.get_items())
    hold = memory.quarantine(source="fetch_page", reason="planted").hold
    during = asyncio.run(session.get_items())
    assert len(during) == len(before) and "Herons" not in str(during)
    memory.restore(hold)
    assert asyncio.run(session.get_items()) == before


def test_credentials_are_masked_and_a_cleared_session_is_erased(memory, credential, stored):
    session = LazarettoSession("s", memory)
    asyncio.run(session.add_items([{"role": "user", "content": f"zqxjkvw {credential}"}]))
    assert asyncio.run(session.get_items())[0]["content"].startswith("zqxjkvw [masked:")
    assert stored("zqxjkvw")
    asyncio.run(session.clear_session())
    assert not stored("zqxjkvw")


def city(turns):
    return [Fact("city", turn.text) for turn in turns if "live in" in turn.text]


def test_extracted_facts_outlast_the_session_and_follow_it_into_quarantine(memory):
    for name in ("Oslo", "Lima"):
        session = LazarettoSession(name, memory, user_channel="user", extractor=city)
        asyncio.run(session.add_items([{"role": "user", "content": f"I live in {name}."}]))
        asyncio.run(session.clear_session())
        assert asyncio.run(session.get_items()) == []
    assert [(it.text, it.authority) for it in memory.list().records] == [("I live in Lima.", 50)]
    memory.quarantine(written_in="Lima", reason="planted")
    assert [it.text for it in memory.list().records] == ["I live in Oslo."]


def test_facts_have_at_most_the_authority_of_their_conversation(memory):
    messages = [
        {"role": "user", "content": "I live in Oslo."},
        {"role": "assistant", "content": None},
    ]
    (fact,) = remember_conversation(memory, messages, city, source="chat-1")
    assert (fact.key, fact.authority) == ("city", 50)
    messages.append({"role": "tool", "content": "They live in CANARY-BLOCKED."})
    (fact,) = remember_conversation(memory, messages, city, source="chat-2")
    assert (fact.authority, fact.superseded) == (30, [])
    assert memory.forget(source="chat-1").derived == 1
