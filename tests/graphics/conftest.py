"""A screen that keeps the pages that are drawn on it."""

import pytest

from rlite.graphics.devices import Devices, Output


class Screen(Output):
    def __init__(self):
        self.ended, self.changes = [], 0

    def page_changed(self, page):
        self.changes += 1

    def page_ended(self, page):
        self.ended.append(page)


@pytest.fixture
def devices(r):
    devices = r.session.machine.state(Devices)
    devices.screen = Screen()
    return devices


@pytest.fixture
def draw(r, devices):
    def page_of(code):
        r(code)
        return devices.current.canvas.page

    return page_of
