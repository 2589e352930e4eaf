"""Read and wait for what a Textual app shows."""

import time


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(pilot, condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, screen_text(pilot.app)
        await pilot.pause(0.02)


async def shows(pilot, *texts):
    await until(pilot, lambda: all(text in screen_text(pilot.app) for text in texts))
