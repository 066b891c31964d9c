// Keeps typed answers on the device until the server has them, and sends them from whichever page is open.
// grader/records/draft_answers.py explains the counters, and grader/web/pages/autosave.py the fields.

const PAUSE_MS = 800, RETRY_MS = 3000, PATIENCE_MS = 10000, JUST_TYPED_MS = 5000, KEPT_MS = 30 * 86400000;
const PREFIX = "unsent ", UNREACHABLE = [0, 502, 503, 504];
// Each launch from an LMS has a sign-in of its own in the address, which is never stored.
const root = location.pathname.match(/^\/framed\/[^/]+/)?.[0] ?? "";
const banner = document.getElementById("unsent"), state = document.querySelector("[data-autosave]");
const form = state?.closest("form"), status = document.getElementById("saved");
const own = form && PREFIX + state.dataset.autosave;

// The store has one entry for each question: { address, label, fields, parts, at }.
// A frame may be denied storage, or the disk may be full. The entry then lasts as long as the page.

const inMemory = new Map();

function orElse(action, otherwise) {
  try {
    return action();
  } catch {
    return otherwise;
  }
}

const keys = () => [...new Set([...inMemory.keys(), ...orElse(() => Object.keys(localStorage), [])])].filter((key) => key.startsWith(PREFIX));
const load = (key) => inMemory.get(key) ?? orElse(() => JSON.parse(localStorage.getItem(key)));

function forget(key) {
  inMemory.delete(key);
  orElse(() => localStorage.removeItem(key));
}

function keep(key, entry) {
  inMemory.set(key, entry);
  orElse(() => (localStorage.setItem(key, JSON.stringify(entry)), inMemory.delete(key)));
}

// A save can reach the server just after it has made the next page. So each page hands what it saved to the next in its tab.
const savedBefore = orElse(() => JSON.parse(sessionStorage.getItem("saved")))?.[own], savedHere = {};
orElse(() => sessionStorage.removeItem("saved"));

function handOn(key, parts) {
  savedHere[key] = { ...savedHere[key], ...parts };
  orElse(() => sessionStorage.setItem("saved", JSON.stringify(savedHere)));
}

// Sending

let timer, queue = Promise.resolve();
// Why each entry of another page has not been saved, by its key.
const reports = new Map();

async function ask(address, options) {
  const abort = new AbortController();
  setTimeout(() => abort.abort(), PATIENCE_MS);
  try {
    const reply = await fetch(address, { headers: { Accept: "application/json" }, cache: "no-store", signal: abort.signal, ...options });
    const body = await reply.json().catch(() => ({}));
    return { ...body, code: reply.status };
  } catch {
    return { code: 0 };
  }
}

function post({ address, fields, parts }, keepalive = false) {
  const body = new URLSearchParams({ ...fields, action: "autosave", edited: countersOf(parts) });
  for (const [part, { values }] of Object.entries(parts)) for (const value of values) body.append(`part-${part}`, value);
  return ask(root + address, { method: "POST", body, keepalive });
}

const countersOf = (parts) => JSON.stringify(Object.fromEntries(Object.entries(parts).map(([part, { counter }]) => [part, counter])));

// What is left of `parts` once the server has answered for `sent`.
const without = (parts, sent) => Object.fromEntries(Object.entries(parts).filter(([part, { counter }]) => counter > (sent[part]?.counter ?? 0)));

async function send(key) {
  const entry = load(key);
  if (!(Date.now() - entry?.at < KEPT_MS)) return forget(key);
  const reply = await post(entry);
  // A Wi-Fi network's own sign-in page may answer 200 too.
  if (reply.code === 200 && !reply.counter) reply.code = 0;
  if (reply.code === 200) handOn(key, entry.parts);
  // After any other reply the entry stays: its owner may yet sign in, or the server recover.
  const final = [200, 409, 413, 422].includes(reply.code), latest = load(key);
  if (final && latest) {
    const parts = without(latest.parts, entry.parts);
    if (Object.keys(parts).length) keep(key, { ...latest, parts });
    else forget(key);
  }
  if (key === own) showReply(reply, entry.parts);
  else report(key, entry, reply);
  return reply.code;
}

// Gives whether the server could be reached.
function deliver() {
  clearTimeout(timer);
  timer = undefined;
  return (queue = queue.then(async () => {
    let reached = true;
    for (const key of keys().sort((a, b) => (b === own) - (a === own))) {
      const code = await send(key);
      if (UNREACHABLE.includes(code)) reached = false;
      // After 401 the student may sign in again in another tab.
      if (!reached || code >= 500 || code === 429 || (code === 401 && key === own)) deliverAfter(RETRY_MS);
    }
    if (outdated && reached && !waiting) location.reload();
    return reached;
  }));
}

function deliverAfter(delay) {
  timer ??= setTimeout(deliver, delay);
}

// What other pages left behind

const shown = document.querySelector("[data-shows-answers]")?.dataset.showsAnswers.slice(root.length);
const isShownHere = ({ address }) => shown && address.startsWith(`${shown}/`);
let outdated = false;

function report(key, entry, { code, late, message }) {
  reports.delete(key);
  if (code === 200 || late) outdated ||= isShownHere(entry) && !form;
  if ([409, 413, 422].includes(code)) {
    const typed = Object.values(entry.parts).map(({ values }) => values.join(", ")).join("; ");
    reports.set(key, `${entry.label}: ${message} (${typed})`);
  } else if (code === 0 || code >= 429) reports.set(key, `${entry.label}: ${banner.dataset.unsent}`);
  showReports();
}

function showReports() {
  const lines = [...reports.values(), ...(waiting?.told ? [banner.dataset.waiting] : [])];
  if (banner.textContent !== lines.join("\n")) banner.textContent = lines.join("\n");
  banner.hidden = !lines.length;
}

