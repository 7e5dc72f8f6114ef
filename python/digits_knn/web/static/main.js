// Ties the page together: whenever the pad or the method changes, it asks for a new reading.

import { byId, html } from "./dom.js";
import { explain, explainNothing, showTraining } from "./explanation.js";
import { Pad } from "./pad.js";
import { hideReading, marksOf, say, showChoice, showReading } from "./reading.js";
import * as server from "./server.js";
import { setUpTeaching } from "./teaching.js";

const settings = await server.settings();
const summaries = new Map(settings.strategies);
const pad = new Pad(padChanged);

/** The reading on show, its marks, and whether a plain vote named them. */
let shown = null;
/** The place among those marks of the one that is explained; null to pick one afresh. */
let chosen = null;
/** Counts changes, so that an answer can tell whether it is still wanted. */
let version = 0;
let isAsking = false;
/** The photo that is on its way to the pad. Anything done to the pad meanwhile overrules it. */
let opening = null;

function padChanged() {
  chosen = opening = null;
  if (pad.isEmpty || pad.photo || shown?.isPhoto) showNothing(pad.photo ? "Reading…" : "");
  refresh();
}

function methodChanged() {
  const { strategy, k } = method();
  byId("k-value").textContent = k ?? "auto";
  byId("k").classList.toggle("idle", !k);
  byId("summary").textContent = strategy
    ? `${strategy}: ${summaries.get(strategy)}. Each of the k neighbours has one vote.`
    : "Reads as digits-knn read does. Pick a strategy or move k to see a plain vote, and how it can go wrong.";
  refresh();
}

function method() {
  const strategy = byId("strategy").value;
  return strategy ? { strategy, k: byId("k").value } : {};
}

/** One request is out at a time. If anything changed meanwhile, its answer is dropped unseen. */
async function refresh() {
  version += 1;
  if (isAsking) return;
  isAsking = true;
  byId("explanation").ariaBusy = true;
  let asked, show;
  do {
    asked = version;
    show = await ask();
  } while (asked !== version);
  isAsking = false;
  byId("explanation").ariaBusy = false;
  show();
}

/** Returns what would show the answer. */
async function ask() {
  const how = method();
  try {
    if (pad.isEmpty) {
      await server.prepare(how);
      return () => {};
    }
    const reading = await server.read(pad.file(), how);
    return () => showAnswer(reading, "strategy" in how);
  } catch (error) {
    // A dot or a bar is how many digits begin.
    if (error instanceof server.Refusal && pad.strokes.length) return () => showNothing("No digit yet.");
    return () => showNothing(pad.photo ? `${pad.photo.name}: ${error.message}` : error.message, "failed");
  }
}

function showAnswer(reading, isPlain) {
  const marks = marksOf(reading);
  shown = { reading, marks, isPlain, isPhoto: Boolean(pad.photo) };
  showReading(reading, choose);
  choose(marks[chosen] ? chosen : likeliestChoice(marks));
}

function showNothing(message, tone) {
  shown = null;
  hideReading();
  explainNothing();
  say(message, tone);
}

function choose(place) {
  chosen = place;
  showChoice(place);
  explain(shown.marks[place], shown.reading.examples, shown.isPlain);
}

/** In a drawing, the mark that was just drawn; in a photo, the most doubtful one. */
function likeliestChoice(marks) {
  const stroke = pad.strokes.at(-1);
  const [x, y] = stroke?.[stroke.length >> 1] ?? [];
  const away = ([left, top, right, bottom]) => Math.hypot((left + right) / 2 - x, (top + bottom) / 2 - y);
  const costs = marks.map((mark) => (stroke ? away(mark.box) : mark.confidence));
  return costs.indexOf(Math.min(...costs));
}

/** A file that is no picture leaves the pad as it was. */
async function open(file) {
  if (!file) return say("That holds no photo. Drop or paste a picture file.", "failed");
  opening = file;
  say(`Opening ${file.name}…`);
  try {
    if (file.size > settings.maxBytes) throw new Error(`too large: over ${settings.maxBytes / 1e6} MB`);
    // A copy, since the file may be moved while it is still on show.
    const bytes = new Blob([await file.arrayBuffer()]);
    const preview = await server.preview(bytes);
    if (opening === file) pad.place({ name: file.name, bytes, ...preview });
  } catch (error) {
    if (opening === file) say(`${file.name}: ${error.message}`, "failed");
  }
}

function pressed(event) {
  const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z";
  if (isUndo || event.key === "Backspace") pad.undo();
  else if (event.key === "Escape" || event.key === "Delete") pad.clear();
  else return;
  event.preventDefault();
}

byId("undo").addEventListener("click", () => pad.undo());
byId("clear").addEventListener("click", () => pad.clear());
document.addEventListener("keydown", pressed);

byId("open").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", ({ target }) => {
  if (target.files.length) open(target.files[0]);
  target.value = "";
});
document.addEventListener("paste", (event) => open(event.clipboardData.files[0]));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  open(event.dataTransfer.files[0]);
});

byId("strategy").append(...[...summaries.keys()].map((name) => html("option", {}, name)));
byId("strategy").addEventListener("change", methodChanged);
byId("k").max = settings.maxK;
byId("k").addEventListener("input", () => {
  byId("strategy").value ||= settings.strategy;
  methodChanged();
});

setUpTeaching(settings.folder, () => shown?.marks.find((_, place) => place === chosen), refresh);
showTraining(settings);
explainNothing();
methodChanged();
