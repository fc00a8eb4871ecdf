// Sends guesses and asks for hints without leaving the page. The server renders all else.
import { fetchPage, isComplete, takeUpForm } from "./pegboard.js";
import { rememberOwnPool } from "./solitaire-saved.js";

const board = document.querySelector("#board");
let form = takeUpForm();

if (board.dataset.ownPool) rememberOwnPool(board.dataset.ownPool);

function announce(text) {
  document.querySelector("#spoken").textContent = text;
}

function complain(text) {
  Object.assign(board.querySelector("#notice"), { className: "error", textContent: text });
  announce(text);
}

function show(page) {
  const fresh = page.querySelector("#board");
  // The pegs stay, and the attempt's number makes it safe to send them again.
  if (!fresh) return complain(page.querySelector("main p")?.textContent ?? "The server did not answer. Try again.");
  board.replaceChildren(...fresh.childNodes);
  form = takeUpForm();
  const next = board.querySelector("#guess");
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
  const news = board.querySelector("#notice, #result").textContent;
  announce(news || board.querySelector("li:last-child .verdict")?.ariaLabel);
}

board.addEventListener("submit", async (event) => {
  if (event.target !== form) return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  if (event.submitter?.value === "hint") show(await fetchPage(complain, "?do=hint"));
  else if (!isComplete()) complain("Put a peg in every place first.");
  else show(await fetchPage(complain, location.pathname, { method: "POST", body: new URLSearchParams(new FormData(form)) }));
});
