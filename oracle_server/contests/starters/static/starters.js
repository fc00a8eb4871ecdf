import { morph } from "./morph.js";

// Writes the team's name, and its join code or token, into the commands.
const QUOTED = {
  posix: (text) => `'${text.replaceAll("'", "'\\''")}'`,
  powershell: (text) => `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`,
};

function asArgument(value, { flag, shell, named }) {
  const quoted = (text) => (/^\w[\w.-]*$/.test(text) ? text : QUOTED[shell](text));
  if (value.startsWith("-")) return quoted(`${flag}=${value}`); // or it would be read as a flag
  return named === undefined ? quoted(value) : `${flag} ${quoted(value)}`;
}

const fields = document.querySelector("#starter-fields");
if (fields) {
  fields.hidden = false;
  fields.addEventListener("input", ({ target }) => {
    for (const place of document.querySelectorAll(`[data-filled-from="${target.id}"]`)) {
      place.textContent = asArgument(target.value.replace(/\s+/g, " ").trim() || target.placeholder, place.dataset);
    }
  });
}

// The card follows the contest's start and end, and goes once the contest is revealed.
document.addEventListener("live:after", () => {
  const now = document.querySelector("#entry-status-now");
  const shown = document.querySelector("#entry-status");
  if (now && shown) morph(shown, now.innerHTML);
  else document.querySelector("#enter")?.remove();
});
