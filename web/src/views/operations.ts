// What the two pictures of a timeline share: the kinds of operation, their colours and the log scale.
import { html } from "./dom";
import { whole } from "./format";
import type { Step } from "./report";

export interface Operation {
  key: string;
  name: string;
  colour: string;
}

// From the front row to the back: kinds that are usually few come first, so that they are not hidden.
const KNOWN: Operation[] = [
  { key: "barriers", name: "barriers", colour: "#d6455d" },
  { key: "threads", name: "threads", colour: "#8d99a8" },
  { key: "atomics", name: "atomics", colour: "#e377c2" },
  { key: "global_stores", name: "global stores", colour: "#7b5be0" },
  { key: "global_loads", name: "global loads", colour: "#3b82e6" },
  { key: "constant_loads", name: "constant loads", colour: "#9cc8f5" },
  { key: "local_accesses", name: "local accesses", colour: "#96613d" },
  { key: "shared_stores", name: "shared stores", colour: "#1b8f6b" },
  { key: "warp_operations", name: "warp operations", colour: "#c5aef2" },
  { key: "integer_ops", name: "integer operations", colour: "#c9b48f" },
  { key: "special_functions", name: "special functions", colour: "#93b72f" },
  { key: "other_flops", name: "other FLOPs", colour: "#f0cf45" },
  { key: "fma", name: "multiply-adds", colour: "#f28e2b" },
  { key: "shared_loads", name: "shared loads", colour: "#4ccfc4" },
  { key: "tensor_fma", name: "tensor multiply-adds", colour: "#b8399c" },
];

export interface Timeline {
  steps: Step[];
  /** Those that occur. */
  operations: Operation[];
  /** The scale ends at 10 to this power. */
  decades: number;
}

export function timelineOf(steps: Step[]): Timeline {
  const keys = new Set(steps.flatMap((step) => Object.keys(step.operations)));
  const unknown = [...keys].filter((key) => !KNOWN.some((known) => known.key === key));
  const operations = [
    ...KNOWN.filter(({ key }) => keys.has(key)),
    ...unknown.map((key) => ({ key, name: key.replaceAll("_", " "), colour: "#777777" })),
  ];
  const largest = steps.reduce((most, step) => Math.max(most, ...Object.values(step.operations)), 10);
  return { steps, operations, decades: Math.ceil(Math.log10(largest)) };
}

/** From 0 to 1. A count of 1 keeps a sliver. */
export const logShare = (timeline: Timeline, value: number) => Math.max(Math.log10(value) / timeline.decades, 0.01);

export function valuesOf(timeline: Timeline, step: Step): { operation: Operation; row: number; value: number }[] {
  const all = timeline.operations.map((operation, row) => ({
    operation,
    row,
    value: step.operations[operation.key] ?? 0,
  }));
  return all.filter(({ value }) => value > 0);
}

export function stepName({ label, iteration, repeats }: Step): string {
  if (iteration === null) return label;
  return repeats > 1
    ? `${label} #${whole(iteration)}–${whole(iteration + repeats - 1)}`
    : `${label} #${whole(iteration)}`;
}

export function swatch({ colour }: Operation): HTMLElement {
  return html("span", { class: "swatch", style: `background: ${colour}` });
}
