// The pad: strokes or one photo, and the history that undo goes back through.

import { byId, fromBase64, svg } from "./dom.js";

const SIZE = [640, 400];
const PEN_WIDTH = 11;
const EMPTY = { strokes: [], photo: null };

const pathOf = (points) => `M${points[0]}L${points.join(" ")}`;

export class Pad {
  #element = byId("pad");
  #history = [EMPTY];
  /** The stroke under way: its pointer, its points and its path. */
  #pen = null;
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
    byId("ink").setAttribute("stroke-width", PEN_WIDTH);
    this.#element.addEventListener("pointerdown", (event) => this.#press(event));
    this.#element.addEventListener("pointermove", (event) => this.#move(event));
    this.#element.addEventListener("pointerup", (event) => this.#lift(event));
    this.#element.addEventListener("pointercancel", (event) => this.#lift(event));
    this.#show();
  }

  /** Its `name` and `bytes`, and the `url` and `size` of its preview. */
  get photo() {
    return this.#history.at(-1).photo;
  }

  get strokes() {
    return this.#history.at(-1).strokes;
  }

  get isEmpty() {
    return !this.photo && !this.strokes.length;
  }

  /** The bytes of a picture file: the photo, or the strokes in black on white. */
  file() {
    if (this.photo) return this.photo.bytes;
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = SIZE;
    const context = canvas.getContext("2d", { willReadFrequently: true });
    Object.assign(context, { fillStyle: "white", lineWidth: PEN_WIDTH, lineCap: "round", lineJoin: "round" });
    context.fillRect(0, 0, ...SIZE);
    for (const points of this.strokes) context.stroke(new Path2D(pathOf(points)));
    // toBlob would wait until the browser is idle.
    return fromBase64(canvas.toDataURL().split(",")[1]);
  }

  place(photo) {
    this.#history.push({ strokes: [], photo });
    this.#changed();
  }

  clear() {
    if (!this.isEmpty) this.#history.push(EMPTY);
    this.#changed();
  }

  undo() {
    if (this.#history.length > 1) this.#history.pop();
    this.#changed();
  }

  #press(event) {
    if (this.photo || this.#pen || event.button !== 0) return;
    this.#element.setPointerCapture(event.pointerId);
    this.#pen = { pointer: event.pointerId, points: [], path: svg("path", {}) };
    byId("ink").append(this.#pen.path);
    byId("invitation").hidden = true;
    this.#move(event);
  }

  #move(event) {
    if (event.pointerId !== this.#pen?.pointer) return;
    const { points, path } = this.#pen;
    const toPad = this.#element.getScreenCTM().inverse();
    const between = event.getCoalescedEvents?.() ?? [];
    for (const { clientX, clientY } of between.length ? between : [event]) {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toPad);
      points.push([x, y]);
    }
    path.setAttribute("d", pathOf(points));
  }

  #lift(event) {
    if (event.pointerId !== this.#pen?.pointer) return;
    this.#history.push({ strokes: [...this.strokes, this.#pen.points], photo: null });
    this.#changed();
  }

  #changed() {
    this.#pen = null;
    this.#show();
    this.#onChange();
  }

  #show() {
    const { photo, strokes } = this;
    const [width, height] = photo?.size ?? SIZE;
    this.#element.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.#element.classList.toggle("has-photo", Boolean(photo));
    byId("photo").setAttribute("href", photo?.url ?? "");
    byId("ink").replaceChildren(...strokes.map((points) => svg("path", { d: pathOf(points) })));
    byId("invitation").hidden = !this.isEmpty;
    byId("photo-hint").hidden = !photo;
  }
}
