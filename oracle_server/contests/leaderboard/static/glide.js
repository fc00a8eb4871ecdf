// Lets rows slide to their new places.
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** Notes where the rows are. Call the result once they have moved. */
export function prepareGlide(selector) {
  const places = () => new Map([...document.querySelectorAll(selector)]
    .filter((row) => row.offsetParent)
    .map((row) => [row.id, { row, x: row.offsetLeft, y: row.offsetTop }]));
  const before = places();
  return () => {
    if (calm.matches) return;
    for (const [id, { row, x, y }] of places()) {
      const old = before.get(id);
      if (!old || (old.x === x && old.y === y)) continue;
      const from = { translate: `${old.x - x}px ${old.y - y}px` };
      row.animate([from, { translate: "0 0" }], { duration: 600, easing: "ease-in-out" });
    }
  };
}

/** Glides the rows at every update of live.js. */
export function glideWhenLive(selector) {
  let glide;
  document.addEventListener("live:before", () => (glide = prepareGlide(selector)));
  document.addEventListener("live:after", () => glide());
}
