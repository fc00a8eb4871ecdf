// Makes the source fields bearable to type in, and keeps a draft until it is handed in.
const form = document.querySelector("#hand-in");
const editors = [...(form?.querySelectorAll("textarea.source") ?? [])];
const keyOf = (editor) => `draft ${form.getAttribute("action")} ${editor.name}`;

// Unlike setting the value, this can be undone.
const type = (text) => document.execCommand("insertText", false, text);

function indentation({ value, selectionStart }) {
  return value.slice(0, selectionStart).split("\n").at(-1).match(/^[ \t]*/)[0];
}

for (const editor of editors) {
  const draft = localStorage.getItem(keyOf(editor));
  const note = editor.parentElement.querySelector(".draft");
  if (draft !== null && draft !== editor.value) {
    editor.value = draft;
    note.hidden = false;
    if (!form.querySelector("[role=alert]")) editor.closest("details").open = true;
  }
  editor.addEventListener("input", () => localStorage.setItem(keyOf(editor), editor.value));
  note.querySelector("button").addEventListener("click", () => {
    localStorage.removeItem(keyOf(editor));
    editor.value = editor.defaultValue;
    note.hidden = true;
  });

  let lastKey;
  editor.addEventListener("keydown", (event) => {
    const isPlain = !(event.shiftKey || event.ctrlKey || event.altKey || event.metaKey || event.isComposing);
    const hasSelection = editor.selectionStart !== editor.selectionEnd;
    // Whoever is only tabbing through the page has pressed no key in here.
    const indents = event.key === "Tab" && lastKey && lastKey !== "Escape" && !hasSelection;
    lastKey = event.key;
    if (!isPlain || !(indents || event.key === "Enter")) return;
    if (type(indents ? "    " : `\n${indentation(editor)}`)) event.preventDefault();
  });
  editor.addEventListener("pointerdown", () => (lastKey = "click"));
  editor.addEventListener("blur", () => (lastKey = undefined));
}

// A draft goes once a bot's page shows it, and so not with a refusal or a lost connection.
if (document.querySelector("#bot")) {
  for (const editor of editors) {
    if (localStorage.getItem(keyOf(editor)) === editor.defaultValue) localStorage.removeItem(keyOf(editor));
  }
}

form?.addEventListener("submit", ({ submitter }) => {
  if (submitter?.name === "forget") editors.forEach((editor) => localStorage.removeItem(keyOf(editor)));
});

// Said before the upload, which could take long and would then be refused.
form?.querySelector("[type=file]").addEventListener("change", ({ target }) => {
  const most = target.dataset.mostKib;
  const isTooLarge = target.files[0]?.size > most * 1024;
  if (isTooLarge) target.value = "";
  const hint = target.parentElement.querySelector(".hint");
  hint.classList.toggle("error", isTooLarge);
  hint.role = "alert";
  hint.textContent = isTooLarge ? `That file is too large: a source may have at most ${most} KiB. In a zip, leave out .git and whatever was built.` : "";
});
