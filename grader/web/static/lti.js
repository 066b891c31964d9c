// The steps of LTI that happen in the browser. Each has a button that does without this script.
"use strict";

const PATIENCE_MS = 2000;

// LTI Platform Storage: the LMS's page holds a value for a frame that may keep no cookie.
// Canvas's mobile apps offer it and then never answer.
function askStorage({ frame, origin, key }, subject, value) {
  return new Promise((resolve, reject) => {
    const id = `${subject}-${key}`;
    addEventListener("message", ({ origin: from, data }) => {
      if (from !== origin || data?.subject !== `${subject}.response` || data.message_id !== id) return;
      if (data.error || !(value ?? data.value)) reject(data.error);
      else resolve(data.value);
    });
    setTimeout(reject, PATIENCE_MS);
    const target = frame === "_parent" ? parent : parent.frames[frame];
    target.postMessage({ subject, message_id: id, key, value }, origin);
  });
}

async function launchThroughStorage(offer) {
  const { put, next } = offer.dataset;
  offer.hidden = true;
  try {
    if (put) {
      await askStorage(offer.dataset, "lti.put_data", put);
      location.replace(next);
    } else {
      const form = document.forms.stored;
      form.elements.browser_secret.value = await askStorage(offer.dataset, "lti.get_data");
      form.submit();
    }
  } catch {
    offer.hidden = false;
  }
}

const offer = document.querySelector("[data-frame]");
if (offer) launchThroughStorage(offer);

document.querySelector("form[data-send-at-once]")?.submit();

if (document.querySelector("[data-registered]")) {
  (opener ?? parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
}
