"""Headless Chromium."""

import os

import pytest
from axe_playwright_python.async_playwright import Axe
from axe_playwright_python.base import AxeResults
from playwright.async_api import async_playwright, expect

from tests.support.programs import program

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "color_scheme": "dark"}

expect.set_options(timeout=60_000)

# This list replaces Playwright's own.
_UNWANTED_FEATURES = [
    # These reach for the network.
    *("AimEnabled", "HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades", "MediaRouter"),
    *("NetworkTimeServiceQuerying", "OptimizationHints", "PreconnectToSearch"),
    # These upset automation.
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "PaintHolding"),
    # These double the cost of a window, for parts of it that nobody sees.
    *("InitialWebUI", "PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"),
    *("WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "WebUIOmniboxPopup", "WebUIReloadButton"),
    # This adds a quarter to the cost of following a link.
    "RenderDocument",
]
_OFFLINE = [
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
_FEWER_PROCESSES = ["--in-process-gpu", "--enable-features=NetworkServiceInProcess2"]


@pytest.fixture(scope="session")
async def chromium():
    path = program(os.environ.get("CHROMIUM", "chromium"))
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=path, args=_OFFLINE + _FEWER_PROCESSES
        )
        yield browser
        await browser.close()


@pytest.fixture
async def open_window(chromium):
    """Opens a page with its own cookies. A script error or a blocked resource fails the test."""
    faults = []

    def note_policy_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    async def open_one(**options):
        page = await (await chromium.new_context(**options)).new_page()
        page.on("pageerror", faults.append)
        page.on("console", note_policy_breach)
        return page

    yield open_one
    for context in chromium.contexts:
        await context.close()
    assert not faults


async def assert_accessible(page):
    # Axe's own `run` also sends back every rule that passed, which takes most of its time.
    await page.evaluate(Axe().axe_script)
    found = await page.evaluate(
        "axe.run({resultTypes: ['violations']}).then(({violations}) => ({violations}))"
    )
    assert not found["violations"], AxeResults(found).generate_report()


async def assert_fits_and_is_accessible(page):
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    await assert_accessible(page)


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).click()
