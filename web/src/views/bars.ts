// The timeline as flat bars. It is a table, so it also serves screen readers, searching and copying.
import { html, scroller, table } from "./dom";
import { short, whole } from "./format";
import { type Timeline, logShare, stepName, valuesOf } from "./operations";

function axis({ decades }: Timeline): HTMLElement {
  const every = Math.ceil(decades / 6);
  const powers = Array.from({ length: Math.floor(decades / every) + 1 }, (_, tick) => tick * every);
  const ticks = powers.map((power) => html("span", { style: `left: ${(100 * power) / decades}%` }, short(10 ** power)));
  return html("div", { class: "axis", "aria-hidden": "true" }, ticks);
}

export function barsView(timeline: Timeline): HTMLElement {
  const rows = timeline.steps.flatMap((step) => {
    const values = valuesOf(timeline, step);
    return values.map(({ operation, value }, index) => {
      const style = `width: ${100 * logShare(timeline, value)}%; background: ${operation.colour}`;
      return html(
        "tr",
        { class: index === 0 ? "first" : undefined },
        index === 0 && html("th", { scope: "row", rowspan: values.length }, stepName(step)),
        html("td", {}, operation.name),
        html("td", {}, whole(value)),
        html("td", { class: "track" }, html("div", { class: "bar", style })),
      );
    });
  });
  const bars = table("bars", ["Step", "Operation", "Count", ""], rows);
  bars.style.setProperty("--decades", `${timeline.decades}`);
  bars.querySelector("thead th:last-child")?.append(axis(timeline));
  return scroller("The timeline as bars", bars);
}
