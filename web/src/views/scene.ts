// Draws a timeline as blocks in space: steps along x, kinds of operation along z, the log of the count up y.
// three.js does the geometry and the result is SVG, because a machine without a GPU often has no WebGL either.
import { OrthographicCamera } from "three/src/cameras/OrthographicCamera.js";
import { Box2 } from "three/src/math/Box2.js";
import { Vector2 } from "three/src/math/Vector2.js";
import { Vector3 } from "three/src/math/Vector3.js";
import { svg } from "./dom";
import { short } from "./format";
import { type Timeline, logShare, stepName, valuesOf } from "./operations";

/** In degrees. */
export interface Angles {
  yaw: number;
  pitch: number;
}

type Point = [x: number, y: number, z: number];

const HEIGHT = 3.6; // of the tallest possible block; a row is 1 deep
const LONGEST = 22; // more steps than this get thinner layers
const GAP = 0.17; // around a block, as a share of its cell
const LINE_PX = 12;
const LETTER_PX = 6.2;

/** The floor's size, and how it lands on the screen. */
class Stage {
  readonly length: number;
  readonly depth: number;
  readonly layer: number;
  /** Towards the viewer. */
  readonly eye: Vector3;
  private readonly camera = new OrthographicCamera();
  private readonly scale: number;
  private readonly offset: Vector2;

  constructor(timeline: Timeline, { yaw, pitch }: Angles, width: number, height: number) {
    this.length = Math.min(timeline.steps.length, LONGEST);
    this.layer = this.length / timeline.steps.length;
    this.depth = timeline.operations.length;
    this.eye = new Vector3().setFromSphericalCoords(1, ((90 - pitch) * Math.PI) / 180, (yaw * Math.PI) / 180);
    this.camera.position.copy(this.eye);
    this.camera.lookAt(0, 0, 0);
    this.camera.updateMatrixWorld();

    const bounds = new Box2();
    for (const x of [0, this.length])
      for (const y of [0, HEIGHT]) for (const z of [0, this.depth]) bounds.expandByPoint(this.flatten([x, y, z]));
    const reach = new Box2(new Vector2(-40, -12), new Vector2(40, 12))
      .expandByPoint(this.labelReach(timeline.steps.map(stepName), [0, 0, this.eye.z >= 0 ? 1 : -1]))
      .expandByPoint(
        this.labelReach(
          timeline.operations.map(({ name }) => name),
          [this.eye.x >= 0 ? 1 : -1, 0, 0],
        ),
      );
    const room = new Box2(reach.min.negate(), new Vector2(width, height).sub(reach.max));
    const fit = room.getSize(new Vector2()).divide(bounds.getSize(new Vector2()));
    this.scale = Math.min(fit.x, fit.y);
    this.offset = room.getCenter(new Vector2()).addScaledVector(bounds.getCenter(new Vector2()), -this.scale);
  }

  private flatten(point: Point): Vector2 {
    const { x, y } = new Vector3(...point).project(this.camera);
    return new Vector2(x, -y);
  }

  /** How far the longest of `names` sticks out of the floor, on the screen. */
  private labelReach(names: string[], outwards: Point): Vector2 {
    const letters = names.reduce((most, name) => Math.max(most, name.length), 0);
    return this.flatten(outwards).setLength(LINE_PX + letters * LETTER_PX);
  }

  project(point: Point): Vector2 {
    return this.flatten(point).multiplyScalar(this.scale).add(this.offset);
  }

  /** How far a move in space goes on the screen. */
  move(by: Point): Vector2 {
    return this.flatten(by).multiplyScalar(this.scale);
  }

  points(...corners: Point[]): string {
    return corners
      .map((corner) =>
        this.project(corner)
          .toArray()
          .map((at) => at.toFixed(1))
          .join(),
      )
      .join(" ");
  }

  /** Of two values along an axis, the one nearer to the viewer, then the other. */
  nearFirst(axis: "x" | "z", low: number, high: number): [number, number] {
    return this.eye[axis] >= 0 ? [high, low] : [low, high];
  }
}

function floor(stage: Stage, timeline: Timeline): SVGElement[] {
  return timeline.steps.map((_, step) => {
    const [from, to] = [(step + 0.04) * stage.layer, (step + 0.96) * stage.layer];
    const points = stage.points([from, 0, 0], [to, 0, 0], [to, 0, stage.depth], [from, 0, stage.depth]);
    return svg("polygon", { class: "layer", points, "data-step": step });
  });
}

