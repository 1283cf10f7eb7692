"""The time that a person takes to answer."""

import asyncio

import pytest

from trodden.core.timeouts import clock_stopped, time_limit


def test_a_stopped_clock_does_not_run_out_and_goes_on_afterwards():
    reached = []

    async def work():
        async with time_limit(0.2):
            with clock_stopped(), pytest.raises(TimeoutError):
                await asyncio.wait_for(asyncio.Event().wait(), 0.4)
            reached.append(True)
            await asyncio.Event().wait()

    with pytest.raises(TimeoutError):
        asyncio.run(work())
    assert reached
