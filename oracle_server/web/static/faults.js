// Brings a refused form's first fault into view. A phone may ignore autofocus, and a picker hides
// the control that has it.
const fault = document.querySelector(".fault");
const field = fault?.closest(".field, tr, fieldset") ?? fault;
for (let fold = fault?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
field?.querySelector("input:not([type=hidden]), select, textarea")?.focus({ preventScroll: true });
fault?.scrollIntoView({ block: "center" });
