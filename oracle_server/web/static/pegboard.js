// Sets pegs by touch, mouse and keyboard in a form of pegboard.html. The form may be replaced at any
// time. A button with data-aid="erase" or "repeat" does that; sending the form is left to the page.
import { Draft } from "./draft.js";
import { parse } from "./morph.js";

const SLOW_MS = 2_000;
const PATIENCE_MS = 20_000;

let form;
let draft;
let hasJustSent = false;

/** Takes up the form that is now on the page, if there is one, and returns it. */
export function takeUpForm() {
  form = document.querySelector("form[data-draft]");
  draft = form && new Draft(form);
  return form;
}

export const isComplete = () => draft.isComplete;

const isReady = () => form && form.ariaBusy !== "true";

function repeat() {
  const pegs = form.closest(".pegboard").querySelector(".guesses").querySelectorAll(":scope > :last-child .peg");
  if (pegs.length) draft.fill([...pegs].map((peg) => peg.textContent).join(""));
}

const aids = { erase: () => draft.erase(), repeat };

const shortcuts = {
  Enter: () => form.requestSubmit(),
  Backspace: aids.erase,
  Delete: aids.erase,
  ArrowLeft: () => draft.step(-1),
  ArrowRight: () => draft.step(1),
  ArrowUp: repeat,
};

// A guess moves the page, so the second click of a double click would land on something else.
function dropSecondClick(event) {
  if (event.detail < 2) hasJustSent = false;
  if (!hasJustSent) return;
  event.preventDefault();
  event.stopPropagation();
}

document.addEventListener("click", dropSecondClick, { capture: true });
document.addEventListener("submit", () => (hasJustSent = true));

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-draft] :is(.keypad button, .places button, [data-aid])");
  if (!button) return;
  event.preventDefault();
  if (!isReady()) return;
  // After a click, Enter should send the form rather than press the same button again.
  if (event.detail) form.focus({ preventScroll: true });
  if (button.dataset.aid) aids[button.dataset.aid]();
  else if (button.closest(".keypad")) draft.put(button.value);
  else draft.choose(button);
});

document.addEventListener("keydown", (event) => {
  const isCommand = event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"));
  const pressesControl = event.key === "Enter" && event.target.matches("a, button, summary");
  if (!isReady() || isCommand || pressesControl || event.target.matches("input")) return;
  const character = draft.characterFor(event.key);
  if (!character && !shortcuts[event.key]) return;
  event.preventDefault();
  form.focus({ preventScroll: true });
  if (character) draft.put(character);
  else shortcuts[event.key]();
});

/** The page that the server answers with, empty if there was no answer. `say` tells of a delay. */
export async function fetchPage(say, address, options) {
  const sender = form;
  const asking = new AbortController();
  const timers = [setTimeout(say, SLOW_MS, "Waiting for the server…"), setTimeout(() => asking.abort(), PATIENCE_MS)];
  sender.ariaBusy = "true";
  const html = await fetch(address, { headers: { Accept: "text/html" }, signal: asking.signal, ...options })
    .then((reply) => reply.text())
    .catch(() => "");
  timers.forEach(clearTimeout);
  sender.ariaBusy = "false";
  return parse(html);
}