// Leaving the page waits for the server, since the browser's own error page would be a dead end.

let waiting, released = false;

async function whenReachable(go) {
  const mine = (waiting = {});
  while (waiting === mine) {
    const probe = async () => !UNREACHABLE.includes((await ask(banner.dataset.probe, { method: "HEAD" })).code);
    const reached = keys().length ? await deliver() : await probe();
    if (waiting !== mine) return;
    if (reached) {
      stopWaiting();
      released = true;
      go();
      released = false;
      return;
    }
    mine.told = true;
    showReports();
    await new Promise((again) => setTimeout(again, RETRY_MS));
  }
}

function stopWaiting() {
  waiting = undefined;
  showReports();
}

const guarded = Boolean(form || shown);
// The second is "go on as someone else".
const endsSignIn = (sent, button) => /\/sign-out$/.test(sent.getAttribute("action") ?? "") || (button?.name === "earlier" && button.value === "end");

document.addEventListener("submit", (event) => {
  const { target, submitter } = event, signingOut = endsSignIn(target, submitter);
  // A browser opens a new tab only at the moment of the click.
  if (target.target === "_blank") return;
  // Safari before 16 cannot submit a form again, so there it goes at once.
  if (released || !target.requestSubmit || !(guarded || (signingOut && keys().length))) {
    if (signingOut) keys().forEach(forget);
    if (target === form) form.elements.edited.value = countersOf(edited);
    return;
  }
  event.preventDefault();
  whenReachable(() => target.requestSubmit(submitter));
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("main a[href]:not([target], [href^='#'])");
  if (!guarded || link?.origin !== location.origin || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  whenReachable(() => location.assign(link.href));
});

// This page's boxes

// The parts that were typed in here and that the server has not yet taken.
let edited = {}, counter = Number(state?.dataset.counter), ahead = counter - Date.now(), typedAt = 0;
const boxesOf = (part) => [...form.querySelectorAll("input, textarea")].filter((box) => box.name === `part-${part}`);
const partOf = (box) => box.name?.match(/^part-(.*)/)?.[1];
const isTick = (box) => ["radio", "checkbox"].includes(box.type);

function show(words, failed = false) {
  if (status.textContent !== words) status.textContent = words;
  status.classList.toggle("failed", failed);
}

function note(part) {
  const stored = load(own)?.parts ?? {};
  counter = Math.max(counter, ...Object.values(stored).map((each) => each.counter), Date.now() + ahead) + 1;
  edited[part] = { counter, values: new FormData(form).getAll(`part-${part}`) };
  const fields = Object.fromEntries([...state.querySelectorAll("[data-identifies]")].map(({ name, value }) => [name, value]));
  const address = form.getAttribute("action").slice(root.length).replace(/#.*/, "");
  const parts = { ...stored, ...without(edited, stored) };
  keep(own, { address, label: state.dataset.label, fields, parts, at: Date.now() });
  if (!status.classList.contains("failed")) show(status.dataset.saving);
  deliverAfter(document.querySelector("[data-last-minute]:not([hidden])") ? PAUSE_MS / 8 : PAUSE_MS);
}

function showReply({ code, message, counter: next, overtaken }, sent) {
  if (code !== 200) return show(code && code < 500 && message ? message : status.dataset.failed, true);
  counter = Math.max(counter, next);
  ahead = Math.max(ahead, next - Date.now());
  const lost = overtaken.filter((part) => edited[part]?.counter === sent[part].counter);
  edited = without(edited, sent);
  // What was typed a moment ago is the newest, whatever another tab's counter says.
  if (lost.length && Date.now() - typedAt < JUST_TYPED_MS) lost.forEach(note);
  else if (overtaken.length && !load(own)) show(status.dataset.overtaken, true);
  else if (!load(own)) show(status.dataset.saved);
}

function autosave() {
  const counters = JSON.parse(state.dataset.counters), boxes = [...form.querySelectorAll("[name^=part-]")];
  // Typed before this script began, or refused by the server and so not stored.
  const isNew = (box) => (isTick(box) ? box.checked !== box.defaultChecked : box.value !== box.defaultValue) || !form.elements[`seen-${partOf(box)}`];
  const typed = new Set(boxes.filter(isNew).map(partOf));
  for (const [part, kept] of Object.entries({ ...savedBefore, ...load(own)?.parts })) {
    if (typed.has(part) || kept.counter <= (counters[part] ?? 0)) continue;
    edited[part] = kept;
    counter = Math.max(counter, kept.counter);
    boxesOf(part).forEach((box, n) => (isTick(box) ? (box.checked = kept.values.includes(box.value)) : (box.value = kept.values[n] ?? "")));
    boxesOf(part)[0]?.dispatchEvent(new Event("input", { bubbles: true }));
  }
  typed.forEach(note);
  form.elements.edited.disabled = false;
  form.addEventListener("input", ({ target }) => {
    if (!partOf(target)) return;
    // A Submit that is still waiting must not spend a try on a half-typed answer.
    stopWaiting();
    typedAt = Date.now();
    note(partOf(target));
  });
  // Back or Reload then fetches the page, where it would have offered to post the form again.
  history.replaceState(null, "", location.href);
}

if (form) autosave();
for (const key of keys()) {
  if (key !== own && load(key) && isShownHere(load(key))) reports.set(key, `${load(key).label}: ${banner.dataset.unsent}`);
}
showReports();
deliver();
addEventListener("online", deliver);
// The tab may be about to close. A save that arrives twice does no harm.
document.addEventListener("visibilitychange", () => (document.hidden ? own && load(own) && post(load(own), true) : deliver()));
