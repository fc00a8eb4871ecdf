// The projector's keys, and its reveal of a frozen leaderboard. The final rows come from the
// server only for the organiser's token, or once the freeze is over.
import { glideWhenLive, prepareGlide } from "./glide.js";
import { morph, parse } from "./morph.js";
import { rowOf, standingsAfter } from "./reveal.js";
import { ask, askForToken } from "./reveal-dialog.js";

const ROOM = 30;
const STEPS = { " ": 1, ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };

const projector = document.querySelector(".projector");
const live = projector.querySelector("[data-events]");
const narration = projector.querySelector("#narration");
const dialog = projector.querySelector("dialog");

let frozenRows; // kept, because a thaw takes them off the server
let reveal; // { finalRows, isFinal, steps }, while one is on
let wasRevealed = false; // to its end, so that the thaw need not begin it again
let heldBack; // while a reveal is on or about to begin: what the stream has last sent

const headOf = (page) => page.querySelector("#projector-head");
const isFrozen = (page = live) => "frozen" in headOf(page).dataset;
const isOver = (page = live) => "over" in headOf(page).dataset;
const nameOf = (team) => team.row.querySelector(".name").textContent;

async function fetchRows(headers = {}) {
  const list = parse(await ask("/projector/rows", { headers })).querySelector("ol");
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
  heldBack ??= live.innerHTML;
  reveal = { finalRows: rows, isFinal, steps: 0 };
  projector.classList.add("revealing");
  live.querySelector("#nobody")?.replaceWith(Object.assign(document.createElement("ol"), { id: "board" }));
  document.activeElement.blur();
  draw();
}

function draw() {
  const { teams, latest, next } = standingsAfter(reveal.steps, frozenRows ?? [], reveal.finalRows, ROOM);
  // The screen reaches down to the next team, but never leaves out the one that is being announced.
  const lowest = Math.max(ROOM, teams.indexOf(next) + 1, teams.indexOf(latest) + 1);
  const end = latest ? Math.min(lowest, teams.indexOf(latest) + ROOM) : lowest;
  const rows = teams.slice(end - ROOM, end).map((team) => {
    const row = rowOf(team);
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
  rememberFrozenRows();
}

async function revealWithToken() {
  if (!isFrozen() || reveal) return;
  const reply = await askForToken(fetchRows);
  if (!reply) return;
  await rememberFrozenRows();
  begin(reply);
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
}

// Only the board waits for a reveal. One that the news has overtaken ends.
live.addEventListener("live:before", (event) => {
  const news = parse(event.detail);
  const [thaws, reopens] = [isFrozen() && !isFrozen(news), isOver() && !isOver(news)];
  if (!isOver(news) && (reopens || !reveal)) wasRevealed = false;
  const isCeremony = thaws && isOver(news) && frozenRows && !wasRevealed && !reveal?.isFinal;
  if (heldBack && !isCeremony && (reopens || (thaws && !reveal?.isFinal))) leave();
  if (!isCeremony && !heldBack) return;
  event.preventDefault();
  heldBack = event.detail;
  headOf(live).replaceWith(headOf(news));
  if (!isCeremony) return;
  dialog.close();
  fetchThawedRows().then(begin, leave);
});
live.addEventListener("live:after", rememberFrozenRows);

document.addEventListener("keydown", (event) => {
  if (dialog.open || event.ctrlKey || event.metaKey || event.altKey) return;
  const by = STEPS[event.key];
  if (reveal && by) {
    if (by < 0 || !reveal.isOver) reveal.steps = Math.max(0, reveal.steps + by);
    draw();
  } else if (reveal && event.key === "Escape") leave();
  else if (event.key.toLowerCase() === "r") revealWithToken();
  else if (event.key.toLowerCase() === "f") toggleFullScreen();
  else return;
  event.preventDefault();
});

projector.querySelector("#reveal").addEventListener("click", revealWithToken);
projector.querySelector("#fullscreen").addEventListener("click", toggleFullScreen);
projector.querySelector("#controls").hidden = false;
glideWhenLive("#board li");
rememberFrozenRows();
