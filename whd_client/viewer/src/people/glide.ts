import { MathUtils } from "three";

const LONGEST_GAP = 1200; // ms between updates that still counts as steady motion
const SLACK = 1.5; // gaps that a glide takes, so that a late update causes no stop

/**
 * The timing of a glide to the latest update.
 * It goes by when updates arrive, so it needs no clock and suits any speed of simulation.
 */
export class Glide {
  #heardAt = Number.NEGATIVE_INFINITY;
  #gap = 100; // ms, a running mean

  restart(now: number): void {
    const gap = now - this.#heardAt;
    if (gap < LONGEST_GAP) this.#gap = MathUtils.lerp(this.#gap, gap, 0.2);
    this.#heardAt = now;
  }

  /** How far along it is, from 0 to 1. */
  share(now: number): number {
    return Math.min(1, (now - this.#heardAt) / (SLACK * this.#gap));
  }
}
