// The projector's keys, and its reveal of a frozen leaderboard. The final rows come from the
// server only for the organiser's token, or once the freeze is over.
import { glideWhenLive, prepareGlide } from "./glide.js";
import { morph, parse } from "./morph.js";
import { standingsAfter } from "./reveal.js";

const ROOM = 30;
const STEPS = { " ": 1, ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };

const projector = document.querySelector(".projector");
const live = projector.querySelector("[data-events]");
const narration = projector.querySelector("#narration");
const dialog = projector.querySelector("dialog");

let frozenRows; // kept, because a thaw takes them off the server
let reveal; // { finalRows, isFinal, steps }, while one is on
let wasRevealed = false; // to its end, so that the thaw need not begin it again
let heldBack; // what the stream has sent meanwhile

const isFrozen = () => Boolean(live.querySelector("[data-frozen]"));
const nameOf = (team) => team.row.querySelector(".name").textContent;

async function ask(address, options) {
  const reply = await fetch(address, options);
  if (reply.status === 403) throw new Error("That is not this contest's token.");
  if (!reply.ok) throw new Error((await reply.json()).message);
  return reply.text();
}

async function fetchRows(headers = {}) {
  const list = parse(await ask(projector.dataset.rows, { headers })).querySelector("ol");
  return { rows: [...list.children], frozen: "frozen" in list.dataset, isFinal: "over" in list.dataset };
}

async function rememberFrozenRows() {
  if (!isFrozen()) return;
  const reply = await fetchRows().catch(() => null);
  if (reply?.frozen) frozenRows = reply.rows;
}

/** Another server process may take a second longer to notice the thaw. */
async function fetchThawedRows() {
  for (let tries = 0; tries < 5; tries++) {
    const reply = await fetchRows();
    if (!reply.frozen) return reply;
    await new Promise((resolve) => setTimeout(resolve, 500));
  }
  throw new Error("The leaderboard is frozen again.");
}

function begin({ rows, isFinal }) {
  if (!rows.length) return leave();
  reveal = { finalRows: rows, isFinal, steps: 0 };
  projector.classList.add("revealing");
  live.querySelector("#nobody")?.replaceWith(Object.assign(document.createElement("ol"), { id: "board" }));
  document.activeElement.blur();
  draw();
}

function draw() {
  const before = frozenRows ?? [];
  const { teams, latest, next } = standingsAfter(reveal.steps, before, reveal.finalRows, ROOM);
  // The screen reaches down to the next team, but never leaves out the one that is being announced.
  const lowest = Math.max(ROOM, teams.indexOf(next) + 1, teams.indexOf(latest) + 1);
  const end = latest ? Math.min(lowest, teams.indexOf(latest) + ROOM) : lowest;
  const rows = teams.slice(end - ROOM, end).map((team) => {
    const row = team.row.cloneNode(true);
    row.querySelector(".peg").textContent = team.pending ? "?" : team.rank;
    const marks = { pending: team.pending, next: team === next, latest: team === latest, winner: reveal.isFinal && !next && team.rank === 1 };
    for (const [mark, applies] of Object.entries(marks)) row.classList.toggle(mark, applies);
    return row.outerHTML;
  });
  const glide = prepareGlide("#board li");
  morph(live.querySelector("#board"), rows.join(""));
  glide();
  reveal.isOver = !next;
  wasRevealed ||= reveal.isFinal && !next;
  narration.textContent = words(teams, latest, next);
}

function words(teams, latest, next) {
  if (!next) {
    const leaders = teams.filter((team) => team.rank === 1).map(nameOf);
    if (!reveal.isFinal) return `Play goes on. In the lead so far: ${leaders.length > 3 ? `${leaders.length} teams` : leaders.join(" and ")}`;
    return leaders.length > 3 ? `${leaders.length} teams share first place` : `First place: ${leaders.join(" and ")}`;
  }
  if (!latest) return "Press Space to reveal the teams from the bottom up";
  return `${nameOf(latest)}: ${reveal.isFinal && latest.isSettled ? "rank" : "for now in place"} ${latest.rank}`;
}

function leave() {
  reveal = null;
  narration.textContent = "";
  projector.classList.remove("revealing");
  if (heldBack) morph(live, heldBack);
  heldBack = null;
}

function askForToken() {
  if (isFrozen() && !reveal) dialog.showModal();
}

function warnOfOpenPlay(isOpen) {
  for (const part of dialog.querySelectorAll("#still-open, #close")) part.hidden = !isOpen;
  dialog.querySelector("#begin").textContent = isOpen ? "Show the standings so far" : "Begin";
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
}

live.addEventListener("live:before", (event) => {
  const awaitsThaw = frozenRows && isFrozen() && !heldBack && !wasRevealed;
  const thaws = awaitsThaw && !parse(event.detail).querySelector("[data-frozen]");
  if (!thaws && !heldBack) return;
  event.preventDefault();
  heldBack = event.detail;
  if (!thaws) return;
  dialog.close();
  fetchThawedRows().then(begin, leave);
});
live.addEventListener("live:after", rememberFrozenRows);

dialog.addEventListener("submit", async (event) => {
  if (event.submitter?.id === "cancel") return;
  event.preventDefault();
  const headers = { Authorization: `Bearer ${dialog.querySelector("#token").value.trim()}` };
  try {
    if (event.submitter?.id === "close") await ask(projector.dataset.close, { method: "POST", headers });
    const reply = await fetchRows(headers);
    if (!reply.isFinal && dialog.querySelector("#still-open").hidden) return warnOfOpenPlay(true);
    await rememberFrozenRows();
    dialog.close();
    heldBack ??= live.innerHTML;
    begin(reply);
  } catch (error) {
    dialog.querySelector(".error").textContent = error.message;
  }
});
dialog.addEventListener("close", () => {
  dialog.querySelector("form").reset();
  dialog.querySelector(".error").textContent = "";
  warnOfOpenPlay(false);
});

document.addEventListener("keydown", (event) => {
  if (dialog.open || event.ctrlKey || event.metaKey || event.altKey) return;
  const by = STEPS[event.key];
  if (reveal && by) {
    if (by < 0 || !reveal.isOver) reveal.steps = Math.max(0, reveal.steps + by);
    draw();
  } else if (reveal && event.key === "Escape") leave();
  else if (event.key.toLowerCase() === "r") askForToken();
  else if (event.key.toLowerCase() === "f") toggleFullScreen();
  else return;
  event.preventDefault();
});

projector.querySelector("#reveal").addEventListener("click", askForToken);
projector.querySelector("#fullscreen").addEventListener("click", toggleFullScreen);
projector.querySelector("#controls").hidden = false;
glideWhenLive("#board li");
rememberFrozenRows();
