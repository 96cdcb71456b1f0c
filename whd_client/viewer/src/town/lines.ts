/** What runs along a line: tracks and markings on the ground, kerbs, railings and barriers on it. */

import { Color, type Vector3 } from "three";
import { along, type Mesher, type Paint, raised, strip } from "./mesher";
import { Pattern } from "./patterns";
import { CONCRETE, DECK_THICKNESS } from "./surfaces";
import { edges, type ShapeLayer, segments, unpack } from "./view";

/** The cross-section of something long, in metres. */
interface Beam {
  width: number;
  bottom: number;
  top: number;
  paint: Paint;
}

const TRACK: Paint = { colour: new Color("#a59c90"), pattern: Pattern.Track };
const MARKING: Paint = { colour: new Color("#e6e6e0") };
const IRON: Paint = { colour: new Color("#59636a") };

const BEAMS: Record<string, Beam[]> = {
  kerb: [{ width: 0.2, bottom: 0, top: 0.08, paint: { colour: new Color("#bfbcb6") } }],
  basin: [{ width: 0.35, bottom: 0, top: 0.35, paint: { colour: new Color("#cfc8ba") } }],
  hedge: [{ width: 0.7, bottom: 0, top: 1.2, paint: { colour: new Color("#5f9150") } }],
  wall: [{ width: 0.3, bottom: 0, top: 1.3, paint: { colour: new Color("#c2b6a3") } }],
  fence: [
    { width: 0, bottom: 0.45, top: 0.5, paint: IRON },
    { width: 0, bottom: 1, top: 1.06, paint: IRON },
  ],
  railing: [
    { width: 0.2, bottom: -DECK_THICKNESS, top: 0.35, paint: CONCRETE },
    { width: 0, bottom: 0.98, top: 1.05, paint: IRON },
  ],
};
const TRAM_GAUGE = 1.3; // m
const POSTED = new Set(["fence", "railing"]);
const POST_SPACING = 2.5; // m

export function addRailways(ground: Mesher, layers: ShapeLayer[]): void {
  for (const [a, b] of segmentsOf(layers, "railway")) {
    ground.face(strip(a, b, 3.4), TRACK, along(a, b));
  }
}

export function addLines(ground: Mesher, solids: Mesher, layers: ShapeLayer[]): void {
  for (const [a, b] of segmentsOf(layers, "tramway")) {
    const [right, rightAhead, leftAhead, left] = strip(a, b, TRAM_GAUGE);
    ground.face(strip(right, rightAhead, 0.09), IRON);
    ground.face(strip(left, leftAhead, 0.09), IRON);
  }
  for (const [a, b] of segmentsOf(layers, "marking")) {
    if (a.z === 0 && b.z === 0) ground.face(strip(a, b, 0.14), MARKING);
    else solids.face(strip(raised(a, 0.06), raised(b, 0.06), 0.14), MARKING);
  }
  for (const [kind, beams] of Object.entries(BEAMS)) {
    for (const [a, b] of segmentsOf(layers, kind)) {
      for (const beam of beams) addBeam(solids, a, b, beam);
      if (POSTED.has(kind)) addPosts(solids, a, b);
    }
  }
}

function* segmentsOf(layers: ShapeLayer[], kind: string): Generator<[Vector3, Vector3]> {
  for (const layer of layers.filter((each) => each.kind === kind)) {
    for (const [[line]] of unpack(layer.shapes)) yield* segments(line);
  }
}

function addBeam(solids: Mesher, a: Vector3, b: Vector3, beam: Beam): void {
  const { width, bottom, top, paint } = beam;
  const outline = width ? strip(a, b, width) : [a, b];
  const hasEnds = !width || top > 0.1; // those of low beams hide in their neighbours
  for (const [side, [from, to]] of [...edges(outline)].entries()) {
    if (hasEnds || side % 2 === 0) solids.wall(from, to, bottom, top, paint);
  }
  if (width) solids.face(strip(raised(a, top), raised(b, top), width), paint);
}

function addPosts(solids: Mesher, a: Vector3, b: Vector3): void {
  const length = a.distanceTo(b);
  for (let at = 0; at < length - 0.5; at += POST_SPACING) {
    const [from, to] = [at, at + 0.07].map((distance) => a.clone().lerp(b, distance / length));
    addBeam(solids, from, to, { width: 0, bottom: 0, top: 1, paint: IRON });
  }
}
