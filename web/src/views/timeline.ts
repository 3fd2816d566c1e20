// A launch's steps, as 3D blocks or as flat bars.
import { barsView } from "./bars";
import { blocksView } from "./blocks";
import { button, fill, html, note } from "./dom";
import { foldLoops } from "./fold";
import { swatch, timelineOf } from "./operations";
import type { Step } from "./report";

const PICTURES = [
  { name: "3D blocks", view: blocksView },
  { name: "Flat bars", view: barsView },
];
const MOST_UNFOLDED = 40; // a timeline with more steps starts with its loops folded

export function timelineView(steps: Step[]): HTMLElement {
  const whole = timelineOf(steps);
  if (whole.operations.length === 0) return note("This launch has no steps.");
  const folded = timelineOf(foldLoops(steps));

  const shown = html("div");
  const folding = html("input", { type: "checkbox", checked: steps.length > MOST_UNFOLDED ? "" : undefined });
  let chosen = 0;
  const show = (index: number) => {
    chosen = index;
    switches.forEach((each, at) => each.setAttribute("aria-pressed", `${at === index}`));
    fill(shown, [PICTURES[index]?.view(folding.checked ? folded : whole)]);
  };
  const switches = PICTURES.map(({ name }, index) => button(name, () => show(index)));
  folding.addEventListener("change", () => show(chosen));
  show(0);

  const legend = whole.operations.map((operation) => html("li", {}, swatch(operation), operation.name));
  const toolbar = html(
    "div",
    { class: "toolbar" },
    html("div", { class: "switch" }, switches),
    folded.steps.length < steps.length && html("label", {}, folding, " Sum each loop's iterations"),
    html("ul", { class: "legend" }, legend),
  );
  return html("div", { class: "timeline" }, toolbar, shown);
}
