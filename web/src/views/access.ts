// One access of a launch, chosen from a list: what it costs, and where a warp's lanes go.
import { fill, html, note, onKeys, picker, scroller } from "./dom";
import { place, plural, rough, whole } from "./format";
import { addressPicture, bankPicture } from "./lanes";
import type { Access, Device } from "./report";

export interface AccessView {
  element: HTMLElement;
  /** Chooses an access, scrolls to it and focuses the list. */
  reveal(access: Access): void;
}

const waste = (access: Access) => access.cost - access.ideal_cost;

function cost({ space }: Access, count: number): string {
  return space === "global" ? plural(count, "sector") : plural(count, "pass", "passes");
}

function name(access: Access): string {
  const excess = waste(access) > 0 ? `, ${rough(access.cost / access.ideal_cost)}× the fewest` : "";
  return `${place(access.file, access.line)}:${access.column} ${access.space} ${access.kind}, ${access.bytes} B a lane${excess}`;
}

function verdict(access: Access): HTMLElement {
  const { sample } = access;
  const wasteful = sample.cost > sample.ideal_cost;
  const ideal = wasteful ? ` where ${whole(sample.ideal_cost)} would do` : ", the fewest possible";
  return html(
    "p",
    { class: "verdict" },
    `Warp ${sample.warp} of block ${whole(sample.block)} takes `,
    html("strong", { class: wasteful ? "fault" : undefined }, cost(access, sample.cost), ideal),
    `. In the launch: ${plural(access.requests, "request")}, ${cost(access, access.cost)}`,
    waste(access) > 0 ? ` where ${whole(access.ideal_cost)} would do.` : ".",
  );
}

function laneText({ sample, space, bytes }: Access, device: Device, lane: number): string {
  const address = sample.addresses[lane] ?? null;
  if (address === null) return `Lane ${lane} is inactive.`;
  const start = `Lane ${lane}: address ${whole(address)}`;
  if (space !== "shared") return `${start}, sector ${whole(Math.floor(address / device.sector_bytes))}.`;
  const [first, last] = [address, address + bytes - 1].map((at) => Math.floor(at / device.bank_bytes) % device.banks);
  return first === last ? `${start}, bank ${first}.` : `${start}, banks ${first} to ${last}.`;
}

function captioned(title: string, caption: string, picture: SVGElement): HTMLElement {
  return html("figure", {}, html("figcaption", {}, html("h3", {}, title), note(caption)), picture);
}

function pictures(access: Access, device: Device): HTMLElement[] {
  const origin = access.space === "shared" ? "the start of shared memory" : "the 128-byte boundary below the lowest";
  const boxes = `A box is ${device.sector_bytes} bytes, filled where lanes use it; untouched ones are left out.`;
  const addresses = captioned(
    "Lanes to addresses",
    `${boxes} Addresses count from ${origin}.`,
    addressPicture(access, device),
  );
  if (access.space !== "shared") return [addresses];
  const grouped = access.bytes * access.sample.addresses.length > device.banks * device.bank_bytes;
  const rule =
    "A bank serves one word a pass. A cell is a word, with its lane or the number of lanes that share it." +
    (grouped ? " This request is served a group of lanes at a time, so passes can outnumber the deepest stack." : "");
  return [captioned("Lanes to banks", rule, bankPicture(access, device)), addresses];
}

/** The pictures, in which the pointer or the arrow keys follow one lane. */
function explorer(access: Access, device: Device): HTMLElement[] {
  const readout = html("output", { class: "note" }, "Point at a lane, or use the left and right arrow keys.");
  const frame = scroller("The lanes of one warp", html("div", {}, pictures(access, device)));
  const count = access.sample.addresses.length;
  let current = -1;
  const follow = (lane: number) => {
    current = lane;
    for (const part of frame.querySelectorAll("[data-lanes]"))
      part.classList.toggle("chosen", part.matches(`[data-lanes~="${lane}"]`));
    readout.textContent = laneText(access, device, lane);
  };
  frame.addEventListener("pointerover", ({ target }) => {
    const lanes = (target as Element).closest<SVGElement>("[data-lanes]")?.dataset.lanes;
    if (lanes) follow(parseInt(lanes));
  });
  onKeys(frame, {
    ArrowRight: () => follow((current + 1) % count),
    ArrowLeft: () => follow((current > 0 ? current : count) - 1),
  });
  return [frame, readout];
}

/** Starts at the access that wastes most. */
export function accessView(accesses: Access[], device: Device): AccessView {
  const detail = html("div");
  const show = (index: number) => {
    const access = accesses[index];
    list.select.selectedIndex = index;
    if (access) fill(detail, [verdict(access), ...explorer(access, device)]);
  };
  const list = picker("Access", accesses.map(name), show);
  const wastes = accesses.map(waste);
  show(wastes.indexOf(Math.max(...wastes)));
  const contents = accesses.length > 0 ? [list.element, detail] : note("This launch made no access to show.");
  const element = html("div", { class: "access" }, contents);
  return {
    element,
    reveal(access) {
      show(accesses.indexOf(access));
      element.scrollIntoView({ block: "center" });
      list.select.focus({ preventScroll: true });
    },
  };
}
