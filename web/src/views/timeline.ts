// A launch's steps, as 3D blocks or as flat bars.
import { barsView } from "./bars";
import { blocksView } from "./blocks";
import { button, fill, html, note } from "./dom";
import { swatch, timelineOf } from "./operations";
import type { Step } from "./report";

export function timelineView(steps: Step[]): HTMLElement {
  const timeline = timelineOf(steps);
  if (timeline.operations.length === 0) return note("This launch has no steps.");

  const shown = html("div");
  const switches = Object.entries({ "3D blocks": blocksView(timeline), "Flat bars": barsView(timeline) }).map(
    ([name, view]): HTMLButtonElement =>
      button(name, () => {
        for (const each of switches) each.setAttribute("aria-pressed", `${each.textContent === name}`);
        fill(shown, [view]);
      }),
  );
  switches[0]?.click();
  const legend = timeline.operations.map((operation) => html("li", {}, swatch(operation), operation.name));
  return html(
    "div",
    { class: "timeline" },
    html(
      "div",
      { class: "toolbar" },
      html("div", { class: "switch" }, switches),
      html("ul", { class: "legend" }, legend),
    ),
    shown,
  );
}
