// A report lists a loop's first iterations one by one, which can be too many to take in. This sums them.
import type { Step } from "./report";

const LONGEST_BODY = 32;
const FEWEST_ITERATIONS = 3;

function follows(earlier: Step | undefined, later: Step | undefined): boolean {
  if (!earlier?.iteration || later?.label !== earlier.label) return false;
  return later.iteration === earlier.iteration + earlier.repeats;
}

/** The shortest loop body that starts at `start`, and the index at which its iterations end. */
function loopAt(steps: Step[], start: number): { body: number; end: number } {
  for (let body = 1; body <= LONGEST_BODY; body++) {
    let next = start + body;
    while (follows(steps[next - body], steps[next])) next++;
    const iterations = Math.floor((next - start) / body);
    if (iterations >= FEWEST_ITERATIONS) return { body, end: start + iterations * body };
  }
  return { body: 1, end: start + 1 };
}

function sum(first: Step, second: Step): Step {
  const operations = { ...first.operations };
  for (const [key, value] of Object.entries(second.operations)) operations[key] = (operations[key] ?? 0) + value;
  return { ...first, repeats: first.repeats + second.repeats, operations };
}

export function foldLoops(steps: Step[]): Step[] {
  const folded: Step[] = [];
  for (let start = 0; start < steps.length;) {
    const { body, end } = loopAt(steps, start);
    const loop = steps.slice(start, end);
    for (let at = 0; at < body; at++) folded.push(loop.filter((_, index) => index % body === at).reduce(sum));
    start = end;
  }
  return folded;
}
