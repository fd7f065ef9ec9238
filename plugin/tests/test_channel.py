"""The messages between a turn and Studio."""

import asyncio
import json

import pytest
from hermes_studio_plugin.channel import MAX_BATCH_BYTES, Channel, Json, NoAnswer


async def numbers_after(channel: Channel, stored: int, wait_seconds: float = 0) -> list[int]:
    return [message["number"] for message in json.loads(await channel.fetch(stored, wait_seconds))]


def ask(channel: Channel, *, is_interrupted: bool = False) -> asyncio.Task[Json]:
    return asyncio.create_task(asyncio.to_thread(channel.ask, "tool_call", {}, lambda: is_interrupted))


def test_a_report_is_kept_until_it_is_stored() -> None:
    async def scenario() -> None:
        channel = Channel(5)
        channel.report("text", "one")
        channel.report("text", "two")
        assert await numbers_after(channel, 0) == await numbers_after(channel, 0) == [1, 2]
        assert json.loads(await channel.fetch(1, 0)) == [{"number": 2, "message": {"text": "two"}}]
        assert await numbers_after(channel, 0) == [2]

    asyncio.run(scenario())


def test_large_reports_come_in_several_batches() -> None:
    async def scenario() -> None:
        channel = Channel(5)
        for _ in range(2):
            channel.report("text", "x" * MAX_BATCH_BYTES)
        assert (await numbers_after(channel, 0), await numbers_after(channel, 1)) == ([1], [2])

    asyncio.run(scenario())


def test_a_question_is_kept_until_it_is_answered() -> None:
    async def scenario() -> None:
        channel = Channel(5)
        asking = ask(channel)
        assert await numbers_after(channel, 0, 5) == [1]
        assert await numbers_after(channel, 1) == []
        # A Studio that has restarted begins again at 0.
        assert await numbers_after(channel, 0) == [1]
        channel.answer(1, {"do": "first"})
        channel.answer(1, {"do": "second"})
        assert await asking == {"do": "first"}
        assert await numbers_after(channel, 0) == []

    asyncio.run(scenario())


def test_a_question_waits_only_for_as_long_as_studio_listens() -> None:
    async def scenario() -> None:
        channel = Channel(0.5)
        asking = ask(channel)
        for _ in range(20):
            await channel.fetch(1, 0.05)
        assert not asking.done()
        with pytest.raises(NoAnswer, match="cannot be reached"):
            await asking
        assert await numbers_after(channel, 0) == []

    asyncio.run(scenario())


def test_an_interruption_ends_the_wait() -> None:
    async def scenario() -> None:
        with pytest.raises(NoAnswer, match="interrupted"):
            await ask(Channel(5), is_interrupted=True)

    asyncio.run(scenario())
