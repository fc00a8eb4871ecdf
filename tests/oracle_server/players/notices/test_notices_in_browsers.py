import asyncio
import json

import pytest
from playwright.async_api import expect

from tests.support.browser import PHONE, assert_fits_and_is_accessible, press
from tests.support.duels import register

CHALLENGED = ("You are challenged to Mastermind", "Bees challenges you to a duel.")

# Chromium can subscribe only with Google's service, so the page is handed one on loopback.
SUBSCRIBE_ON_LOOPBACK = """
    const made = { toJSON: () => (%s), unsubscribe: () => delete localStorage.serverKey };
    PushManager.prototype.getSubscription = async () => (localStorage.serverKey ? made : null);
    PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
      if (localStorage.serviceIsDown) throw new Error("no push service");
      localStorage.serverKey = applicationServerKey;
      return made;
    };
"""


@pytest.fixture
async def api(serve, push_service):
    return await serve(push_allow=f"127.0.0.1:{push_service.port}")


async def hand_to_the_worker(page, origin, text):
    """The last step of a push, which a browser takes once it has decrypted the message."""
    devtools, found = await page.context.new_cdp_session(page), asyncio.Queue()
    devtools.on("ServiceWorker.workerRegistrationUpdated", found.put_nowait)
    await devtools.send("ServiceWorker.enable")
    while not (registrations := (await found.get())["registrations"]):
        pass
    await devtools.send("ServiceWorker.stopAllWorkers")
    push = {"origin": origin, "registrationId": registrations[0]["registrationId"], "data": text}
    await devtools.send("ServiceWorker.deliverPushMessage", push)


async def watch_notifications(page):
    """A queue of those that the browser displays. Polling `getNotifications` would lose some."""
    devtools, shown = await page.context.new_cdp_session(page), asyncio.Queue()

    def note(message):
        event = message["backgroundServiceEvent"]
        if event["eventName"] == "Notification displayed":
            details = {each["key"]: each["value"] for each in event["eventMetadata"]}
            shown.put_nowait((details["Title"], details["Body"], event["instanceId"]))

    devtools.on("BackgroundService.backgroundServiceEventReceived", note)
    service = {"service": "notifications"}
    await devtools.send("BackgroundService.setRecording", {"shouldRecord": True, **service})
    await devtools.send("BackgroundService.startObserving", service)
    return shown


@pytest.fixture
async def pushed_to(arrive, push_service):
    """The notices' page of Ants, who has turned pushes on, and the device that gets them."""
    page = await arrive("Ants", permissions=["notifications"], **PHONE)
    phone = push_service.new_device()
    subscription = {"endpoint": phone.fields["endpoint"], "keys": phone.keys}
    await page.add_init_script(SUBSCRIBE_ON_LOOPBACK % json.dumps(subscription))
    await page.get_by_role("link", name="Notices").click()
    await page.wait_for_load_state()
    await page.get_by_role("button", name="Turn on").dblclick()
    await expect(page.locator("#browser")).to_contain_text("even while no page is open")
    await page.wait_for_load_state()
    return page, phone


async def test_saving_keeps_a_working_subscription_and_a_lost_one_is_not_called_on(api, pushed_to):
    page, phone = pushed_to
    await page.evaluate("localStorage.serviceIsDown = 'yes'")

    await page.get_by_label("a duel begins").uncheck()
    async with page.expect_event("load"):
        await press(page, "Save")

    stored = await api.database.fetchrow("SELECT address, occasions FROM subscriptions")
    assert tuple(stored) == (phone.fields["endpoint"], ["challenge", "turn"])
    assert await page.evaluate("localStorage.serverKey")

    await page.evaluate("delete localStorage.serverKey")
    await press(page, "Save")
    await expect(page.get_by_text("push service refused")).to_be_visible()
    await expect(page.locator("#browser .badge")).to_have_text("not working")
    await page.reload()
    await expect(page.locator("#browser .badge")).to_have_text("not working")


async def test_a_pushed_notice_is_shown_with_the_page_closed(api, pushed_to):
    (page, phone), bees = pushed_to, await register(api, "Bees")
    await assert_fits_and_is_accessible(page)
    server_key = await page.evaluate("localStorage.serverKey")
    blank = await page.context.new_page()
    shown = await watch_notifications(blank)
    await page.close()

    await bees.challenge("Ants")
    notice = await phone.next()
    await hand_to_the_worker(blank, api.url, notice.text)

    assert notice.sender == server_key
    assert await shown.get() == (*CHALLENGED, f"{api.url}/lobby")


async def test_a_browser_without_a_push_service_says_so_and_collects_its_notices(api, arrive):
    page = await arrive("Ants", permissions=["notifications"])  # a private window has no service
    bees = await register(api, "Bees")
    await page.get_by_role("link", name="Notices").click()
    await page.wait_for_load_state()
    await press(page, "Turn on")
    await expect(page.get_by_text("push service refused")).to_be_visible()
    await press(page, "Turn on")
    await expect(page.locator("#browser")).to_contain_text("only while one of the duel pages")
    shown = await watch_notifications(page)

    await bees.challenge("Ants")

    link = page.get_by_role("link", name="Bees challenges you to a duel.")
    await expect(link).to_be_visible()
    assert await shown.get() == (*CHALLENGED, f"{api.url}/lobby")
    await link.click()
    await press(page, "Accept")
    await expect(page.locator("#standing")).to_contain_text("make a code")


async def test_a_browser_that_denies_permission_is_told_what_to_do(arrive):
    page = await arrive("Ants", permissions=[])

    await page.get_by_role("link", name="Notices").click()
    await page.wait_for_load_state()

    await expect(page.get_by_text("That needs your permission")).to_be_visible()
    await press(page, "Turn on")
    await expect(page.locator("#browser .badge")).to_have_text("on")
