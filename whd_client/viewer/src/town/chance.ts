import type { Vector3 } from "three";

/** A number from 0 to 1 that depends only on a spot, so a town looks the same on each visit. */
export function chanceAt({ x, y }: Vector3, draw: number): number {
  const wave = 9973 * Math.sin(7.31 * x + 3.77 * y + 1.9 * draw);
  return wave - Math.floor(wave);
}

export function pickAt<T>(spot: Vector3, draw: number, choices: T[]): T {
  return choices[Math.floor(chanceAt(spot, draw) * choices.length)];
}
