/** Buildings, with the looks that the map gives them, and likely ones where it is silent. */

import { Color, ShapeUtils, type Vector3 } from "three";
import { chanceAt, pickAt } from "./chance";
import { along, type Mesher, raised } from "./mesher";
import { Pattern } from "./patterns";
import { addRoof, type Roofed } from "./roofs";
import { type Buildings, edges, unpack } from "./view";

const palette = (colours: string) => colours.split(" ").map((colour) => new Color(colour));
const WALLS = palette("#f1e6d0 #ecd9b4 #e6c9a3 #efe9df #dfb9a0 #d9d5cb #e9d7c6 #cfd6d2 #d6a58a");
const PITCHED_ROOFS = palette("#b0705a #a36552 #ba8268 #94685a #7d858e #8f847c #6f7880");
const FLAT_ROOFS = palette("#a9aaa8 #b8b5ae #989da1");
const PLASTER = new Color("#d9d2c5");

const STOREY = 3.1; // m
const BAY = 2.8; // m of wall for each window
const HALL_STOREY = 8; // m
const TALLEST_PITCHED = 32; // m
const LARGEST_PITCHED = 5000; // m²
const LARGEST_HOUSE = 220; // m²

const uses = (words: string) => new Set(words.split(" "));
const BLANK = uses("garage garages shed hut roof carport service silo storage_tank greenhouse");
const HALLS = uses("church cathedral chapel mosque temple synagogue train_station tower");
const FLAT = uses("industrial warehouse retail office commercial parking garages roof hospital");

export function addBuildings(solids: Mesher, buildings: Buildings): void {
  for (const [rings, index] of unpack(buildings.shapes)) {
    const [spot] = rings[0];
    const use = buildings.uses[index];
    const area = ShapeUtils.area(rings[0]);
    const top = buildings.heights[index];
    const shape = buildings.roofs[index] || likelyRoof(spot, use, area, top);
    const roofs = shape === "flat" ? FLAT_ROOFS : PITCHED_ROOFS;
    const building: Roofed = {
      rings,
      bottom: buildings.min_heights[index],
      // Overlapping roofs of one height would flicker.
      top: top + 0.1 * chanceAt(spot, 0),
      rise: buildings.roof_heights[index],
      wall: mappedColour(buildings.wall_colours[index]) ?? pickAt(spot, 1, WALLS),
      roof: mappedColour(buildings.roof_colours[index]) ?? pickAt(spot, 2, roofs),
    };
    const eaves = addRoof(solids, building, shape);
    addWalls(solids, building, eaves, facade(use, area, top, shape));
  }
}

function likelyRoof(spot: Vector3, use: string, area: number, height: number): string {
  if (FLAT.has(use) || height > TALLEST_PITCHED || area > LARGEST_PITCHED) return "flat";
  return area < LARGEST_HOUSE ? pickAt(spot, 3, ["gabled", "gabled", "hipped"]) : "hipped";
}

function facade(use: string, area: number, height: number, roof: string): Pattern {
  if (BLANK.has(use) || area < 12) return Pattern.Blank;
  if (HALLS.has(use)) return Pattern.Hall;
  if (roof === "flat" && (FLAT.has(use) || height > TALLEST_PITCHED)) return Pattern.Offices;
  return area > LARGEST_HOUSE && height > 3 * STOREY ? Pattern.Shops : Pattern.House;
}

/** A colour word or code from the map. Those are often pure "red" or "black", so it is softened. */
function mappedColour(text: string): Color | undefined {
  const name = text.toLowerCase().replace(/[\s_-]/g, "");
  if (/^#([\da-f]{3}){1,2}$/.test(name)) return new Color(name).lerp(PLASTER, 0.06);
  return Object.hasOwn(Color.NAMES, name) ? new Color(name).lerp(PLASTER, 0.25) : undefined;
}

function addWalls(solids: Mesher, building: Roofed, eaves: number, windows: Pattern): void {
  const { rings, bottom, wall } = building;
  const height = eaves - bottom;
  const storeys = Math.max(
    1,
    Math.round(height / (windows === Pattern.Hall ? HALL_STOREY : STOREY)),
  );
  for (const [a, b] of rings.flatMap((ring) => [...edges(ring)])) {
    const length = a.distanceTo(b);
    const bays = Math.floor(length / BAY + 0.25);
    const pattern = bays && height > 2.2 ? windows : Pattern.Blank;
    const metres = along(a, b);
    solids.wall(a, b, bottom, eaves, { colour: wall, pattern, amount: storeys }, (point) => [
      (metres(point)[0] / length) * bays,
      ((point.z - bottom) / height) * storeys,
    ]);
  }
  if (bottom > 0) {
    const underside = rings.map((ring) => ring.map((corner) => raised(corner, bottom)));
    solids.polygon(underside, { colour: wall }, undefined, "down");
  }
}
