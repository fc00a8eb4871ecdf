// The editors of the form that hands a bot in. Whatever is typed stays a draft until the server has
// it. A draft is put back by itself only over the source from which it began, and only while that is
// the team's last. Any other is listed, so that it neither hides a bot nor is lost.
import { CodeField } from "./code-field.js";
import { Drafts } from "./drafts.js";

const form = document.querySelector("#hand-in");
const drafts = new Drafts(document.querySelector("[data-drafts]")?.dataset.drafts);
const pageBase = form?.elements.began_with.value;

class Editor {
  /** Of the draft that it holds. */
  key;
  base = pageBase;

  constructor(area) {
    this.area = area;
    this.field = new CodeField(area);
    this.panel = area.closest("details");
    area.addEventListener("input", () => this.#save());
    this.panel.querySelector(".draft button").addEventListener("click", () => {
      drafts.discard(this.key);
      this.hold({ base: pageBase, text: area.defaultValue });
    });
    this.panel.querySelector(".indenting").hidden = false;
    for (const button of this.panel.querySelectorAll(".indenting button")) {
      button.addEventListener("click", () => this.field.shift(button.value === "out"));
    }
  }

  hold({ key, base, text }) {
    [this.key, this.base] = [key, base];
    this.field.fill(text);
    listDrafts();
  }

  resume() {
    const { name, value, defaultValue, dataset } = this.area;
    const own = () => drafts.all().filter((draft) => draft.field === name);
    if ("saved" in dataset) own().forEach(({ key, text }) => text === defaultValue && drafts.discard(key));
    const isSame = (draft) => draft.text === value;
    const goesOn = (draft) => "resumes" in form.dataset && draft.base === pageBase;
    const draft = own().find(isSame) ?? own().find(goesOn);
    if (!draft) return;
    if (!isSame(draft)) this.panel.open = true;
    this.hold(draft);
  }

  #save() {
    const { name, value } = this.area;
    const warning = this.panel.querySelector(".unsaved");
    try {
      this.key = drafts.save({ field: name, base: this.base, text: value }, this.key);
      warning.hidden = true;
    } catch {
      warning.hidden = false;
    }
    listDrafts();
  }
}

const editors = [...(form?.querySelectorAll("textarea.source") ?? [])].map((area) => new Editor(area));
const editorOf = (field) => editors.find(({ area }) => area.name === field);

function listDrafts() {
  for (const { key, area, panel } of editors) panel.querySelector(".draft").hidden = !key || area.value === area.defaultValue;
  const others = drafts.all().filter(({ field, text }) => editorOf(field) && editorOf(field).area.value !== text);
  const list = form.querySelector("#drafts");
  list.hidden = !others.length;
  list.querySelector("ul").replaceChildren(...others.map((draft) => itemFor(draft, list.querySelector("template"))));
}

function itemFor(draft, template) {
  const editor = editorOf(draft.field);
  const item = template.content.firstElementChild.cloneNode(true);
  const when = draft.at ? `, ${new Date(draft.at).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" })}` : "";
  item.querySelector("span").textContent = editor.panel.querySelector("summary").textContent + when;
  const [open, discard] = item.querySelectorAll("button");
  open.addEventListener("click", () => {
    editor.hold(draft);
    editor.panel.open = true;
    editor.area.focus();
  });
  discard.addEventListener("click", () => {
    drafts.discard(draft.key);
    listDrafts();
  });
  return item;
}

/** The log's links lead into the editor, if that has the source which they are about. */
function followErrors() {
  const editor = editors.find(({ area }) => "saved" in area.dataset);
  if (!editor) return;
  let hasPointed = false;
  const pointAtFirst = () => {
    const link = document.querySelector("[data-outcome=build_failed] #log [data-line]");
    if (!link || hasPointed || editor.area.value !== editor.area.defaultValue) return;
    hasPointed = true;
    editor.field.pointAt(Number(link.dataset.line));
  };
  pointAtFirst();
  document.addEventListener("live:after", pointAtFirst);
  document.addEventListener("click", (event) => {
    const line = event.target.closest("[data-line]")?.dataset.line;
    if (!line) return;
    event.preventDefault();
    editor.field.pointAt(Number(line));
    editor.area.focus({ preventScroll: true });
    editor.area.scrollIntoView({ block: "center" });
  });
}

function tellOfNewerBot() {
  const newest = document.querySelector("#newest");
  if (!(Number(newest?.dataset.stamp) > Number(pageBase))) return;
  const notice = form.querySelector("#newer");
  Object.assign(notice.querySelector("a"), { href: newest.href, textContent: newest.textContent });
  notice.hidden = false;
}

// Said before the upload, which could take long and would then be refused.
function checkSize({ target }) {
  const most = target.dataset.mostKib;
  const isTooLarge = target.files[0]?.size > most * 1024;
  if (isTooLarge) target.value = "";
  const hint = target.parentElement.querySelector(".hint");
  hint.classList.toggle("error", isTooLarge);
  hint.role = "alert";
  hint.textContent = isTooLarge ? `That file is too large: a source may have at most ${most} KiB. In a zip, leave out .git and whatever was built.` : "";
}

if (form) {
  editors.forEach((editor) => editor.resume());
  listDrafts();
  followErrors();
  window.addEventListener("storage", listDrafts);
  document.addEventListener("live:after", tellOfNewerBot);
  form.querySelector("[type=file]").addEventListener("change", checkSize);
  form.addEventListener("submit", ({ submitter }) => {
    form.elements.began_with.value = editorOf(`code_${submitter?.value}`)?.base ?? pageBase;
  });
}

document.querySelector("#forget")?.addEventListener("submit", () => drafts.all().forEach(({ key }) => drafts.discard(key)));
