// A launch's headline figures.
import { countBasis, figureTile } from "./basis";
import { html } from "./dom";
import { bytes, percent, plural, whole } from "./format";
import type { Counts, Launch, Occupancy } from "./report";

/** The sum of the named counts. */
export const total = (counts: Counts, ...keys: string[]) => keys.reduce((sum, key) => sum + (counts[key] ?? 0), 0);

function occupancyTile({ fraction, limit, registers, registers_source }: Occupancy): HTMLElement {
  const guessed = registers_source === "estimate";
  const detail = `limited by ${limit}; ${plural(registers, "register")} ${guessed ? "guessed" : `by ${registers_source}`}`;
  return figureTile("Occupancy", percent(fraction), guessed ? "estimated" : "modelled", detail);
}

export function summaryView(launch: Launch): HTMLElement {
  const basis = countBasis(launch);
  const count = (...keys: string[]) => total(launch.counts, ...keys);
  const traffic = (level: string) => bytes(total(launch.modelled, `${level}_read_bytes`, `${level}_write_bytes`));
  const sectors = count("global_load_sectors", "global_store_sectors");
  const ideal = count("global_load_ideal_sectors", "global_store_ideal_sectors");
  const tensor = count("tensor_fma");
  const size = `${plural(launch.blocks, "block")}, ${plural(launch.warps, "warp")}`;
  const work = plural(count("fma") + tensor, "multiply-add") + (tensor ? `, ${whole(tensor)} on tensor cores` : "");
  const passes = plural(count("shared_load_passes", "shared_store_passes"), "pass", "passes");
  const branches = plural(count("divergent_branches"), "divergent branch", "divergent branches");
  const coalescing = `${plural(sectors, "sector")}; the fewest is ${whole(ideal)}`;
  return html(
    "dl",
    { class: "tiles" },
    figureTile("Threads", launch.threads, "counted", size),
    figureTile("FLOPs", count("flops") + 2 * tensor, basis, work),
    sectors > 0 && figureTile("Coalescing", percent(ideal / sectors), basis, coalescing),
    figureTile("Bank conflicts", count("shared_bank_conflicts"), basis, `in ${passes}`),
    launch.lane_use !== null && figureTile("Lane use", percent(launch.lane_use), basis, branches),
    figureTile("Barriers", count("barriers"), basis, "over all blocks"),
    figureTile("DRAM traffic", traffic("dram"), "modelled", `${traffic("l2")} at L2`),
    launch.occupancy && occupancyTile(launch.occupancy),
  );
}
