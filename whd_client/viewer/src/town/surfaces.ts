/** Land cover and paving: painted on the ground, or as decks above it. */

import { Color, MathUtils, Vector3 } from "three";
import { along, type Mesher, type Paint, raised } from "./mesher";
import { Pattern } from "./patterns";
import { type Ring, type ShapeLayer, unpack } from "./view";

const ASPHALT = new Color("#74787f");
const LAND_REACH = 60_000; // m
const LAND_TILE = 2000; // m; across much larger faces, depth and shadows lose their precision
const LAND: Paint = { colour: new Color("#b7c79a"), pattern: Pattern.Grass, amount: 0.05 };
export const CONCRETE: Paint = { colour: new Color("#b9b5ac") };
export const DECK_THICKNESS = 0.5; // m

const COVER: Record<string, Paint> = {
  yard: { colour: new Color("#c5c2b6"), pattern: Pattern.Asphalt, amount: 0.05 },
  green: { colour: new Color("#97bf75"), pattern: Pattern.Grass, amount: 0.16 },
  wood: { colour: new Color("#7fae6b"), pattern: Pattern.Grass, amount: 0.22 },
  water: { colour: new Color("#6cadd0"), pattern: Pattern.Water, amount: 0.14 },
};

const PAVING: Record<string, Paint> = {
  tunnel: { colour: new Color("#55565a") },
  carriageway: { colour: ASPHALT, pattern: Pattern.Asphalt, amount: 0.07 },
  crossing: { colour: ASPHALT, pattern: Pattern.Zebra, amount: 1 },
  "unmarked crossing": { colour: ASPHALT, pattern: Pattern.Zebra, amount: 0.13 },
  sidewalk: { colour: new Color("#d3cfc6"), pattern: Pattern.Slabs, amount: 0.7 },
  path: { colour: new Color("#d7d1c5"), pattern: Pattern.Slabs, amount: 0.7 },
  square: { colour: new Color("#d9cfbe"), pattern: Pattern.Slabs, amount: 0.7 },
  steps: { colour: new Color("#bdb4a5"), pattern: Pattern.Slabs, amount: 0.35 },
};

/** The bare land out to the horizon, and what grows or flows on it. */
export function addCover(ground: Mesher, layers: ShapeLayer[]): void {
  for (let x = -LAND_REACH; x < LAND_REACH; x += LAND_TILE) {
    for (let y = -LAND_REACH; y < LAND_REACH; y += LAND_TILE) {
      const corner = (east: number, north: number) => new Vector3(x + east, y + north, 0);
      const far = LAND_TILE;
      ground.face([corner(0, 0), corner(far, 0), corner(far, far), corner(0, far)], LAND);
    }
  }
  for (const { kind, shapes } of layers.filter((layer) => layer.kind in COVER)) {
    for (const [rings] of unpack(shapes)) ground.polygon(rings, COVER[kind]);
  }
}

export function addPaving(ground: Mesher, solids: Mesher, layers: ShapeLayer[]): void {
  for (const { kind, shapes, headings } of layers) {
    const paint = PAVING[kind.replace(/ deck$/, "")];
    if (!paint) continue;
    for (const [rings, index] of unpack(shapes)) {
      if (kind.endsWith(" deck")) addDeck(solids, rings[0], paint);
      else if (headings.length) ground.polygon(rings, paint, turned(rings[0][0], headings[index]));
      else ground.polygon(rings, paint);
    }
  }
}

function turned(origin: Vector3, degrees: number) {
  const angle = MathUtils.degToRad(degrees);
  return along(origin, new Vector3(Math.cos(angle), Math.sin(angle), 0).add(origin));
}

function addDeck(solids: Mesher, triangle: Ring, paint: Paint): void {
  // The foot of a ramp must not sink into the ground.
  solids.face(
    triangle.map((corner) => raised(corner, 0.02)),
    paint,
  );
  solids.face(triangle.map((corner) => raised(corner, -DECK_THICKNESS)).reverse(), CONCRETE);
}
