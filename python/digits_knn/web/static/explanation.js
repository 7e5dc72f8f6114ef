// Why one mark was read as it was: its image, its neighbours and their vote.

import { byId, fromBase64, html } from "./dom.js";
import { percent } from "./reading.js";

export const DIGITS = [...Array(10).keys()];
const SIDE = 28;
/** So many neighbours are shown large, in one row. */
const FEW = 5;

/** `isPlain` says that digits were named by one vote for each neighbour. */
export function explain(mark, examples, isPlain) {
  paint(byId("seen"), mark.image);
  showNeighbours(mark.neighbours.map((one) => neighbour(one, examples[one.row], mark.text)));
  if (isPlain && mark.text !== "?") showVotes(mark);
  else showChances(mark);
}

export function explainNothing() {
  byId("seen").getContext("2d").clearRect(0, 0, SIDE, SIDE);
  showNeighbours(Array.from({ length: FEW }, () => html("li", { "aria-hidden": true })));
  byId("outcome").textContent = "Each neighbour votes for its own label.";
  showBars(DIGITS.map(() => 0), String, null);
}

export function showTraining({ bundled, own }) {
  const yours = own ? ` and ${own.toLocaleString("en")} of your own` : "";
  byId("training").textContent =
    `The most alike of ${bundled.toLocaleString("en")} labelled images${yours}, ` +
    "with their distances below.";
}

function showNeighbours(items) {
  byId("neighbours").replaceChildren(...items);
  byId("neighbours").classList.toggle("few", items.length <= FEW);
}

function showVotes({ neighbours, chances, text }) {
  const k = neighbours.length;
  const votes = DIGITS.map((digit) => neighbours.filter(({ label }) => label === digit).length);
  const tied = DIGITS.filter((digit) => votes[digit] === votes[text]);
  const likeliest = chances.indexOf(Math.max(...chances));
  let outcome = `The ${text} wins with ${votes[text]} of ${k} votes.`;
  if (k === 1) outcome = `The nearest neighbour decides alone: it is labelled ${text}.`;
  if (tied.length > 1) {
    outcome = `${new Intl.ListFormat("en").format(tied.map(String))} tie. The ${text} wins, as its neighbour comes first.`;
  }
  if (neighbours[0].own && String(neighbours[0].label) !== text) {
    outcome += " Your example is outvoted: try k = 1.";
  } else if (String(likeliest) !== text) {
    outcome += ` The automatic strategy favours ${likeliest}, so the confidence is low.`;
  }
  byId("outcome").textContent = outcome;
  showBars(votes.map((count) => count / k), (digit) => String(votes[digit]), text);
}

function showChances({ chances, text }) {
  byId("outcome").textContent =
    text === "?"
      ? "This is more like a letter or a symbol than like any digit."
      : `The ${text} wins. More neighbours vote than are shown, and the nearer count for more.`;
  showBars(chances.map((chance) => (chance < 0.005 ? 0 : chance)), (digit) => percent(chances[digit]), text);
}

function showBars(shares, wording, winner) {
  const bars = shares.map((share, digit) => {
    const bar = html("span", { class: "bar" }, html("small", {}, share ? wording(digit) : ""));
    bar.style.setProperty("--share", share);
    const attributes = { class: String(digit) === winner ? "winner" : "", "aria-hidden": !share };
    return html("li", attributes, html("b", {}, digit, html("span", { class: "unseen" }, " gets ")), bar);
  });
  byId("vote").replaceChildren(...bars);
}

function neighbour({ row, label, distance, own }, image, winner) {
  const canvas = html("canvas", { width: SIDE, height: SIDE, "aria-hidden": true });
  paint(canvas, image);
  return html(
    "li",
    { class: String(label) === winner ? "winner" : "", title: `Training image ${row + 1}` },
    canvas,
    html("b", {}, label),
    html("span", { class: "unseen" }, " at distance "),
    html("small", {}, distance),
    own ? html("em", {}, " yours") : "",
  );
}

function paint(canvas, image) {
  const pixels = new ImageData(SIDE, SIDE);
  fromBase64(image).forEach((value, place) => pixels.data.set([value, value, value, 255], 4 * place));
  canvas.getContext("2d").putImageData(pixels, 0, 0);
}
