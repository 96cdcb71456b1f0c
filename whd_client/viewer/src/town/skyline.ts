import type { Vector3, Vector3Like } from "three";
import { type Buildings, edges, unpack } from "./view";

const CELL = 40; // m

interface Wall {
  a: Vector3;
  b: Vector3;
  building: number;
}

/** Says which buildings stand between two points, taking each for a prism. */
export class Skyline {
  readonly #cells = new Map<number, Wall[]>();

  constructor(private readonly buildings: Buildings) {
    for (const [rings, building] of unpack(buildings.shapes)) {
      for (const [a, b] of rings.flatMap((ring) => [...edges(ring)])) {
        const wall = { a, b, building };
        for (const cell of cellsAround(a, b)) {
          if (!this.#cells.get(cell)?.push(wall)) this.#cells.set(cell, [wall]);
        }
      }
    }
  }

  /** The share of the way, from 0 to 1, that is free of walls. */
  clearance(from: Vector3Like, to: Vector3Like): number {
    const blocking = this.#crossings(from, to).filter(({ blocks }) => blocks);
    return Math.min(1, ...blocking.map(({ share }) => share));
  }

  /** Whether a building stands in the way, other than one that a point is in or on. */
  hides(from: Vector3Like, to: Vector3Like): boolean {
    const crossings = this.#crossings(from, to);
    const isPassed = (building: number) =>
      crossings.filter((crossing) => crossing.building === building).length % 2 === 0;
    return crossings.some(({ blocks, building }) => blocks && isPassed(building));
  }

  /** Where the way crosses a wall as seen from above, and whether it does so at the wall's height. */
  #crossings(from: Vector3Like, to: Vector3Like) {
    const walls = new Set(
      [...cellsAround(from, to)].flatMap((cell) => this.#cells.get(cell) ?? []),
    );
    const { heights, min_heights } = this.buildings;
    return [...walls].flatMap(({ a, b, building }) => {
      const [before, beyond] = [side(a, b, from), side(a, b, to)];
      if (before > 0 === beyond > 0 || side(from, to, a) > 0 === side(from, to, b) > 0) return [];
      const share = before / (before - beyond);
      const z = from.z + share * (to.z - from.z);
      return { share, building, blocks: z > min_heights[building] && z < heights[building] };
    });
  }
}

/** Positive where `point` is to the left of the way from `a` to `b`. */
function side(a: Vector3Like, b: Vector3Like, point: Vector3Like): number {
  return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
}

function* cellsAround(a: Vector3Like, b: Vector3Like): Generator<number> {
  const span = (p: number, q: number) => [Math.min(p, q), Math.max(p, q)].map(cellOf);
  const [[west, east], [south, north]] = [span(a.x, b.x), span(a.y, b.y)];
  for (let x = west; x <= east; x++) for (let y = south; y <= north; y++) yield x * 2 ** 16 + y;
}

const cellOf = (metres: number) => Math.floor(metres / CELL);
