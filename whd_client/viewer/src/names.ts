/** Which names are worth showing from where the camera is, the most important first. */

import { Vector3 } from "three";
import type { RouteEntry } from "./net/streams";
import type { Figure } from "./people/crowd";
import type { PlaceLabel } from "./town/view";
import type { Label } from "./ui/labels";

const TAG_HEIGHT = 2; // m above the feet
const MOST_TAGS = 12;
const LANDMARK_REACH = 2500; // m; a label with more stands out
const HORIZON = 60; // m within which names show even at street level
const SIGHT = 9; // m of further sight for each metre of the camera's height

/** Tags for the first of the people, who is the one followed, and for the nearest others. */
export function* personNames(figures: Figure[], followed: string | undefined, eye: Vector3) {
  const distance = ({ name, row }: Figure) => (name === followed ? 0 : eye.distanceToSquared(row));
  const nearest = figures.toSorted((a, b) => distance(a) - distance(b)).slice(0, MOST_TAGS);
  for (const { name, row } of nearest) {
    const look = name === followed ? "followed" : "person";
    const at = new Vector3(row.x, row.y, row.z + TAG_HEIGHT);
    yield { id: `person ${name}`, text: name, look, at } satisfies Label;
  }
}

export function* goalNames(routes: RouteEntry[]): Generator<Label> {
  for (const [index, { points, goal }] of routes.entries()) {
    const end = points.at(-1);
    if (!end || !goal) continue;
    const at = new Vector3(end[0], end[1], end[2] + 2 * TAG_HEIGHT);
    yield { id: `goal ${index}`, text: goal, look: "goal", at };
  }
}

/** From low down, far names would stand on the fronts of the buildings that hide their places. */
export function* placeNames(labels: PlaceLabel[], eye: Vector3): Generator<Label> {
  const sight = HORIZON + SIGHT * Math.max(0, eye.z - 5);
  for (const [index, { text, kind, at, reach }] of labels.entries()) {
    const distance = Math.hypot(at[0] - eye.x, at[1] - eye.y, at[2] - eye.z);
    if (distance > Math.min(reach, sight)) continue;
    const look = kind === "street" ? "street" : reach > LANDMARK_REACH ? "landmark" : "place";
    yield { id: `place ${index}`, text, look, at: new Vector3(...at) };
  }
}
