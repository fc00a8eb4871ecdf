// Asks for the organiser's token before a reveal, and offers to stop whatever is still in play.
const contest = document.querySelector(".projector").dataset.contest;
const dialog = document.querySelector(".projector dialog");
const [warning, begin, stop, error] = ["#still-open", "#begin", "#close", ".error"].map((part) => dialog.querySelector(part));

export async function ask(route, options) {
  const reply = await fetch(contest + route, options);
  if (reply.status === 403) throw new Error("That is not this contest's token.");
  if (!reply.ok) throw new Error((await reply.json()).message);
  return reply.text();
}

function offerFor({ state, yet_to_finish: teams }) {
  if (!state) {
    const words = "Teams can still play, so the result may yet change. Closing stops every team, those with more time too.";
    return { words, label: "Close the contest, and begin", method: "POST", route: "/close" };
  }
  if (state === "planned") {
    const words = "Teams can still play, and a final decides. Closing begins it. Reveal the result once it is over.";
    return { words, label: "Close the contest, and play the final", method: "POST", route: "/close", beginsFinal: true };
  }
  const words = teams.length
    ? `The final is not over. If you end it, these teams stand on their last entry, with four standard errors added: ${teams.join(", ")}.`
    : "Every team has played the final, but its time is not over.";
  return { words, label: "End the final, and begin", method: "DELETE", route: "/final" };
}

function show(offer) {
  warning.hidden = stop.hidden = !offer;
  warning.textContent = offer?.words;
  stop.textContent = offer?.label;
  begin.textContent = offer ? "Show the standings so far" : "Begin";
}

/** Resolves to what `fetchRows` gives for the token, or to nothing if there is to be no reveal. */
export function askForToken(fetchRows) {
  let offer;
  let rows;
  dialog.onsubmit = async (event) => {
    if (event.submitter?.id === "cancel") return;
    event.preventDefault();
    const headers = { Authorization: `Bearer ${dialog.querySelector("#token").value.trim()}` };
    try {
      const stops = event.submitter === stop;
      if (stops) await ask(offer.route, { method: offer.method, headers });
      if (stops && offer.beginsFinal) return dialog.close();
      const reply = await fetchRows(headers);
      if (!reply.isFinal && !offer) return show((offer = offerFor(JSON.parse(await ask("/final", { headers })))));
      rows = reply;
      dialog.close();
    } catch (fault) {
      error.textContent = fault.message;
    }
  };
  error.textContent = "";
  show(null);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.querySelector("form").reset();
      resolve(rows);
    };
  });
}
