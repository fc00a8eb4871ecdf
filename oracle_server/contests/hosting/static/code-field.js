// Makes a textarea fit for source: it numbers its lines, indents, and can point at a line.
const INDENT = "    ";
const MODIFIERS = ["Shift", "Control", "Alt", "Meta"];

// Unlike setting the value, this can be undone.
const type = (text) => document.execCommand("insertText", false, text);

export class CodeField {
  #area;
  #gutter = document.createElement("div");
  #marked;
  #lastKey;

  constructor(area) {
    this.#area = area;
    this.#gutter.className = "gutter";
    this.#gutter.ariaHidden = "true";
    area.before(this.#gutter);
    area.addEventListener("input", () => this.#number());
    area.addEventListener("scroll", () => (this.#gutter.scrollTop = area.scrollTop));
    area.addEventListener("keydown", (event) => this.#press(event));
    area.addEventListener("pointerdown", () => (this.#lastKey = "click"));
    area.addEventListener("blur", () => (this.#lastKey = undefined));
    this.#number();
  }

  fill(text) {
    this.#area.value = text;
    this.#number();
  }

  /** Scrolls to a line, counted from 1, marks it, and puts the cursor there. */
  pointAt(wanted) {
    const area = this.#area;
    const lines = area.value.split("\n");
    const line = Math.max(1, Math.min(wanted, lines.length));
    const end = lines.slice(0, line).join("\n").length;
    area.closest("details").open = true;
    area.setSelectionRange(end - lines[line - 1].trimStart().length, end);
    this.#marked?.classList.remove("marked");
    this.#marked = this.#gutter.children[line - 1];
    this.#marked.classList.add("marked");
    area.scrollTop = this.#marked.offsetTop - area.clientHeight / 2;
    this.#lastKey = "click";
  }

  /** Moves the lines that the selection touches by one level, and leaves them selected. */
  shift(isOutwards) {
    const area = this.#area;
    const { value, selectionStart, selectionEnd } = area;
    const start = value.slice(0, selectionStart).lastIndexOf("\n") + 1;
    const end = `${value}\n`.indexOf("\n", Math.max(selectionStart, selectionEnd - 1));
    const lines = value.slice(start, end);
    const moved = isOutwards ? lines.replace(/^( {1,4}|\t)/gm, "") : lines.replace(/^(?=.)/gm, this.#unit) || this.#unit;
    area.focus();
    if (moved === lines) return;
    area.setSelectionRange(start, end);
    type(moved);
    const cursor = Math.max(start, selectionStart + moved.length - lines.length);
    if (selectionStart === selectionEnd) area.setSelectionRange(cursor, cursor);
    else area.setSelectionRange(start, start + moved.length);
  }

  // Python refuses a source that mixes tabs and spaces.
  get #unit() {
    return /^\t/m.test(this.#area.value) ? "\t" : INDENT;
  }

  #press(event) {
    if (MODIFIERS.includes(event.key)) return;
    const { value, selectionStart, selectionEnd } = this.#area;
    // Whoever is only tabbing through the page has pressed no key in here.
    const indents = event.key === "Tab" && this.#lastKey && this.#lastKey !== "Escape";
    this.#lastKey = event.key;
    if (event.ctrlKey || event.altKey || event.metaKey || event.isComposing) return;
    if (indents && (event.shiftKey || selectionStart !== selectionEnd)) this.shift(event.shiftKey);
    else if (indents) type(this.#unit);
    else if (event.key === "Enter") type(`\n${value.slice(0, selectionStart).split("\n").at(-1).match(/^[ \t]*/)[0]}`);
    else return;
    event.preventDefault();
  }

  #number() {
    const gutter = this.#gutter;
    const count = this.#area.value.split("\n").length;
    for (let line = gutter.childElementCount + 1; line <= count; line++) {
      gutter.appendChild(document.createElement("div")).textContent = line;
    }
    for (let line = gutter.childElementCount; line > count; line--) gutter.lastChild.remove();
    gutter.scrollTop = this.#area.scrollTop;
  }
}
