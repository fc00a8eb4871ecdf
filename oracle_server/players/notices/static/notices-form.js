// Turns notices on in this browser: asks for permission, and subscribes to the browser's push service.
import { startWorker } from "./notices-registration.js";

const PATIENCE_MS = 20_000; // a browser that cannot reach its push service may never say so

const form = document.querySelector("[data-push-key]");
const { push, endpoint, p256dh, auth } = form.elements;

function obstacle() {
  if (!isSecureContext) return "https";
  if (!("PushManager" in window && "Notification" in window)) return "support";
  return Notification.permission === "denied" ? "permission" : null;
}

function explain(reason) {
  for (const each of form.querySelectorAll("[data-obstacle]")) each.hidden = each.dataset.obstacle !== reason;
}

/** Whether the server pushes to this browser. Another tab may have changed that. */
async function isPushedTo() {
  const { subscriptions } = await (await fetch(form.dataset.state)).json();
  return subscriptions.some(({ pushed }) => pushed);
}

async function subscribe() {
  const { pushManager } = await startWorker();
  const old = await pushManager.getSubscription();
  if (old && (await isPushedTo())) return old.toJSON();
  await old?.unsubscribe(); // nothing is sent to it, and it may be dead or bound to another key
  const made = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: form.dataset.pushKey });
  return made.toJSON();
}

/** The server cannot know that the browser has lost its subscription, or its permission. */
async function showIfBroken() {
  if (!("pushed" in form.dataset)) return;
  if (!obstacle() && (await (await startWorker()).pushManager.getSubscription())) return;
  const card = form.closest("section");
  Object.assign(card.querySelector(".badge"), { className: "badge badge-bad", textContent: "not working" });
  card.querySelector(".muted").textContent = "This browser no longer takes pushed notices. Save to set them up again.";
}

const patiently = (work) => Promise.race([work, new Promise((_, reject) => setTimeout(reject, PATIENCE_MS))]);

/** Whether the form can be sent as the player has filled it in. */
async function prepare() {
  // A browser asks for permission only in answer to a click.
  const isAllowed = !obstacle() && (await Notification.requestPermission()) === "granted";
  const made = isAllowed && push.checked ? await patiently(subscribe()).catch(() => null) : null;
  [endpoint.value, p256dh.value, auth.value] = made ? [made.endpoint, made.keys.p256dh, made.keys.auth] : ["", "", ""];
  if (made || !push.checked) return true;
  push.checked = false;
  explain(obstacle() ?? (isAllowed ? "service" : "permission"));
  showIfBroken();
  return false;
}

form.addEventListener("submit", async (event) => {
  if (event.submitter?.hasAttribute("formaction")) return; // "Turn off"
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  if (await prepare()) form.submit();
  form.ariaBusy = "false";
});

explain(obstacle());
push.disabled = Boolean(obstacle());
if (push.disabled) push.checked = false;
showIfBroken();
