// What was typed and not yet sent, kept in the browser. Each save has a key of its own, and replaces
// only the save that it grew from. So when two tabs go on from one draft, both versions stay.
export class Drafts {
  #prefix;

  constructor(place) {
    this.#prefix = `draft ${place} `;
  }

  /** Newest first. `base` is the stamp of the submission from which a draft began. */
  all() {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(this.#prefix))
      .map((key) => {
        const [field, base = "0", at = 0] = key.slice(this.#prefix.length).split(" ");
        return { key, field, base, at: Number(at), text: localStorage.getItem(key) };
      })
      .sort((one, other) => other.at - one.at);
  }

  /** Returns the new key, or throws if the browser has no room. */
  save({ field, base, text }, replaced) {
    const key = `${this.#prefix}${field} ${base} ${Date.now()} ${Math.random()}`;
    localStorage.setItem(key, text);
    this.discard(replaced);
    return key;
  }

  discard(key) {
    if (key) localStorage.removeItem(key);
  }
}
