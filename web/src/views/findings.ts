// What is worth fixing, and what changed since a baseline.
import { button, html, note, scroller, table } from "./dom";
import { place, rough, whole } from "./format";
import type { Advice, Baseline } from "./report";

const LEADING = 3;

/** The first few, with the rest behind a disclosure. `follow` is called when a place is clicked. */
export function adviceView(advice: Advice[], follow: (advice: Advice) => void): HTMLElement {
  if (advice.length === 0) return note("Nothing stands out in the counts.");
  const items = advice.map((each) => {
    const where = each.file && each.line ? `${place(each.file, each.line)} in ${each.kernel}` : each.kernel;
    const link = button(where, () => follow(each), { class: "link" });
    return html("li", {}, link, html("p", {}, each.message), note(each.remedy));
  });
  const rest = items.splice(LEADING);
  const more = html(
    "details",
    {},
    html("summary", {}, `${rest.length} more`),
    html("ol", { start: LEADING + 1 }, rest),
  );
  return html("div", { class: "advice" }, html("ol", {}, items), rest.length > 0 && more);
}

export function baselineView({ file, regressed, added, removed, changes }: Baseline): HTMLElement {
  const changed = changes.length + added.length + removed.length > 0;
  const rows = changes.map(({ kernel, count, before, after, regression }) => {
    const change = before === 0 ? "new" : `${after > before ? "+" : ""}${rough((100 * (after - before)) / before)}%`;
    const cells = [kernel, count, whole(before), whole(after), regression ? `${change}, a regression` : change];
    return html(
      "tr",
      { class: regression ? "fault" : undefined },
      cells.map((cell) => html("td", {}, cell)),
    );
  });
  return html(
    "div",
    {},
    html("p", { class: "verdict" }, `${regressed ? "Regressed" : changed ? "Changed" : "No change"} since ${file}.`),
    rows.length > 0 && scroller("Changes", table("changes", ["Kernel", "Count", "Before", "After", "Change"], rows)),
    added.length > 0 && note(`New kernels: ${added.join(", ")}`),
    removed.length > 0 && note(`Kernels that no longer run: ${removed.join(", ")}`),
  );
}
