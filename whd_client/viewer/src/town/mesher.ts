import {
  BufferAttribute,
  BufferGeometry,
  type Color,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  ShapeUtils,
  Vector2,
  Vector3,
} from "three";
import { Pattern } from "./patterns";
import type { Ring } from "./view";

export interface Paint {
  colour: Color;
  pattern?: Pattern;
  /** The pattern's one setting: its strength, its size, or a wall's storeys. */
  amount?: number;
}

/** Where a point of a face lies in its pattern. */
export type Mapping = (point: Vector3) => [number, number];

const STRIDE = 10; // floats: position, colour, pattern
const FROM_ABOVE: Mapping = ({ x, y }) => [x, y];

/** Gathers any number of faces into one geometry, to be drawn in one call. */
export class Mesher {
  #vertices = new Float32Array(1024 * STRIDE);
  #count = 0;
  readonly #indices: number[] = [];

  /** A convex face, whose corners run anticlockwise seen from its front. */
  face(corners: Ring, paint: Paint, mapping = FROM_ABOVE): void {
    const first = this.#add(corners, paint, mapping);
    for (let corner = 2; corner < corners.length; corner++) {
      this.#indices.push(first, first + corner - 1, first + corner);
    }
  }

  /** Any polygon that is not upright, as its outline and holes. */
  polygon(rings: Ring[], paint: Paint, mapping = FROM_ABOVE, facing: "up" | "down" = "up"): void {
    const flat = rings.map((ring) => ring.map(({ x, y }) => new Vector2(x, y)));
    const triangles = ShapeUtils.triangulateShape(flat[0], flat.slice(1));
    // Triangulating drops a last point that repeats the first.
    const corners = rings.flatMap((ring, index) => ring.slice(0, flat[index].length));
    const first = this.#add(corners, paint, mapping);
    for (const triangle of triangles) {
      if (facing === "down") triangle.reverse();
      for (const corner of triangle) this.#indices.push(first + corner);
    }
  }

  /** An upright face that looks to the right of the way from `a` to `b`, at heights above them. */
  wall(a: Vector3, b: Vector3, bottom: number, top: number, paint: Paint, mapping?: Mapping): void {
    const corners = [raised(a, bottom), raised(b, bottom), raised(b, top), raised(a, top)];
    this.face(corners, paint, mapping);
  }

  geometry(): BufferGeometry {
    const buffer = new InterleavedBuffer(this.#vertices.slice(0, this.#count * STRIDE), STRIDE);
    return new BufferGeometry()
      .setAttribute("position", new InterleavedBufferAttribute(buffer, 3, 0))
      .setAttribute("color", new InterleavedBufferAttribute(buffer, 3, 3))
      .setAttribute("pattern", new InterleavedBufferAttribute(buffer, 4, 6))
      .setIndex(new BufferAttribute(new Uint32Array(this.#indices), 1));
  }

  #add(points: Ring, paint: Paint, mapping: Mapping): number {
    const first = this.#count;
    const needed = (first + points.length) * STRIDE;
    if (needed > this.#vertices.length) {
      const larger = new Float32Array(2 * needed);
      larger.set(this.#vertices);
      this.#vertices = larger;
    }
    const { colour, pattern = Pattern.Plain, amount = 0 } = paint;
    for (const point of points) {
      const [u, v] = mapping(point);
      const row = [point.x, point.y, point.z, colour.r, colour.g, colour.b, u, v, pattern, amount];
      this.#vertices.set(row, STRIDE * this.#count++);
    }
    return first;
  }
}

export function raised(point: Vector3, by: number): Vector3 {
  return new Vector3(point.x, point.y, point.z + by);
}

/** The level step of this length to the left of the way from `a` to `b`. */
export function leftOf(a: Vector3, b: Vector3, length = 1): Vector3 {
  return new Vector3(a.y - b.y, b.x - a.x, 0).setLength(length);
}

/** Metres along the way from `a` to `b`, and to its left. */
export function along(a: Vector3, b: Vector3): Mapping {
  const left = leftOf(a, b);
  return ({ x, y }) => [
    (x - a.x) * left.y - (y - a.y) * left.x,
    (x - a.x) * left.x + (y - a.y) * left.y,
  ];
}

/** The corners of a level strip along a segment, anticlockwise from the start's right. */
export function strip(a: Vector3, b: Vector3, width: number): Ring {
  const left = leftOf(a, b, width / 2);
  return [a.clone().sub(left), b.clone().sub(left), b.clone().add(left), a.clone().add(left)];
}
