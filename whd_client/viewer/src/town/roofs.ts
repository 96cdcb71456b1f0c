/** Roofs. Each takes the top of a building's height, and says where it leaves the eaves. */

import { type Color, Vector3 } from "three";
import { along, type Mesher, type Paint, raised } from "./mesher";
import { Pattern } from "./patterns";
import { hips, widened } from "./skeleton";
import { edges, type Ring } from "./view";

const PITCH = 0.75; // rise over run
const MOST_OF_HEIGHT = 0.4; // that a roof may take
const DEEPEST_SLOPE = 5; // m; a wider building gets a flat top between its slopes
const OVERHANG = 0.3; // m
const PARAPET = 0.4; // m
const MOST_CORNERS = 150; // for a pitched roof; its cost grows with the cube of this

export interface Roofed {
  rings: Ring[]; // at z = 0
  bottom: number;
  top: number;
  rise: number; // of the roof, or 0 where the map does not say
  wall: Color;
  roof: Color;
}

/** Adds a roof of one of the map's shapes, or the nearest to it, and gives the height of its eaves. */
export function addRoof(solids: Mesher, building: Roofed, shape: string): number {
  const corners = building.rings.flat().length;
  if (shape === "flat" || corners > MOST_CORNERS) return flat(solids, building);
  if (shape === "gabled" && corners === 4) return gabled(solids, building);
  const isPointed = ["pyramidal", "cone", "dome", "onion"].includes(shape);
  return (isPointed && building.rings.length === 1 ? pointed : hipped)(solids, building);
}

function flat(solids: Mesher, { rings, top, wall, roof }: Roofed): number {
  const deck = rings.map((ring) => ring.map((corner) => raised(corner, top - PARAPET)));
  solids.polygon(deck, { colour: roof, pattern: Pattern.Asphalt, amount: 0.08 });
  for (const [a, b] of deck.flatMap((ring) => [...edges(ring)])) {
    solids.wall(b, a, 0, PARAPET, { colour: wall });
  }
  return top;
}

function gabled(solids: Mesher, building: Roofed): number {
  const [ring] = building.rings;
  const isLongFirst = ring[0].distanceTo(ring[1]) >= ring[1].distanceTo(ring[2]);
  const corners = isLongFirst ? ring : [...ring.slice(1), ring[0]];
  const run = corners[1].distanceTo(corners[2]) / 2;
  if (run < OVERHANG) return flat(solids, building);
  const eaves = eavesBelow(building, PITCH * run);
  const [a, b, c, d] = corners.map((corner) => raised(corner, eaves));
  const ridge = (p: Vector3, q: Vector3) => p.clone().lerp(q, 0.5).setZ(building.top);
  for (const [left, right, behindRight, behindLeft] of [
    [a, b, c, d],
    [c, d, a, b],
  ]) {
    const [topLeft, topRight] = [ridge(left, behindLeft), ridge(right, behindRight)];
    const over = (top: Vector3, low: Vector3) => top.clone().lerp(low, 1 + OVERHANG / run);
    const slope = [over(topLeft, left), over(topRight, right), topRight, topLeft];
    solids.face(slope, tiles(building), along(left, right));
    solids.face(slope.map((corner) => raised(corner, -0.05)).reverse(), { colour: building.wall });
    solids.face([right, behindRight, topRight], { colour: building.wall });
  }
  return eaves;
}

function pointed(solids: Mesher, building: Roofed): number {
  const [ring] = building.rings;
  const centre = ring.reduce((sum, corner) => sum.add(corner), new Vector3());
  centre.divideScalar(ring.length);
  const eaves = eavesBelow(building, 2 * centre.distanceTo(ring[0]));
  for (const [a, b] of edges(ring)) {
    const slope = [raised(a, eaves), raised(b, eaves), raised(centre, building.top)];
    solids.face(slope, tiles(building), along(a, b));
  }
  return eaves;
}

function hipped(solids: Mesher, building: Roofed): number {
  const rings = building.rings.map((ring) => widened(ring, OVERHANG));
  const { slopes, top, depth } = hips(rings, DEEPEST_SLOPE);
  if (depth < 2 * OVERHANG) return flat(solids, building);
  const eaves = eavesBelow(building, PITCH * depth);
  const pitch = (building.top - eaves) / depth;
  const lift = (ring: Ring) => ring.map(({ x, y, z }) => new Vector3(x, y, eaves + z * pitch));
  for (const slope of slopes) {
    if (slope.outline.length < 3) continue;
    solids.polygon([lift(slope.outline)], tiles(building), along(...slope.eaves));
  }
  if (top.length) solids.polygon(top.map(lift), { colour: building.roof });
  solids.polygon(rings.map(lift), { colour: building.wall }, undefined, "down");
  return eaves;
}

function eavesBelow({ bottom, top, rise }: Roofed, likelyRise: number): number {
  const height = top - bottom;
  return top - (rise && rise < height ? rise : Math.min(likelyRise, MOST_OF_HEIGHT * height));
}

function tiles({ roof }: Roofed): Paint {
  return { colour: roof, pattern: Pattern.Tiles };
}
