import { MathUtils } from "three";
import { shortTurn } from "../angles";
import { type MotionEntry, type MotionRow, motionRows } from "../net/streams";
import { Glide } from "./glide";

const LEAP = 100; // m; someone who moves farther between updates is not shown on the way
const COLUMNS = ["x", "y", "z", "heading", "speed", "phase"] as const;

interface Track {
  from: MotionRow;
  to: MotionRow;
  shown: MotionRow;
}

/** The people of one WHD, gliding from where they are shown to where they were last reported. */
export class Tracks {
  #tracks = new Map<number, Track>();
  #entry: MotionEntry | undefined;
  readonly #glide = new Glide();

  of(id: number): MotionRow | undefined {
    return this.#tracks.get(id)?.shown;
  }

  hear(entry: MotionEntry, now: number): void {
    if (entry === this.#entry) return;
    this.advance(now);
    this.#glide.restart(now);
    const tracks = new Map<number, Track>();
    for (const [id, row] of motionRows(entry)) tracks.set(id, towards(row, this.#tracks.get(id)));
    [this.#tracks, this.#entry] = [tracks, entry];
  }

  /** Says whether anyone is still on the way. */
  advance(now: number): boolean {
    const share = this.#glide.share(now);
    for (const { from, to, shown } of this.#tracks.values()) {
      for (const column of COLUMNS) shown[column] = MathUtils.lerp(from[column], to[column], share);
    }
    return share < 1;
  }
}

function towards(row: MotionRow, track: Track | undefined): Track {
  if (!track || Math.hypot(row.x - track.to.x, row.y - track.to.y) > LEAP) {
    return { from: row, to: row, shown: { ...row } };
  }
  const { shown, to } = track;
  const heading = shown.heading + shortTurn(shown.heading, row.heading);
  // Legs go forwards, but rounding can make a phase that stands still seem to slip back.
  const stride = MathUtils.euclideanModulo(row.phase - to.phase + 0.05, 1) - 0.05;
  return { from: { ...shown }, to: { ...row, heading, phase: to.phase + stride }, shown };
}
