// Pictures of one warp's request: which address, and which bank, each lane goes to.
// Whatever belongs to lanes lists them in `data-lanes`.
import { svg } from "./dom";
import { whole } from "./format";
import type { Access, Device } from "./report";

const WIDTH = 1056;
const GUTTER = 40;
const LANE_HEIGHT = 22;
const TARGET_Y = 104;

/** The lanes that touch each unit of memory, by the unit's number, in order of address. */
function lanesByUnit({ sample, bytes }: Access, unitBytes: number): Map<number, number[]> {
  const units = new Map<number, number[]>();
  sample.addresses.forEach((address, lane) => {
    if (address === null) return;
    for (let unit = Math.floor(address / unitBytes); unit * unitBytes < address + bytes; unit++)
      units.set(unit, [...(units.get(unit) ?? []), lane]);
  });
  return new Map([...units].sort(([a], [b]) => a - b));
}

function box(name: string, lanes: number[], [x, y, width, height]: [number, number, number, number], text = "") {
  return svg(
    "g",
    { class: name, "data-lanes": lanes.join(" ") },
    svg("rect", { x: x + 1, y, width: Math.max(width - 2, 1), height, rx: 2 }),
    text && svg("text", { x: x + width / 2, y: y + height / 2 }, text),
  );
}

/** The row of lanes, each wired to the x that `target` gives its address. */
function wiredLanes({ sample }: Access, target: (address: number) => number): SVGElement[] {
  const width = WIDTH / sample.addresses.length;
  const middle = (LANE_HEIGHT + TARGET_Y) / 2;
  return sample.addresses.flatMap((address, lane) => {
    const cell = box(
      address === null ? "lane inactive" : "lane",
      [lane],
      [lane * width, 0, width, LANE_HEIGHT],
      `${lane}`,
    );
    if (address === null) return [cell];
    const [from, to] = [(lane + 0.5) * width, target(address)];
    const d = `M${from},${LANE_HEIGHT} C${from},${middle} ${to},${middle} ${to},${TARGET_Y}`;
    return [svg("path", { class: "wire", d, "data-lanes": lane }), cell];
  });
}

/** `rows` names rows in the left margin, by their y. */
function picture(label: string, height: number, rows: Record<string, number>, parts: SVGElement[]): SVGElement {
  const names = Object.entries({ lane: LANE_HEIGHT / 2, ...rows });
  return svg(
    "svg",
    { class: "lanes", viewBox: `${-GUTTER} -1 ${WIDTH + GUTTER} ${height}`, role: "img", "aria-label": label },
    names.map(([name, y]) => svg("text", { class: "row", x: -GUTTER, y }, name)),
    parts,
  );
}

/** Sectors that the request touches, side by side, with a break where others lie between them. */
export function addressPicture(access: Access, { sector_bytes }: Device): SVGElement {
  const sectors = lanesByUnit(access, sector_bytes);
  const slots = new Map<number, number>();
  let used = 0;
  for (const sector of sectors.keys()) {
    if (used > 0 && !sectors.has(sector - 1)) used += 0.35;
    slots.set(sector, used++);
  }
  const width = Math.min(WIDTH / used, WIDTH / 4);
  const xOf = (address: number) => {
    const slot = slots.get(Math.floor(address / sector_bytes)) ?? 0;
    return (WIDTH - used * width) / 2 + (slot + (address % sector_bytes) / sector_bytes) * width;
  };
  const accessWidth = (access.bytes / sector_bytes) * width;

  const parts: SVGElement[] = [];
  let freeFrom = 0;
  for (const [sector, lanes] of sectors) {
    const [x, label] = [xOf(sector * sector_bytes), whole(sector * sector_bytes)];
    parts.push(box("sector", lanes, [x, TARGET_Y, width, 28]));
    const end = x + label.length * 6.5;
    if (x < freeFrom || end > WIDTH) continue;
    parts.push(svg("text", { class: "address", x: x + 1, y: TARGET_Y + 40 }, label));
    freeFrom = end + 12;
  }
  for (const address of new Set(access.sample.addresses)) {
    if (address === null) continue;
    const lanes = access.sample.addresses.flatMap((other, lane) => (other === address ? lane : []));
    parts.push(box("used", lanes, [xOf(address), TARGET_Y + 6, Math.max(accessWidth, 4), 16]));
  }
  parts.push(...wiredLanes(access, (address) => xOf(address) + accessWidth / 2));
  return picture("Lanes to addresses", TARGET_Y + 52, { sector: TARGET_Y + 14, byte: TARGET_Y + 40 }, parts);
}

/** Under each bank, a cell for each distinct word that the request wants from it. */
export function bankPicture(access: Access, { banks, bank_bytes }: Device): SVGElement {
  const { cost, ideal_cost } = access.sample;
  const stacks = Array.from({ length: banks }, (): number[][] => []);
  for (const [word, lanes] of lanesByUnit(access, bank_bytes)) stacks[word % banks]?.push(lanes);
  const tallest = Math.max(...stacks.map((stack) => stack.length));
  const [width, height] = [WIDTH / banks, Math.min(18, 220 / tallest)];
  const top = TARGET_Y + LANE_HEIGHT + 3;

  const parts = stacks.flatMap((stack, bank) => [
    box("bank", stack.flat(), [bank * width, TARGET_Y, width, LANE_HEIGHT], `${bank}`),
    ...stack.map((lanes, depth) => {
      const name = cost > ideal_cost && depth >= ideal_cost ? "word conflict" : "word";
      const text = lanes.length > 1 ? `×${lanes.length}` : `${lanes[0]}`;
      return box(name, lanes, [bank * width, top + depth * height, width, height - 1.5], height >= 13 ? text : "");
    }),
  ]);
  const wires = wiredLanes(access, (address) => ((Math.floor(address / bank_bytes) % banks) + 0.5) * width);
  const rows = { bank: TARGET_Y + LANE_HEIGHT / 2, words: top + 8 };
  return picture("Lanes to banks", top + tallest * height + 4, rows, [...parts, ...wires]);
}
