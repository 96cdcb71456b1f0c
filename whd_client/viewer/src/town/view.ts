/** Reads the drawing data of a town. docs/page.md describes the format. */

import { decode } from "@msgpack/msgpack";
import { Vector3 } from "three";
import type { Triple } from "../net/streams";

const VERSION = 1;

export interface Shapes {
  steps: Uint8Array;
  rings: Uint8Array;
  parts: Uint8Array;
}

export interface ShapeLayer {
  kind: string;
  shapes: Shapes;
  headings: number[];
}

export interface Buildings {
  shapes: Shapes;
  heights: number[];
  min_heights: number[];
  roof_heights: number[];
  uses: string[];
  roofs: string[];
  wall_colours: string[];
  roof_colours: string[];
}

export interface PlaceLabel {
  text: string;
  kind: string;
  at: Triple;
  reach: number;
}

export interface OwnScenery {
  rooms: number[][];
  ground: number;
  is_interior: boolean;
}

export interface TownView {
  version: number;
  scene: string;
  credit: string;
  focus: { x: number; y: number; radius: number };
  surfaces: ShapeLayer[];
  lines: ShapeLayer[];
  buildings: Buildings;
  props: ShapeLayer[];
  labels: PlaceLabel[];
  scenery?: OwnScenery | null;
}

/** A line, or a ring whose first point is not repeated. */
export type Ring = Vector3[];

export async function readView(gzipped: ArrayBuffer): Promise<TownView> {
  const stream = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  const view = decode(await new Response(stream).arrayBuffer()) as TownView;
  if (view.version !== VERSION) {
    throw new Error(
      `Its view has version ${view.version}, and this page reads ${VERSION}. ` +
        "Run the same townsfolk for the server and the city.",
    );
  }
  return view;
}

/** Each shape's rings, with its index. */
export function* unpack(shapes: Shapes): Generator<[rings: Ring[], index: number]> {
  const [steps, sizes, parts] = [shapes.steps, shapes.rings, shapes.parts].map(
    (bytes) => new Int32Array(bytes.slice().buffer),
  );
  const centimetres = new Vector3();
  const step = new Vector3();
  let [point, ring] = [0, 0];
  const nextPoint = () =>
    centimetres
      .add(step.fromArray(steps, 3 * point++))
      .clone()
      .divideScalar(100);
  const nextRing = () => Array.from({ length: sizes[ring++] }, nextPoint);
  for (const [index, length] of parts.entries()) yield [Array.from({ length }, nextRing), index];
}

export function* segments(line: Ring): Generator<[Vector3, Vector3]> {
  for (let index = 1; index < line.length; index++) yield [line[index - 1], line[index]];
}

export function edges(ring: Ring): Generator<[Vector3, Vector3]> {
  return segments([...ring, ring[0]]);
}
