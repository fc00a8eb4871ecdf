// Keeps the banner of waiting duels up to date, on every page of a browser that is signed in.
// The server takes a duel for seen once it has sent it here, so a hidden tab does not ask.
import { morph } from "./morph.js";

const POLL_MS = 3_000;
const PATIENCE_MS = 10_000;

const banner = document.querySelector("#banner");
const hint = `signed in at ${banner?.dataset.source}`; // no script can read the cookie itself
let timer;

const pathsOf = (selector) => [...document.querySelectorAll(selector)].map(({ dataset }) => dataset.begun);
const known = pathsOf("[data-begun]:not([data-unseen])");

/** In the lobby and under a result, a player has nothing to do but wait for a new duel. */
function goToNewDuel() {
  const path = pathsOf("[data-begun]").find((each) => !known.includes(each));
  if (path) known.push(path);
  if (path && document.querySelector("[data-between-duels]")) location.assign(path);
}

/** The banner pushes the page down, and must not move the pegs from under a finger. */
function show(html) {
  const keypadTop = () => document.querySelector(".keypad")?.getBoundingClientRect().top ?? 0;
  const before = keypadTop();
  morph(banner, html);
  if (keypadTop() !== before) scrollBy({ top: keypadTop() - before, behavior: "instant" });
}

async function refresh() {
  if (document.hidden || !localStorage.getItem(hint)) return;
  const address = `${banner.dataset.source}?${new URLSearchParams({ at: location.pathname })}`;
  const reply = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (reply.status === 401) localStorage.removeItem(hint);
  else if (!reply.ok) return; // a busy server: the duel still waits
  show(reply.ok ? await reply.text() : "");
  goToNewDuel();
}

async function keepRefreshing() {
  await refresh().catch(() => {});
  clearTimeout(timer);
  timer = setTimeout(keepRefreshing, POLL_MS);
}

if (banner) {
  document.addEventListener("visibilitychange", keepRefreshing);
  if ("signedIn" in banner.dataset) {
    goToNewDuel();
    localStorage.setItem(hint, "yes");
    document.addEventListener("live:after", keepRefreshing); // the lobby hears of a match sooner
    timer = setTimeout(keepRefreshing, POLL_MS);
  } else {
    keepRefreshing();
  }
}