/** A line for each power of ten, on the two far walls. */
function walls(stage: Stage, { decades }: Timeline): SVGElement[] {
  const [nearX, farX] = stage.nearFirst("x", 0, stage.length);
  const [nearZ, farZ] = stage.nearFirst("z", 0, stage.depth);
  const every = Math.ceil(LINE_PX / stage.move([0, HEIGHT / decades, 0]).length());
  const parts = [];
  for (let decade = 0; decade <= decades; decade += every) {
    const y = (decade / decades) * HEIGHT;
    const [end, otherEnd] = [stage.project([farX, y, nearZ]), stage.project([nearX, y, farZ])];
    const side = end.x < otherEnd.x ? -1 : 1;
    const at = { x: end.x + 6 * side, y: end.y - 3, "text-anchor": side < 0 ? "end" : "start" };
    parts.push(
      svg("polyline", { class: "rule", points: stage.points([farX, y, nearZ], [farX, y, farZ], [nearX, y, farZ]) }),
      svg("text", { class: "tick", ...at }, short(10 ** decade)),
    );
  }
  return parts;
}

/** Names that run outwards from an edge of the floor, the right way up, thinned out where they would overlap. */
function edgeLabels(stage: Stage, names: string[], first: Point, next: Point, outwards: Point): SVGElement[] {
  const along = stage.move(outwards).normalize();
  const spacing = stage.move(next);
  const every = Math.ceil(LINE_PX / Math.abs(spacing.cross(along)));
  const flipped = along.x < 0;
  const angle = (along.angle() * 180) / Math.PI + (flipped ? 180 : 0);
  return names.flatMap((name, index) => {
    if (index % every !== 0) return [];
    const at = stage.project(first).addScaledVector(spacing, index).addScaledVector(along, 8);
    const transform = `translate(${at.x} ${at.y}) rotate(${angle})`;
    return svg("text", { transform, "text-anchor": flipped ? "end" : "start" }, name);
  });
}

function labels(stage: Stage, { steps, operations }: Timeline): SVGElement[] {
  const [x] = stage.nearFirst("x", 0, stage.length);
  const [z] = stage.nearFirst("z", 0, stage.depth);
  const kinds = operations.map(({ name }) => name);
  return [
    ...edgeLabels(stage, steps.map(stepName), [stage.layer / 2, 0, z], [stage.layer, 0, 0], [0, 0, z ? 1 : -1]),
    ...edgeLabels(stage, kinds, [x, 0, stage.depth - 0.5], [0, 0, -1], [x ? 1 : -1, 0, 0]),
  ];
}

/** The three faces of a block that the viewer sees. */
function faces(stage: Stage, step: number, cell: number, y: number): SVGElement[] {
  const [x, farX] = stage.nearFirst("x", (step + GAP) * stage.layer, (step + 1 - GAP) * stage.layer);
  const [z, farZ] = stage.nearFirst("z", cell + GAP, cell + 1 - GAP);
  return [
    svg("polygon", { class: "side", points: stage.points([x, 0, z], [x, 0, farZ], [x, y, farZ], [x, y, z]) }),
    svg("polygon", { class: "front", points: stage.points([x, 0, z], [farX, 0, z], [farX, y, z], [x, y, z]) }),
    svg("polygon", { class: "top", points: stage.points([x, y, z], [farX, y, z], [farX, y, farZ], [x, y, farZ]) }),
  ];
}

// Blocks stand in the cells of a grid, so painting the farthest cell first hides exactly what should be hidden.
function blocks(stage: Stage, timeline: Timeline): SVGElement[] {
  const all = timeline.steps.flatMap((contents, step) =>
    valuesOf(timeline, contents).map(({ operation, row, value }) => {
      const cell = stage.depth - 1 - row;
      const attributes = {
        class: "block",
        color: operation.colour,
        "data-step": step,
        "data-operation": operation.key,
      };
      return {
        nearness: stage.eye.x * step * stage.layer + stage.eye.z * cell,
        node: svg("g", attributes, faces(stage, step, cell, logShare(timeline, value) * HEIGHT)),
      };
    }),
  );
  return all.sort((a, b) => a.nearness - b.nearness).map(({ node }) => node);
}

/** Layers and blocks carry `data-step`, and blocks `data-operation` too. */
export function drawScene(timeline: Timeline, angles: Angles, width: number, height: number): SVGElement[] {
  const stage = new Stage(timeline, angles, width, height);
  return [floor, walls, labels, blocks].flatMap((draw) => draw(stage, timeline));
}
