// The mock interview's clock, and saving as one types. The server alone decides when the time is up.

const PAUSE_MS = 800, RETRY_MS = 3000;
const [form, clock, saved] = ["answers", "clock", "saved"].map((id) => document.getElementById(id));
const deadline = Date.now() + 1000 * Number(clock.dataset.seconds);
let timer, saving = Promise.resolve(), unsaved = false;

async function send() {
  if (!unsaved) return;
  unsaved = false;
  const body = new URLSearchParams([...new FormData(form), ["action", "autosave"]]);
  const request = { method: "POST", body, keepalive: true, headers: { Accept: "application/json" } };
  const reply = await fetch(form.getAttribute("action"), request).catch(() => null);
  if (reply?.ok) {
    saved.textContent = unsaved ? "" : saved.dataset.saved;
  } else if (reply?.status < 500) {
    saved.textContent = (await reply.json().catch(() => null))?.message ?? "";
  } else {
    saved.textContent = saved.dataset.failed;
    saveAfter(RETRY_MS);
  }
}

// One at a time, so that an older answer cannot arrive after a newer one.
const save = () => (saving = saving.then(send));

function saveAfter(delay) {
  unsaved = true;
  clearTimeout(timer);
  timer = setTimeout(save, delay);
}

form.addEventListener("input", () => {
  saved.textContent = "";
  saveAfter(PAUSE_MS);
});
form.addEventListener("submit", () => (unsaved = false));
document.addEventListener("visibilitychange", save);
// What was typed before a reload may have been put back before this script began.
if ([...form.elements].some((box) => box.matches("input") && (box.value !== box.defaultValue || box.checked !== box.defaultChecked))) {
  saveAfter(0);
}

const ticking = setInterval(() => {
  const left = Math.max(0, Math.ceil((deadline - Date.now()) / 1000));
  clock.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  document.getElementById("last-minute").hidden = left >= 60;
  if (left) return;
  clearInterval(ticking);
  form.requestSubmit(document.getElementById("finish"));
}, 250);
