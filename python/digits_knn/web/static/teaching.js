// Correcting the chosen mark, and taking the last correction back.

import { byId, html } from "./dom.js";
import { DIGITS, showTraining } from "./explanation.js";
import * as server from "./server.js";

/** `chosenMark` gives the mark on show, if any. `onLearnt` follows each change of the examples. */
export function setUpTeaching(folder, chosenMark, onLearnt) {
  let isSaving = false;
  let lastImage = null;

  async function change(work) {
    if (isSaving) return;
    isSaving = true;
    tell("Learning…");
    try {
      showTraining(await work());
      onLearnt();
    } catch (error) {
      tell(`That failed: ${error.message}`, "failed");
    }
    isSaving = false;
  }

  async function correct({ image }, digit) {
    const answer = await server.correct(image, digit);
    lastImage = image;
    tell(`Saved as ${answer.path}.`);
    byId("take-back").hidden = !answer.removable;
    return answer;
  }

  async function takeBack() {
    const answer = await server.takeBack(lastImage);
    tell(`Removed ${answer.path}.`);
    // A hidden button would lose the keyboard's place.
    byId("labels").focus();
    byId("take-back").hidden = true;
    return answer;
  }

  for (const digit of DIGITS) {
    const button = html("button", { "aria-label": `Save as ${digit}` }, digit);
    button.addEventListener("click", () => {
      const mark = chosenMark();
      if (mark) change(() => correct(mark, digit));
      else tell("Draw a digit first.");
    });
    byId("labels").append(button);
  }
  byId("take-back").addEventListener("click", () => change(takeBack));
  byId("labels").hidden = !folder;
  byId("teaching-off").hidden = Boolean(folder);
  if (folder) tell(`Corrections are saved in ${folder}, and count at once.`);
}

function tell(message, tone = "") {
  byId("saved").textContent = message;
  byId("saved").className = tone;
}
