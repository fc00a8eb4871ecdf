// Turns each ISO 8601 field into a picker in the viewer's zone. The field itself is what is sent:
// a picker's value has no offset, and the server refuses a time without one.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const MINUTE = 60_000;

function onWallClock(time) {
  return new Date(time - time.getTimezoneOffset() * MINUTE).toISOString().slice(0, 16);
}

function addPicker(field) {
  const picker = Object.assign(document.createElement("input"), {
    type: "datetime-local",
    value: field.value && onWallClock(new Date(field.value)),
    max: "9000-01-01T00:00",
  });
  picker.addEventListener("input", takePicks);
  field.type = "hidden";
  field.before(picker);
  field.closest("label").firstChild.textContent += `(${zone})`;
}

// Back restores what was typed into a picker without an event, so this also runs before sending.
function takePicks() {
  const fields = [...document.querySelectorAll("input[data-time][type=hidden]")];
  const pickOf = (field) => field.previousElementSibling.value;
  const changed = fields.filter((field) => pickOf(field) !== (field.value && onWallClock(new Date(field.value))));
  for (const field of changed) field.value = pickOf(field) && new Date(pickOf(field)).toISOString();
  for (const field of changed) field.dispatchEvent(new Event("picked"));
}

function addPickers() {
  for (const field of document.querySelectorAll("input[data-time]:not([type=hidden])")) {
    if (!field.value || Date.parse(field.value)) addPicker(field);
  }
}

// A preset's end and freeze follow the other times, each until it is typed itself.
function suggestTimes({ elements, dataset }) {
  const shown = (field) => elements[`shown_${field.name}`];
  const { starts_at: start, freezes_at: freeze, ends_at: end } = elements;

  function suggest(field, time) {
    if (field.value !== shown(field).value || field.type !== "hidden") return;
    field.value = shown(field).value = time ? new Date(time).toISOString() : "";
    field.previousElementSibling.value = time ? onWallClock(new Date(time)) : "";
  }

  for (const field of [start, freeze, end]) {
    field.addEventListener("picked", () => {
      shown(field).value = "typed";
      const from = Date.parse(start.value) || Math.floor(Date.now() / MINUTE) * MINUTE;
      suggest(end, from + dataset.lasts * 1000);
      const until = Date.parse(end.value);
      const frozenFor = Math.max(0, Math.min(dataset.frozenFor * 1000, (until - from) / 4));
      suggest(freeze, until - Math.floor(frozenFor / MINUTE) * MINUTE);
    });
  }
}

addPickers();
document.addEventListener("live:after", addPickers);
document.querySelectorAll("form[data-lasts]").forEach(suggestTimes);
document.addEventListener("submit", takePicks);

// A page that answers a POST would greet Back with an error, so it takes the address of a GET.
const address = document.querySelector("form[data-address]")?.dataset.address;
if (address) history.replaceState(null, "", address + location.hash);
