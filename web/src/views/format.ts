// Numbers and places as people read them. The locale is fixed, so that a report reads the same for everyone.

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const ROUGH = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

export const whole = (value: number) => WHOLE.format(value);
export const rough = (value: number) => ROUGH.format(value);
export const plural = (count: number, one: string, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;

/** Never rounds to 0% or 100% what is not. */
export function percent(share: number): string {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${whole(share * 100)}%`;
}

function scaled(value: number, base: number, units: string[]): string {
  let unit = 0;
  for (; value >= base && unit < units.length - 1; unit++) value /= base;
  return `${rough(value)}${units[unit]}`;
}

export const short = (value: number) => scaled(value, 1000, ["", "k", "M", "G", "T", "P"]);
export const bytes = (value: number) => scaled(value, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
export const place = (file: string, line: number) => `${file.split("/").at(-1)}${line ? `:${line}` : ""}`;
