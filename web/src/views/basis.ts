// Every figure says what it rests on, in a word as well as by its look.
import { brief, html } from "./dom";
import type { Launch } from "./report";

const MEANINGS = {
  counted: "exact, from executing the kernel",
  sampled: "counted in some blocks, and scaled to the grid",
  modelled: "from a model of the device",
  estimated: "a rough guess",
  specified: "from the device's specification",
  measured: "timed on real hardware",
  predicted: "a forecast for the device",
};

export type Basis = keyof typeof MEANINGS;

export const countBasis = (launch: Launch): Basis => (launch.sampled ? "sampled" : "counted");

export function badge(basis: Basis): HTMLElement {
  return html("span", { class: `badge ${basis}`, title: MEANINGS[basis] }, basis);
}

/** Explains the badges that appear inside `root`. */
export function basisKey(root: Element): HTMLElement {
  const used = (Object.keys(MEANINGS) as Basis[]).filter((basis) => root.querySelector(`.badge.${basis}`));
  return html(
    "ul",
    { class: "legend" },
    used.map((basis) => html("li", {}, badge(basis), MEANINGS[basis])),
  );
}

export function figureTile(label: string, value: string | number, basis: Basis, detail: string): HTMLElement {
  const exact = basis === "counted" || basis === "measured" || basis === "specified";
  return html(
    "div",
    { class: `tile ${basis}` },
    html("dt", {}, label, badge(basis)),
    html("dd", { class: "value" }, !exact && "≈ ", typeof value === "number" ? brief(value, 1e9) : value),
    html("dd", { class: "note" }, detail),
  );
}
