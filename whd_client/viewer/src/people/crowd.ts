import type { Assets } from "../net/assets";
import type { MotionRow, PersonEntry, Streams } from "../net/streams";
import type { Stage } from "../stage/stage";
import type { Notices } from "../ui/notices";
import { Poses } from "./poses";
import { Tracks } from "./tracks";
import type { Member } from "./troupe";
import { Wardrobe } from "./wardrobe";

const MOST_MARKED = 12; // up to so many people, all of them show through buildings
const FINE_WITHIN = 30; // m from the camera; beyond it, the low detail is drawn

export interface Figure extends Member {
  name: string;
  person: PersonEntry;
}

/** The people of the scene on show. */
export class Crowd {
  /** Those of the last frame; whoever is followed is first. */
  figures: Figure[] = [];
  readonly #tracks = new Map<string, Tracks>(); // by WHD
  readonly #poses = new Poses();
  readonly #wardrobe: Wardrobe;

  constructor(
    private readonly stage: Stage,
    private readonly streams: Streams,
    assets: Assets,
    notices: Notices,
  ) {
    this.#wardrobe = new Wardrobe(assets, notices);
    this.#wardrobe.loaded.listen(() => stage.redraw());
    stage.scene.add(this.#wardrobe);
    streams.motion.changed.listen(() => this.#hearMotion());
    streams.poses.changed.listen(() => {
      this.#poses.hear(streams.poses.entries, performance.now());
      stage.redraw();
    });
    streams.people.changed.listen(() => {
      this.#wardrobe.keepFor(streams.people.entries.values());
      stage.redraw();
    });
  }

  rowOf(name: string): MotionRow | undefined {
    const person = this.streams.people.entries.get(name);
    return person && this.#tracks.get(person.whd)?.of(person.id);
  }

  /** Says whether anyone is still moving. */
  update(now: number, scene: string | undefined, followed: string | undefined): boolean {
    const gliders = [this.#poses, ...this.#tracks.values()];
    const moving = gliders.map((glider) => glider.advance(now));
    this.figures = [];
    for (const [name, person] of this.streams.people.entries) {
      const row = person.scene === scene && this.rowOf(name);
      if (!row) continue;
      const figure = { name, person, row, streamed: this.#poses.of(name) };
      this.figures[name === followed ? "unshift" : "push"](figure);
    }
    this.#dress(followed);
    return moving.includes(true);
  }

  #dress(followed: string | undefined): void {
    const eye = this.stage.camera.position;
    const casts = new Map(this.#wardrobe.troupes.map((troupe) => [troupe, [] as Figure[]]));
    for (const figure of this.figures) {
      const isNear = figure.name === followed || eye.distanceTo(figure.row) < FINE_WITHIN;
      const troupe = this.#wardrobe.troupeOf(figure.person, isNear ? "medium" : "low");
      if (troupe) casts.get(troupe)?.push(figure);
    }
    const isFew = this.figures.length <= MOST_MARKED;
    for (const [troupe, members] of casts) {
      const isLed = followed !== undefined && members[0]?.name === followed;
      troupe.show(members, isFew ? members.length : Number(isLed));
    }
  }

  #hearMotion(): void {
    const { entries } = this.streams.motion;
    for (const whd of this.#tracks.keys()) if (!entries.has(whd)) this.#tracks.delete(whd);
    for (const [whd, entry] of entries) {
      const tracks = this.#tracks.get(whd) ?? new Tracks();
      this.#tracks.set(whd, tracks);
      tracks.hear(entry, performance.now());
    }
    this.stage.redraw();
  }
}
