// The timeline as blocks that turn under the pointer or the arrow keys.
import { button, fill, html, note, onKeys, onWidth, svg } from "./dom";
import { whole } from "./format";
import { type Timeline, stepName, swatch, valuesOf } from "./operations";
import { type Angles, drawScene } from "./scene";

const HOME: Angles = { yaw: 22, pitch: 30 };
const KEY_DEGREES = 6;
const DEGREES_PER_PX = 0.35;
const NARROWEST_PX = 460; // a narrower picture is drawn at this width, then shrunk

function onDrag(element: SVGElement, drag: (dx: number, dy: number) => void): void {
  let last = { clientX: 0, clientY: 0 };
  element.addEventListener("pointerdown", (event) => {
    if (event.button === 0) element.setPointerCapture(event.pointerId);
    last = event;
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) drag(event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  });
}

/** Shows the value of the block under the pointer. */
function tooltip(picture: SVGElement, timeline: Timeline): HTMLElement {
  const tip = html("div", { class: "tooltip", role: "tooltip", hidden: "" });
  picture.addEventListener("pointerleave", () => (tip.hidden = true));
  picture.addEventListener("pointermove", (event) => {
    const data = (event.target as Element).closest<SVGElement>(".block")?.dataset;
    const step = timeline.steps[Number(data?.step)];
    const found = step && valuesOf(timeline, step).find(({ operation }) => operation.key === data?.operation);
    tip.hidden = !found;
    if (!found) return;
    fill(tip, [note(stepName(step)), swatch(found.operation), `${whole(found.value)} ${found.operation.name}`]);
    const frame = picture.getBoundingClientRect();
    tip.style.left = `${Math.min(event.clientX - frame.left + 14, frame.width - tip.offsetWidth)}px`;
    tip.style.top = `${event.clientY - frame.top + 14}px`;
  });
  return tip;
}

/** A slider that reads out one step's values, for those who cannot hover. */
function stepReader(timeline: Timeline, changed: () => void) {
  const slider = html("input", {
    type: "range",
    min: 0,
    max: timeline.steps.length - 1,
    value: 0,
    "aria-label": "Step",
  });
  const readout = html("output");
  const choose = (index: number) => {
    const step = timeline.steps[index];
    if (!step) return;
    slider.valueAsNumber = index;
    const values = valuesOf(timeline, step).map(({ operation, value }) =>
      html("span", {}, swatch(operation), `${whole(value)} ${operation.name}`),
    );
    const folded = step.repeats > 1 && html("span", {}, `summed over ${whole(step.repeats)} iterations`);
    fill(readout, [html("strong", {}, `${index + 1}. ${stepName(step)}`), ...values, folded]);
    changed();
  };
  slider.addEventListener("input", () => choose(slider.valueAsNumber));
  return { element: html("div", { class: "step-reader" }, slider, readout), choose, chosen: () => slider.value };
}

export function blocksView(timeline: Timeline): HTMLElement {
  const label = "The timeline in 3D. The arrow keys turn it, and Home resets it.";
  const picture = svg("svg", { class: "scene", tabindex: 0, role: "application", "aria-label": label });
  let angles = HOME;
  let width = NARROWEST_PX;

  const mark = () => {
    for (const layer of picture.querySelectorAll<SVGElement>(".layer"))
      layer.classList.toggle("chosen", layer.dataset.step === reader.chosen());
  };
  const reader = stepReader(timeline, mark);
  const draw = (to: Angles) => {
    angles = { yaw: to.yaw, pitch: Math.min(Math.max(to.pitch, 8), 85) };
    const height = Math.round(Math.min(Math.max(width * 0.6, 400), 620));
    picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
    fill(picture, drawScene(timeline, angles, width, height));
    mark();
  };
  const turn = (yaw: number, pitch: number) => draw({ yaw: angles.yaw + yaw, pitch: angles.pitch + pitch });

  onDrag(picture, (dx, dy) => turn(-dx * DEGREES_PER_PX, dy * DEGREES_PER_PX));
  onKeys(picture, {
    ArrowLeft: () => turn(KEY_DEGREES, 0),
    ArrowRight: () => turn(-KEY_DEGREES, 0),
    ArrowUp: () => turn(0, -KEY_DEGREES),
    ArrowDown: () => turn(0, KEY_DEGREES),
    Home: () => draw(HOME),
  });
  picture.addEventListener("pointerdown", ({ target }) =>
    reader.choose(Number((target as Element).closest<SVGElement>("[data-step]")?.dataset.step)),
  );
  const help = note(
    "Drag, or use the arrow keys, to turn it. ",
    button("Reset view", () => draw(HOME), { class: "link" }),
  );
  const stage = html("div", { class: "stage" }, picture, tooltip(picture, timeline));
  onWidth(stage, (available) => {
    width = Math.max(available, NARROWEST_PX);
    draw(angles);
  });
  reader.choose(0);
  draw(HOME);
  return html("div", {}, stage, reader.element, help);
}
