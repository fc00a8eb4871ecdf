// The order of a reveal. Rows are the <li>s of projector_rows.html.

function compare(one, other) {
  const [mine, theirs] = [one, other].map((row) => row.dataset.order.split(" ").map(Number));
  return mine.map((figure, index) => figure - theirs[index]).find(Boolean) ?? 0;
}

/** A team that entered after the freeze starts with nothing. */
function blank(finalRow) {
  const row = finalRow.cloneNode(true);
  row.dataset.order = "0 1e9 0";
  for (const hidden of row.querySelectorAll(".news, small, progress")) hidden.remove();
  for (const figure of row.querySelectorAll(".figure")) figure.textContent = "–";
  return row;
}

/**
 * The standings after so many steps. Each step gives the lowest pending team its final score.
 * Teams that are on the screen neither before nor after take no step.
 */
export function standingsAfter(steps, frozenRows, finalRows, room) {
  const frozen = new Map(frozenRows.map((row) => [row.id, row]));
  const onScreen = new Set([...frozenRows.slice(0, room), ...finalRows.slice(0, room)].map((row) => row.id));
  const teams = finalRows.map((final) => {
    const pending = onScreen.has(final.id);
    const frozenRank = frozen.get(final.id)?.querySelector(".peg").textContent;
    return { final, pending, frozenRank, row: pending ? (frozen.get(final.id) ?? blank(final)) : final };
  });
  // Level teams go by their ids: their final order must not show before its time.
  const sort = () => teams.sort((a, b) => compare(a.row, b.row) || a.row.id.localeCompare(b.row.id, "en", { numeric: true }));
  const lowestPending = () => teams.findLast((team) => team.pending);

  let latest;
  sort();
  for (let step = 0; step < steps && lowestPending(); step++) {
    latest = Object.assign(lowestPending(), { pending: false });
    latest.row = latest.final;
    sort();
  }
  const next = lowestPending();
  const firstPastHidden = teams.indexOf(next) + 1;
  teams.forEach((team, index) => {
    const above = teams[index - 1];
    team.rank = above && !compare(above.row, team.row) ? above.rank : index + 1;
    // A team that is still hidden may pass this one, or drop behind it.
    team.isSettled = index >= firstPastHidden && String(team.rank) === team.final.querySelector(".peg").textContent;
  });
  return { teams, latest, next };
}

/** A team's row as it is now shown. It has moved from its frozen rank to its place on the screen. */
export function rowOf(team) {
  const row = team.row.cloneNode(true);
  row.querySelector(".peg").textContent = team.pending ? "?" : team.rank;
  const places = team.frozenRank - team.rank;
  if (places && !team.pending) {
    const move = { className: `move move-${places > 0 ? "up" : "down"}`, textContent: `${places > 0 ? "▲" : "▼"}${Math.abs(places)}` };
    row.querySelector(".news").prepend(Object.assign(document.createElement("span"), move), " ");
  }
  return row;
}
