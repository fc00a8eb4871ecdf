// Moves that do not reload the page, and the opponent's moves as they are made.
import { morph, parse } from "./morph.js";
import { fetchPage, isComplete, takeUpForm } from "./pegboard.js";

const table = document.querySelector("#table");
const spoken = document.querySelector("#spoken");
let form;

const progressOf = (root) => Number(root.querySelector("[data-progress]").dataset.progress);

function turnToForm() {
  form = takeUpForm();
  form?.focus({ preventScroll: true });
  form?.scrollIntoView({ block: "nearest" });
}

// The stream and the answer to a move race each other, and an old table would wipe the draft.
function showIfNewer(source) {
  // After the result there is no draft, and only the offers of a rematch change.
  if (table.querySelector("#result") && source.querySelector("#result")) return morph(table, source.innerHTML);
  if (progressOf(source) <= progressOf(table)) return;
  morph(table, source.innerHTML);
  turnToForm();
  table.querySelector("#result")?.scrollIntoView({ block: "nearest" });
  const verdict = table.querySelector(".round").querySelector("li:last-child .verdict");
  spoken.textContent = `${verdict?.ariaLabel ?? ""} ${table.querySelector("[data-spoken]").textContent}`;
}

table.addEventListener("live:before", (event) => {
  event.preventDefault();
  showIfNewer(parse(event.detail).body);
});

table.addEventListener("submit", async (event) => {
  if (event.target !== form) return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  const error = form.querySelector(".error");
  if (!isComplete() && event.submitter?.name !== "random") {
    error.textContent = "Put a peg in every place first.";
    return;
  }
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const page = await fetchPage((text) => (error.textContent = text), form.action, { method: "POST", body });
  const answer = page.querySelector("#table");
  if (page.querySelector(".entrance")) return location.reload(); // signed out in the meantime
  error.textContent = page.querySelector("#problem, main p")?.textContent ?? "The server did not answer. Try again.";
  if (answer) showIfNewer(answer);
});

turnToForm();
