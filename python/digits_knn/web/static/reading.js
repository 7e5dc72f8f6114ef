// The reading, with a box on the pad and a radio button for each mark that can be explained.

import { byId, html, svg } from "./dom.js";

/** Never 100%, which no estimate deserves. */
export const percent = (share) => (share > 0.99 ? ">99%" : `${Math.round(share * 100)}%`);

export const marksOf = (reading) => reading.lines.flat(2).filter((glyph) => glyph.image);

/** `onChoice` is given a place in `marksOf(reading)`. */
export function showReading(reading, onChoice) {
  const marks = marksOf(reading);
  const places = new Map(marks.map((mark, place) => [mark, place]));
  const choice = (mark) => () => onChoice(places.get(mark));
  const glyph = (one) => (one.image ? button(one, choice(one)) : one.text);
  const number = (glyphs) => html("span", { class: "number" }, ...glyphs.map(glyph));
  const hadFocus = byId("reading").contains(document.activeElement);
  byId("reading").replaceChildren(...reading.lines.map((line) => html("div", {}, ...line.map(number))));
  byId("reading").classList.toggle("long", marks.length > 12 || reading.lines.length > 1);
  byId("boxes").replaceChildren(...marks.map((mark) => box(mark, choice(mark))));
  if (hadFocus) byId("reading").querySelector("input").focus();
  if (reading.hasDigits) {
    const advice = reading.sure ? "" : ": worth checking";
    const verdict = `${percent(reading.confidence)} confident${advice}`;
    say(verdict, reading.sure ? "sure" : "doubtful", `Read as ${reading.text}.`);
  } else {
    say("That is like none of 0 to 9.", "doubtful");
  }
}

export function showChoice(place) {
  const radio = byId("reading").querySelectorAll("input")[place];
  radio.checked = true;
  if (byId("reading").contains(document.activeElement)) radio.focus();
  byId("boxes").querySelector(".chosen")?.classList.remove("chosen");
  byId("boxes").children[place].classList.add("chosen");
}

export function hideReading() {
  byId("reading").replaceChildren();
  byId("boxes").replaceChildren();
}

/** `spoken` is for screen readers alone. */
export function say(message, tone = "", spoken = "") {
  byId("spoken").textContent = spoken;
  byId("verdict").textContent = message;
  byId("verdict").className = tone;
}

function button(mark, choose) {
  const name = `${mark.text === "?" ? "no digit" : mark.text}, ${percent(mark.confidence)} confident`;
  const radio = html("input", { type: "radio", name: "mark", "aria-label": name });
  radio.addEventListener("change", choose);
  return html("label", { class: mark.sure ? "sure" : "doubtful", title: name }, radio, mark.text);
}

function box(mark, choose) {
  const [left, top, right, bottom] = mark.box;
  const margin = (bottom - top) / 20;
  const rect = svg("rect", {
    class: mark.sure ? "sure" : "doubtful",
    x: left - margin,
    y: top - margin,
    width: right - left + 2 * margin,
    height: bottom - top + 2 * margin,
    rx: margin,
  });
  rect.addEventListener("click", choose);
  return rect;
}
